#include "cli/catching.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "feed/questions.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/quantity.h"

#define FORGETTING_PERIOD_NS (2 * PMON_NS_PER_S)

struct PmonCatching {
    PmonSink sink;
    GOptionEntry options[5];
    GStrv conditions;
    const char *when; /* the first of them */
    char *before, *after, *count;
    char *name; /* of the condition's column */
    const char *folder;
    PmonTriggerSettings settings;
    int signals;
    guint signal_source;

    PmonFeed *feed;
    PmonDataset *dataset;
    PmonTrigger *trigger;
    gint64 forgotten_ns;
    gboolean *is_done;
    GError *failure;
};

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonCatching *catching = (PmonCatching *)sink;
    pmon_sink_schema(pmon_trigger_sink(catching->trigger), schema);
    pmon_sink_schema(pmon_dataset_sink(catching->dataset), schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonCatching *catching = (PmonCatching *)sink;
    pmon_sink_frame(pmon_trigger_sink(catching->trigger), frame);
    pmon_sink_frame(pmon_dataset_sink(catching->dataset), frame);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    PmonCatching *catching = (PmonCatching *)sink;
    pmon_sink_samples(pmon_trigger_sink(catching->trigger), batch);
    pmon_sink_samples(pmon_dataset_sink(catching->dataset), batch);
}

static gboolean flush(PmonSink *sink, gboolean is_urgent, GError **error)
{
    PmonCatching *catching = (PmonCatching *)sink;
    pmon_sink_flush(pmon_trigger_sink(catching->trigger), is_urgent, NULL);
    gint64 needed_ns = pmon_trigger_needs_from(catching->trigger);
    if (needed_ns - catching->forgotten_ns >= FORGETTING_PERIOD_NS) {
        catching->forgotten_ns = needed_ns;
        /* A catch begins with the whole row that holds its first moment. */
        guint interval_ms = pmon_dataset_interval_ms(catching->dataset);
        pmon_dataset_forget_before(catching->dataset, needed_ns - 2 * PMON_NS_PER_MS * interval_ms);
    }
    return TRUE;
}

PmonCatching *pmon_catching_new(void)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples, .flush = flush};
    PmonCatching *catching = g_new(PmonCatching, 1);
    *catching = (PmonCatching){
        .sink = {&ops},
        .options =
            {
                {"when", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &catching->conditions,
                 N_("Write only what surrounds each time that this holds, such as 'ipc<0.5 for "
                    "200ms', "
                    "into the folder that -o names; SIGUSR2 fires it too"),
                 N_("CONDITION")},
                {"before", 0, 0, G_OPTION_ARG_FILENAME, &catching->before,
                 N_("With --when: seconds to keep before it (the default is 10)"), "S"},
                {"after", 0, 0, G_OPTION_ARG_FILENAME, &catching->after,
                 N_("With --when: seconds to keep after it (the default is 5)"), "S"},
                {"count", 0, 0, G_OPTION_ARG_STRING, &catching->count,
                 N_("With --when: stop after N catches (the default is 100)"), "N"},
            },
        .settings = PMON_TRIGGER_DEFAULTS,
        .signals = -1,
    };
    return catching;
}

void pmon_catching_free(PmonCatching *catching)
{
    g_clear_handle_id(&catching->signal_source, g_source_remove);
    g_clear_pointer(&catching->trigger, pmon_trigger_free);
    g_clear_pointer(&catching->dataset, pmon_dataset_free);
    if (catching->signals >= 0)
        close(catching->signals);
    g_strfreev(catching->conditions);
    g_free(catching->before);
    g_free(catching->after);
    g_free(catching->count);
    g_free(catching->name);
    g_free(catching);
}

const GOptionEntry *pmon_catching_options(const PmonCatching *catching)
{
    return catching->options;
}

gboolean pmon_catching_is_wanted(const PmonCatching *catching)
{
    return catching->conditions != NULL;
}

static gboolean read_seconds(const char *option, const char *text, gint64 *ns, GError **error)
{
    if (!text || pmon_parse_duration(text, FALSE, PMON_MAX_CATCH_TIME_NS, ns, error))
        return TRUE;
    g_prefix_error(error, "%s: ", option);
    return FALSE;
}

/* Blocked, it neither ends us nor is passed on. A command starts with the mask that we inherited.
 */
static gboolean take_over_signal(PmonCatching *catching, GError **error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    catching->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return catching->signals >= 0 ||
           pmon_fail(error, _("Cannot wait for signals: %s."), g_strerror(errno));
}

