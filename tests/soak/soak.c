/* soak SECONDS FOLDER: the real window at 1 ms, recording, while its actions are used without rest.
 * Ten times along the way it prints the descriptors, threads and memory in use, as JSON Lines. */
#include <unistd.h>

#include "host/startup.h"
#include "ui/application.h"
#include "ui/window.h"

#define STEP_MS 300
#define CHECKPOINTS 10

static const char *const specs[] = {
    "page-faults",   "context-switches", "cpu-busy", "interrupts",
    "cpu-clock",     "os.net.rx-bytes",  "ipc",      "ratio={page-faults}/{context-switches}",
    "no-such-event",
};

static void set_flag(gpointer flag)
{
    *(gboolean *)flag = TRUE;
}

static void run_for(guint milliseconds)
{
    gboolean is_over = FALSE;
    g_timeout_add_once(milliseconds, set_flag, &is_over);
    while (!is_over)
        g_main_context_iteration(NULL, TRUE);
}

static guint count_names(const char *folder)
{
    g_auto(GStrv) names = pmon_list_folder(folder);
    return g_strv_length(names);
}

static void report(const PmonWindow *window, guint steps)
{
    const PmonSession *session = window->session;
    g_autofree char *statm = pmon_host_read(session->host, "/proc/self/statm");
    gint64 resident = g_ascii_strtoll(strchr(statm, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
    printf("{\"steps\": %u, \"descriptors\": %u, \"threads\": %u, \"resident\": %" G_GINT64_FORMAT
           ", \"is_full\": %s}\n",
           steps, count_names("/proc/self/fd"), count_names("/proc/self/task"), resident,
           pmon_history_first_row(session->history) > 0 ? "true" : "false");
    fflush(stdout);
}

static void set_switch(PmonWindow *window, const char *action, gboolean state)
{
    g_action_group_change_action_state(G_ACTION_GROUP(window), action,
                                       g_variant_new_boolean(state));
}

/* Every step changes an event, and every fifth also pauses. */
static void step(PmonWindow *window, GRand *random, guint number)
{
    window->target = g_rand_int_range(random, 0, PMON_GRAPHS);
    pmon_window_choose_event(window, specs[g_rand_int_range(random, 0, G_N_ELEMENTS(specs))]);
    set_switch(window, "record", TRUE);
    if (number % 5 == 0) {
        set_switch(window, "pause", TRUE);
        run_for(10);
        set_switch(window, "pause", FALSE);
    }
    run_for(STEP_MS);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    pmon_startup();
    pmon_application_choose_renderer();
    gtk_init();
    g_autoptr(PmonSession) session = pmon_session_new(&(PmonSessionPaths){argv[2], argv[2]}, NULL);
    g_assert_true(pmon_session_preset(session, NULL, 1, NULL) &&
                  pmon_session_watch_core(session, 0, NULL));
    g_autoptr(GtkApplication) application = pmon_application_new();
    g_application_register(G_APPLICATION(application), NULL, NULL);
    PmonWindow *window = pmon_window_new(application, session);
    gtk_window_present(GTK_WINDOW(window));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 start_us = g_get_monotonic_time(),
           span_us = g_ascii_strtoll(argv[1], NULL, 10) * G_USEC_PER_SEC;
    for (guint checkpoint = 1, steps = 0; checkpoint <= CHECKPOINTS; checkpoint++) {
        do
            step(window, random, steps++);
        while (g_get_monotonic_time() < start_us + span_us * checkpoint / CHECKPOINTS);
        /* Compare like with like: the same events, and no counters open. */
        pmon_session_set_events(session, specs);
        set_switch(window, "record", FALSE);
        set_switch(window, "pause", TRUE);
        run_for(50);
        report(window, steps);
        set_switch(window, "pause", FALSE);
    }
    gtk_window_destroy(GTK_WINDOW(window));
    return 0;
}
