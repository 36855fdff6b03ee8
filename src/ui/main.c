#include <glib-unix.h>
#include <glib/gi18n-lib.h>

#include "config.h"
#include "feed/local_computer.h"
#include "feed/questions.h"
#include "host/own_threads.h"
#include "host/resources.h"
#include "host/signals.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "session/playback.h"
#include "ui/application.h"
#include "ui/baselines.h"
#include "ui/connect_dialog.h"
#include "ui/launch.h"
#include "ui/login_prompt.h"
#include "ui/options.h"
#include "ui/window.h"

#define EXIT_USAGE 2
#define PRELOAD_DELAY_MS 1000
#define GTK_THREADS 4

/* Short of these, GTK would find no display, fonts or icons, and not say why. The window grows by
 * up to 100 MiB of address space, most of it the stacks of threads. */
static const PmonNeeds window_needs = {.descriptors = 24, .mebibytes = 128};

static PmonComputer *reach_computer(const PmonOptions *options, GError **error)
{
    if (options->host)
        return pmon_connect_visibly(&(PmonRemoteOptions){.host = options->host,
                                                         .prompting = PMON_PROMPT_IN_DIALOG,
                                                         .sysroot = options->sysroot,
                                                         .event_lists = options->event_lists,
                                                         .may_unlock = TRUE,
                                                         .most = PMON_UNLOCK_STACKS},
                                    error);
    PmonContext *context = pmon_context_new(
        &(PmonContextOptions){.sysroot = options->sysroot, .event_lists = options->event_lists},
        error);
    return context ? pmon_local_computer_new(context) : NULL;
}

static PmonControls *make_controls(PmonSession *session, const PmonOptions *options, GError **error)
{
    PmonComputer *computer = reach_computer(options, error);
    g_autoptr(PmonControls) controls =
        computer ? pmon_controls_new(session, computer, options->settings_dir) : NULL;
    g_autoptr(PmonHost) host = pmon_host_new(options->host ? NULL : options->sysroot, NULL);
    g_auto(GStrv) specs =
        controls && options->specs
            ? pmon_computer_split_specs(computer, host, options->specs, &(gboolean){FALSE})
            : NULL;
    return controls && pmon_controls_override(controls, specs, options->interval_ms, error)
               ? g_steal_pointer(&controls)
               : NULL;
}

static gboolean start_watching(PmonControls *controls, const PmonOptions *options, GError **error)
{
    if (options->machine) {
        pmon_controls_watch_machine(controls);
        return TRUE;
    }
    if (options->cgroup)
        return pmon_controls_watch_cgroup(controls, options->cgroup, error);
    if (!options->ids && !options->command)
        return pmon_controls_watch_core(controls, options->core, error);
    PmonProgramChoice choice = {.command = options->command,
                                .ids = options->ids,
                                .are_threads = options->tid_text != NULL,
                                .with_children = options->children};
    return pmon_controls_watch_program(controls, &choice, error);
}

static void on_quit_signal(gpointer window)
{
    gtk_window_destroy(window);
}

static gboolean on_raise_signal(gpointer window)
{
    gtk_window_present(window);
    return G_SOURCE_CONTINUE;
}

/* After the first frame, so that neither it nor the browser waits for a large list. */
static void preload_lists(gpointer controls)
{
    pmon_controls_preload_lists(controls);
}

/* The selection opens What Ran, if there are samples. */
static void select_catch(PmonScene *scene)
{
    const PmonSpike *spike = pmon_trigger_spike(pmon_session_trigger(pmon_scene_session(scene)), 0);
    if (!spike)
        return;
    pmon_timeline_select(pmon_scene_timeline(scene), spike->from_ns, spike->to_ns);
    pmon_scene_moved(scene);
}

