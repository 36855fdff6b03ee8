#include "ui/options.h"

#include <glib/gi18n-lib.h>

#include "config.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/request.h"
#include "remote/ssh_failure.h"

void pmon_options_clear(PmonOptions *options)
{
    char *strings[] = {options->record_dir, options->settings_dir,  options->sysroot,
                       options->core_text,  options->interval_text, options->pid_text,
                       options->tid_text,   options->host,          options->cgroup};
    for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
        g_free(strings[i]);
    g_strfreev(options->event_lists);
    g_strfreev(options->specs);
    g_strfreev(options->files);
    g_clear_pointer(&options->ids, g_array_unref);
}

static gboolean check_choices(const PmonOptions *options, GError **error)
{
    gboolean is_program = options->pid_text || options->tid_text || options->command;
    guint targets = !!options->core_text + options->machine + !!options->pid_text +
                    !!options->tid_text + !!options->cgroup + !!options->command +
                    (options->files ? MAX(g_strv_length(options->files), 2) - 1 : 0);
    if (targets > 1 || (options->command && !*options->command))
        return pmon_fail_usage(
            error, _("Give one of --core, --machine, -p, -t, -G, one or two recordings, "
                     "and -- with a command."));
    if (options->children && !options->pid_text)
        return pmon_fail_usage(error, _("--children goes with -p."));
    if (options->per_thread && (!is_program || options->all_cpus))
        return pmon_fail_usage(
            error, _("--per-thread goes with -p, -t or a command, and not with --all-cpus."));
    if (options->files && (options->specs || options->interval_text || options->all_cpus))
        return pmon_fail_usage(error, _("-e, -I and --all-cpus do not apply to a recording."));
    if (options->topdown && (options->all_cpus || options->per_thread))
        return pmon_fail_usage(error, _("Give one of --topdown, --all-cpus and --per-thread."));
    if (options->files && options->host)
        return pmon_fail_usage(error, _("A recording is opened here, without --host."));
    return !options->host || pmon_ssh_check_host(options->host, error);
}

gboolean pmon_options_parse(PmonOptions *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"core", 0, 0, G_OPTION_ARG_STRING, &options->core_text,
         N_("Watch physical core X (the default is the lowest free one)"), "X"},
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->specs,
         N_("Graph this event for one run; up to four times"), N_("SPEC")},
        {"interval", 'I', 0, G_OPTION_ARG_STRING, &options->interval_text,
         N_("Milliseconds between readings, 1 to 60000 (the default is 100)"), "MS"},
        {"pid", 'p', 0, G_OPTION_ARG_STRING, &options->pid_text,
         N_("Watch a process, with its threads and later children; or a list"), "PID"},
        {"tid", 't', 0, G_OPTION_ARG_STRING, &options->tid_text,
         N_("Watch one thread alone; or a list"), "TID"},
        {"cgroup", 'G', 0, G_OPTION_ARG_FILENAME, &options->cgroup,
         N_("Watch a cgroup: its path, a systemd unit, or the start of a container's ID"),
         N_("NAME")},
        {"host", 0, 0, G_OPTION_ARG_STRING, &options->host,
         N_("Watch another machine, through ssh"), N_("[USER@]HOST")},
        {"children", 0, 0, G_OPTION_ARG_NONE, &options->children,
         N_("With -p: also the children that already run")},
        {"machine", 0, 0, G_OPTION_ARG_NONE, &options->machine, N_("Watch all cores together")},
        {"all-cpus", 0, 0, G_OPTION_ARG_NONE, &options->all_cpus,
         N_("Start with the heat map of all cores")},
        {"per-thread", 0, 0, G_OPTION_ARG_NONE, &options->per_thread,
         N_("Start with the heat map of a program's threads")},
        {"topdown", 0, 0, G_OPTION_ARG_NONE, &options->topdown,
         N_("Start with the Bottleneck view")},
        {"profile", 0, 0, G_OPTION_ARG_NONE, &options->profile,
         N_("Sample from the start, and show what ran")},
        {"record-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->record_dir,
         N_("Put recordings in DIR"), N_("DIR")},
        {"settings-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->settings_dir,
         N_("Keep PerfMonX.ini in DIR"), N_("DIR")},
        {"event-list", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->event_lists,
         N_("Add a vendor's JSON file of events or metrics, or one of the kernel's folders; "
            "repeatable"),
         N_("FILE")},
        {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &options->sysroot,
         N_("Read DIR/sys and DIR/proc, to describe another machine"), N_("DIR")},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, N_("Print the version")},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->files},
        {NULL},
    };
    g_autoptr(GOptionContext) context =
        g_option_context_new("[FILE | - | BEFORE AFTER] [-- CMD...]");
    g_option_context_set_summary(context, _("Live graphs of what a CPU core is doing"));
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    g_auto(GStrv) own = pmon_split_options(argv, (const GOptionEntry *[]){entries, NULL},
                                           PMON_COMMAND_AFTER_DASHES, &options->command);
    g_autoptr(GError) wrong = NULL;
    if (!g_option_context_parse_strv(context, &own, &wrong))
        return pmon_fail_usage(error, _("%s. See “perfmonitor --help”."), wrong->message);
    return check_choices(options, error) &&
           pmon_option_number("--core", options->core_text, 0, PMON_MAX_CPUS, &options->core,
                              error) &&
           pmon_option_number("-I", options->interval_text, PMON_MIN_INTERVAL_MS,
                              PMON_MAX_INTERVAL_MS, &options->interval_ms, error) &&
           pmon_option_ids("-p", options->pid_text, &options->ids, error) &&
           pmon_option_ids("-t", options->tid_text, &options->ids, error);
}

static void add_option(GStrvBuilder *words, const char *option, const char *value)
{
    if (value)
        g_strv_builder_add_many(words, option, value, NULL);
}

GStrv pmon_options_inherited(const PmonOptions *options)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    add_option(words, "--record-dir", options->record_dir);
    add_option(words, "--settings-dir", options->settings_dir);
    add_option(words, "--host", options->host);
    add_option(words, "--sysroot", options->sysroot);
    for (char **list = options->event_lists; list && *list; list++)
        add_option(words, "--event-list", *list);
    return g_strv_builder_end(words);
}