gboolean pmon_catching_prepare(PmonCatching *catching, const char *folder, PmonFormat format,
                               GError **error)
{
    if (!catching->conditions)
        return !(catching->before || catching->after || catching->count) ||
               pmon_fail_usage(error, _("--before, --after and --count go with --when."));
    if (catching->conditions[1])
        return pmon_fail_usage(error,
                               _("Give one --when. For another condition, run another pmon."));
    catching->when = catching->conditions[0];
    int count = PMON_DEFAULT_CATCHES;
    catching->name = pmon_condition_name(catching->when, error);
    if (!catching->name ||
        !read_seconds("--before", catching->before, &catching->settings.before_ns, error) ||
        !read_seconds("--after", catching->after, &catching->settings.after_ns, error) ||
        !pmon_option_number("--count", catching->count, 1, G_MAXINT, &count, error))
        return FALSE;
    if (!folder || !*folder || g_str_equal(folder, "-"))
        return pmon_fail_usage(error,
                               _("--when writes a file for each catch, so it needs -o FOLDER."));
    catching->folder = folder;
    catching->settings.count = count;
    catching->settings.format = format;
    return take_over_signal(catching, error);
}

void pmon_catching_add_spec(const PmonCatching *catching, PmonCli *cli, PmonTarget target,
                            GStrv *specs)
{
    PmonRequest request = {.specs = (const char **)*specs, .target = target};
    g_autoptr(PmonSchema) schema = pmon_computer_preview(cli->computer, &request);
    if (pmon_condition_find_column(schema, catching->name, &(guint){0}, NULL))
        return;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_add(all, catching->name);
    g_strv_builder_addv(all, (const char **)*specs);
    g_strfreev(*specs);
    *specs = g_strv_builder_end(all);
}

/* A reader that is gone must not end the catching. */
static void on_saved(const PmonSpike *spike, const char *path, const char *summary, gpointer data)
{
    g_autofree char *shown = pmon_printable(path);
    g_autofree char *line = g_strconcat(shown, "\t", summary, "\n", NULL);
    fwrite(line, 1, strlen(line), stdout);
    fflush(stdout);
}

static void on_stopped(const char *why, gboolean is_error, gpointer data)
{
    PmonCatching *catching = data;
    *catching->is_done = TRUE;
    if (is_error)
        pmon_fail(&catching->failure, "%s", why);
    else if (!catching->count)
        pmon_say(_("%s --count sets another."), why);
}

static gboolean on_signal(int fd, GIOCondition condition, gpointer data)
{
    PmonCatching *catching = data;
    struct signalfd_siginfo info;
    if (read(fd, &info, sizeof info) == sizeof info) {
        pmon_feed_catch_up(catching->feed);
        pmon_trigger_fire(catching->trigger);
    }
    return G_SOURCE_CONTINUE;
}

gboolean pmon_catching_start(PmonCatching *catching, PmonFeed *feed, gboolean *is_done,
                             GError **error)
{
    const PmonSchema *schema = pmon_feed_schema(feed);
    PmonCondition *condition = &catching->settings.condition;
    catching->feed = feed;
    catching->is_done = is_done;
    catching->dataset = pmon_dataset_new(FALSE);
    catching->trigger = pmon_trigger_new(
        catching->dataset, feed,
        &(PmonTriggerListener){.saved = on_saved, .stopped = on_stopped, .data = catching});
    take_schema(&catching->sink, schema);
    if (!pmon_condition_parse(catching->when, schema, condition, error) ||
        !pmon_trigger_arm(catching->trigger, &catching->settings, catching->folder, error))
        return FALSE;
    catching->signal_source = g_unix_fd_add(catching->signals, G_IO_IN, on_signal, catching);
    g_autofree char *text = pmon_condition_text(condition, schema);
    if (pmon_condition_is_out_of_range(condition, schema))
        pmon_say(_("No value meets %s, so only SIGUSR2 will fire it."), text);
    else if (isatty(STDERR_FILENO))
        pmon_say(_("Waiting for %s. “kill -USR2 %d” fires it by hand."), text, getpid());
    return TRUE;
}

PmonSink *pmon_catching_sink(PmonCatching *catching)
{
    return &catching->sink;
}

gboolean pmon_catching_finish(PmonCatching *catching, GError **error)
{
    on_signal(catching->signals, G_IO_IN, catching);
    pmon_trigger_disarm(catching->trigger);
    if (!catching->failure)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&catching->failure));
    return FALSE;
}