/* Takes @baseline, which may be NULL. */
static void run_window(PmonSession *session, PmonControls *controls, const PmonOptions *options,
                       PmonBaseline *baseline)
{
    g_autoptr(GtkApplication) application = pmon_application_new();
    g_application_register(G_APPLICATION(application), NULL, NULL);
    g_auto(GStrv) inherited = pmon_options_inherited(options);
    if (options->all_cpus || options->per_thread)
        pmon_controls_show(controls, options->all_cpus ? PMON_VIEW_CPUS : PMON_VIEW_THREADS);
    PmonScene *scene = pmon_scene_new(session, controls, inherited);
    if (options->topdown)
        pmon_scene_show_bottleneck(scene, TRUE);
    if (options->profile)
        pmon_scene_show_what_ran(scene, TRUE);
    if (baseline)
        pmon_scene_set_baseline(scene, baseline);
    GtkWindow *window = pmon_window_new(application, scene);
    select_catch(scene);
    GError *error = NULL;
    guint quitting = pmon_signals_add(on_quit_signal, window, &error);
    guint raising = g_unix_signal_add(PMON_RAISE_SIGNAL, on_raise_signal, window);
    pmon_session_tell_error(session, error);
    gtk_window_present(window);
    if (controls) {
        pmon_permission_ask_if_silent(pmon_controls_permission(controls));
        g_timeout_add_once(PRELOAD_DELAY_MS, preload_lists, controls);
    }
    while (gtk_application_get_windows(application))
        g_main_context_iteration(NULL, TRUE);
    g_clear_handle_id(&quitting, g_source_remove);
    g_source_remove(raising);
}

static int fail(const GError *error, gboolean has_display)
{
    pmon_say("%s", error->message);
    if (g_error_matches(error, PMON_ERROR, PMON_ERROR_USAGE))
        return EXIT_USAGE;
    if (has_display)
        pmon_application_show_failure(error->message);
    return EXIT_FAILURE;
}

static gboolean open_display(GError **error)
{
    if (!gtk_init_check())
        return pmon_fail(
            error, _("There is no display to open a window on. In a terminal, use “pmon record”."));
    pmon_application_load_style();
    return TRUE;
}

static int answer_ssh(const char *prompt)
{
    g_autofree char *answer = pmon_login_prompt(g_getenv(PMON_ASKPASS_VARIABLE), prompt);
    return answer && printf("%s\n", answer) > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    pmon_startup();
    pmon_catalog_allow_other_processors();
    pmon_application_choose_renderer();
    signal(PMON_RAISE_SIGNAL, SIG_IGN);
    g_set_prgname("perfmonitor");
    g_set_application_name("PerfMonitor");
    g_autoptr(GError) error = NULL;
    if (g_getenv(PMON_ASKPASS_VARIABLE) && argc == 2)
        return open_display(&error) ? answer_ssh(argv[1]) : fail(error, FALSE);
    g_auto(PmonOptions) options = {.core = PMON_LOWEST_FREE_CORE};
    if (!pmon_options_parse(&options, argv, &error))
        return fail(error, FALSE);
    if (options.version) {
        printf("perfmonitor %s\n", PMON_VERSION);
        return EXIT_SUCCESS;
    }
    if (!pmon_resources_check(window_needs, &error) || !pmon_threads_check(GTK_THREADS, &error))
        return fail(error, FALSE);
    /* A login may have to ask. Otherwise a mistake is told with or without a display. */
    if (options.host && !open_display(&error))
        return fail(error, FALSE);
    g_autoptr(PmonSession) session = pmon_session_new(options.record_dir);
    g_autoptr(PmonControls) controls =
        options.files ? NULL : make_controls(session, &options, &error);
    if (error || (!options.host && !open_display(&error)))
        return fail(error, options.host != NULL);
    /* A command is let go as soon as it is watched. */
    if (controls && options.profile)
        pmon_session_set_sampling(session, TRUE);
    gboolean compares = options.files && options.files[1];
    if (options.files ? !pmon_session_play(session, options.files[compares], &error)
                      : !start_watching(controls, &options, &error))
        return fail(error, !options.command && !options.ids);
    PmonBaseline *baseline =
        compares ? pmon_load_baseline(session, options.files[0], PMON_BASELINE_RUN, &error) : NULL;
    if (error)
        return fail(error, TRUE);
    run_window(session, controls, &options, baseline);
    return controls ? pmon_controls_exit_status(controls) : EXIT_SUCCESS;
}
