/* soak SECONDS FOLDER [causes]: the real window at 1 ms, recording, while its actions are used
 * without rest. With "causes" it also samples, catches spikes, compares and shows the heat map.
 * Ten times along the way it prints the descriptors, threads and memory in use, as JSON Lines. */
#include <malloc.h>
#include <unistd.h>

#include "feed/local_computer.h"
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

static void report(const PmonSession *session, guint steps)
{
    g_autofree char *statm = NULL;
    g_assert_true(g_file_get_contents("/proc/self/statm", &statm, NULL, NULL));
    gint64 resident = g_ascii_strtoll(strchr(statm, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
    const PmonDataset *dataset = pmon_channel_dataset(pmon_session_shown(session));
    printf("{\"steps\": %u, \"descriptors\": %u, \"threads\": %u, \"resident\": %" G_GINT64_FORMAT
           ", \"allocated\": %zu, \"is_full\": %s}\n",
           steps, count_names("/proc/self/fd"), count_names("/proc/self/task"), resident,
           mallinfo2().uordblks + mallinfo2().hblkhd,
           pmon_history_first_row(pmon_dataset_history(dataset)) > 0 ? "true" : "false");
    fflush(stdout);
}

static void set_switch(GtkWindow *window, const char *action, gboolean state)
{
    g_action_group_change_action_state(G_ACTION_GROUP(window), action,
                                       g_variant_new_boolean(state));
}

/* Every step changes an event, and every fifth also pauses. */
static void step(GtkWindow *window, PmonControls *controls, GRand *random, guint number)
{
    guint column = g_rand_int_range(random, 0, PMON_GRAPHS);
    pmon_controls_set_event(controls, column,
                            specs[g_rand_int_range(random, 0, G_N_ELEMENTS(specs))]);
    set_switch(window, "record", TRUE);
    if (number % 5 == 0) {
        set_switch(window, "pause", TRUE);
        run_for(10);
        set_switch(window, "pause", FALSE);
    }
    run_for(STEP_MS);
}

static void look_for_causes(GtkWindow *window, PmonScene *scene, guint number)
{
    PmonSession *session = pmon_scene_session(scene);
    PmonTriggerSettings settings = {.condition = {.threshold = 1e18},
                                    .before_ns = PMON_NS_PER_S / 10,
                                    .after_ns = PMON_NS_PER_S / 10,
                                    .count = 1};
    set_switch(window, "sample", TRUE);
    if (pmon_session_catch(session, &settings, NULL))
        pmon_trigger_fire(pmon_session_trigger(session));
    run_for(2 * STEP_MS);
    gint64 end_ns = pmon_scene_timeline(scene)->view.end_ns;
    pmon_timeline_select(pmon_scene_timeline(scene), end_ns - PMON_NS_PER_S / 2, end_ns);
    pmon_scene_moved(scene);
    g_action_group_activate_action(G_ACTION_GROUP(window), "keep-baseline", NULL);
    run_for(STEP_MS / 3);
    g_action_group_activate_action(G_ACTION_GROUP(window), "end-comparison", NULL);
    pmon_trigger_disarm(pmon_session_trigger(session));
    set_switch(window, "all-cpus", number % 2);
    run_for(STEP_MS / 3);
    set_switch(window, "all-cpus", FALSE);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, >=, 3);
    pmon_startup();
    pmon_application_choose_renderer();
    gtk_init();
    g_autoptr(PmonSession) session = pmon_session_new(argv[2]);
    g_autoptr(PmonControls) controls = pmon_controls_new(
        session, pmon_local_computer_new(pmon_context_new(&(PmonContextOptions){0}, NULL)),
        argv[2]);
    g_assert_true(pmon_controls_override(controls, NULL, 1, NULL) &&
                  pmon_controls_watch_core(controls, 0, NULL));
    pmon_application_load_style();
    g_autoptr(GtkApplication) application = pmon_application_new();
    g_application_register(G_APPLICATION(application), NULL, NULL);
    PmonScene *scene = pmon_scene_new(session, controls, NULL);
    GtkWindow *window = pmon_window_new(application, scene);
    gtk_window_present(window);

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 start_us = g_get_monotonic_time(),
           span_us = g_ascii_strtoll(argv[1], NULL, 10) * G_USEC_PER_SEC;
    for (guint checkpoint = 1, steps = 0; checkpoint <= CHECKPOINTS; checkpoint++) {
        do {
            step(window, controls, random, steps++);
            if (argc > 3)
                look_for_causes(window, scene, steps);
        } while (g_get_monotonic_time() < start_us + span_us * checkpoint / CHECKPOINTS);
        /* Compare like with like: the same events, and no counters open. */
        pmon_controls_set_events(controls, specs);
        set_switch(window, "record", FALSE);
        set_switch(window, "sample", FALSE);
        set_switch(window, "pause", TRUE);
        run_for(argc > 3 ? 1000 : 50);
        report(session, steps);
        set_switch(window, "pause", FALSE);
    }
    gtk_window_destroy(window);
    return 0;
}
