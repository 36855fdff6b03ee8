#include <glib-unix.h>
#include <glib/gi18n-lib.h>

#include "config.h"
#include "host/own_threads.h"
#include "host/resources.h"
#include "host/signals.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "session/playback.h"
#include "ui/application.h"
#include "ui/launch.h"
#include "ui/window.h"

#define EXIT_USAGE 2
#define PRELOAD_DELAY_MS 1000
#define GTK_THREADS 4

/* Short of these, GTK would find no display, fonts or icons, and not say why. */
static const PmonNeeds window_needs = {.descriptors = 24, .mebibytes = 64};

typedef struct {
    char *record_dir, *settings_dir, *sysroot;
    char *core_text, *interval_text, *pid_text;
    GStrv event_lists, specs, files;
    char **command;
    gboolean children, machine, all_cpus, profile, version;
    int core, interval_ms, pid;
} Options;

static void options_clear(Options *options)
{
    char *strings[] = {options->record_dir, options->settings_dir,  options->sysroot,
                       options->core_text,  options->interval_text, options->pid_text};
    for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(options->event_lists);
    g_strfreev(options->specs);
    g_strfreev(options->files);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static gboolean parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"core", 0, 0, G_OPTION_ARG_STRING, &options->core_text,
         N_("Watch physical core X (the default is the lowest free one)"), "X"},
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->specs,
         N_("Graph this event for one run; up to four times"), N_("SPEC")},
        {"interval", 'I', 0, G_OPTION_ARG_STRING, &options->interval_text,
         N_("Milliseconds between readings, 1 to 60000 (the default is 100)"), "MS"},
        {"pid", 'p', 0, G_OPTION_ARG_STRING, &options->pid_text,
         N_("Watch a process, with its threads and later children"), "PID"},
        {"children", 0, 0, G_OPTION_ARG_NONE, &options->children,
         N_("With -p: also the children that already run")},
        {"machine", 0, 0, G_OPTION_ARG_NONE, &options->machine, N_("Watch all cores together")},
        {"all-cpus", 0, 0, G_OPTION_ARG_NONE, &options->all_cpus,
         N_("Start with the heat map of all cores")},
        {"profile", 0, 0, G_OPTION_ARG_NONE, &options->profile,
         N_("Sample from the start, and show what ran")},
        {"record-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->record_dir,
         N_("Put recordings in DIR"), N_("DIR")},
        {"settings-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->settings_dir,
         N_("Keep PerfMonX.ini in DIR"), N_("DIR")},
        {"event-list", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->event_lists,
         N_("Add one of Intel's JSON event lists; repeatable"), N_("FILE")},
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &options->sysroot,
         N_("Read DIR/sys and DIR/proc, to describe another machine"), N_("DIR")},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, N_("Print the version")},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[FILE | -] [-- CMD...]");
    g_option_context_set_summary(context, _("Live graphs of what a CPU core is doing"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    options->command = pmon_take_command(argv);
    g_auto(GStrv) own = pmon_split_short_options(argv);
    g_autoptr(GError) wrong = NULL;
    if (!g_option_context_parse_strv(context, &own, &wrong))
        return pmon_fail_usage(error, _("%s. See “perfmonitor --help”."), wrong->message);
    g_autoptr(PmonHost) host = pmon_host_new(options->sysroot, NULL);
    options->specs = pmon_split_spec_lists(host, options->specs);
    guint targets = !!options->core_text + options->machine + !!options->pid_text +
                    !!options->command + (options->files ? g_strv_length(options->files) : 0);
    if (targets > 1 || (options->command && !*options->command))
        return pmon_fail_usage(
            error, _("Give one of --core, --machine, -p, a recording, and -- with a command."));
    if (options->children && !options->pid_text)
        return pmon_fail_usage(error, _("--children goes with -p."));
    if (options->files && (options->specs || options->interval_text || options->all_cpus))
        return pmon_fail_usage(error, _("-e, -I and --all-cpus do not apply to a recording."));
    return pmon_option_number("--core", options->core_text, 0, PMON_MAX_CPUS, &options->core,
                              error) &&
           pmon_option_number("-I", options->interval_text, PMON_MIN_INTERVAL_MS,
                              PMON_MAX_INTERVAL_MS, &options->interval_ms, error) &&
           pmon_option_number("-p", options->pid_text, 1, G_MAXINT, &options->pid, error);
}

static void add_option(GStrvBuilder *words, const char *option, const char *value)
{
    if (value)
        g_strv_builder_add_many(words, option, value, NULL);
}

static GStrv inherited_options(const Options *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_option(words, "--record-dir", options->record_dir);
    add_option(words, "--settings-dir", options->settings_dir);
    add_option(words, "--sysroot", options->sysroot);
    for (char **list = options->event_lists; list && *list; list++)
        add_option(words, "--event-list", *list);
    return g_strv_builder_end(words);
}

static PmonControls *make_controls(PmonSession *session, const Options *options, GError **error)
{
    PmonContext *context = pmon_context_new(
        &(PmonContextOptions){.sysroot = options->sysroot, .event_lists = options->event_lists},
        error);
    g_autoptr(PmonControls) controls =
        context ? pmon_controls_new(session, context, options->settings_dir) : NULL;
    return controls && pmon_controls_override(controls, options->specs, options->interval_ms, error)
               ? g_steal_pointer(&controls)
               : NULL;
}

static gboolean start_watching(PmonControls *controls, const Options *options, GError **error)
{
    if (options->machine) {
        pmon_controls_watch_machine(controls);
        return TRUE;
    }
    if (!options->pid && !options->command)
        return pmon_controls_watch_core(controls, options->core, error);
    PmonProgram *program = options->pid
                               ? pmon_program_attach(options->pid, options->children, error)
                               : pmon_program_prepare(options->command, error);
    return program && pmon_controls_watch_program(controls, program, error);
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

static void run_window(PmonSession *session, PmonControls *controls, const Options *options)
{
    g_autoptr(GtkApplication) application = pmon_application_new();
    g_application_register(G_APPLICATION(application), NULL, NULL);
    g_auto(GStrv) inherited = inherited_options(options);
    if (options->all_cpus)
        pmon_controls_show_heat(controls, TRUE);
    PmonScene *scene = pmon_scene_new(session, controls, inherited);
    if (options->profile)
        pmon_scene_show_what_ran(scene, TRUE);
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

int main(int argc, char **argv)
{
    pmon_startup();
    pmon_catalog_allow_other_processors();
    pmon_application_choose_renderer();
    signal(PMON_RAISE_SIGNAL, SIG_IGN);
    g_set_prgname("perfmonitor");
    g_set_application_name("PerfMonitor");
    g_auto(Options) options = {.core = PMON_LOWEST_FREE_CORE};
    g_autoptr(GError) error = NULL;
    if (!parse_options(&options, argv, &error))
        return fail(error, FALSE);
    if (options.version) {
        printf("perfmonitor %s\n", PMON_VERSION);
        return EXIT_SUCCESS;
    }
    if (!pmon_resources_check(window_needs, &error) || !pmon_threads_check(GTK_THREADS, &error))
        return fail(error, FALSE);
    g_autoptr(PmonSession) session = pmon_session_new(options.record_dir);
    g_autoptr(PmonControls) controls =
        options.files ? NULL : make_controls(session, &options, &error);
    if (error)
        return fail(error, FALSE);
    if (!gtk_init_check()) {
        pmon_fail(&error,
                  _("There is no display to open a window on. In a terminal, use “pmon record”."));
        return fail(error, FALSE);
    }
    /* A command is let go as soon as it is watched. */
    if (controls && options.profile)
        pmon_session_set_sampling(session, TRUE);
    if (options.files ? !pmon_session_play(session, options.files[0], &error)
                      : !start_watching(controls, &options, &error))
        return fail(error, !options.command && !options.pid);
    run_window(session, controls, &options);
    return controls ? pmon_controls_exit_status(controls) : EXIT_SUCCESS;
}
