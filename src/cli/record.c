#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/target.h"
#include "host/startup.h"
#include "model/error.h"
#include "monitor/monitor.h"
#include "monitor/plan.h"
#include "recording/writer.h"

/* Somebody may be watching a terminal or a pipe. A file only must not lag by a second. */
#define LIVE_LATENCY_MS 50
#define FILE_LATENCY_MS 500

typedef struct {
    GStrv specs;
    char *interval, *rows, *output, *format;
    gboolean per_cpu, share;
} Options;

typedef struct {
    PmonWriter *writer; /* NULL while the header waits */
    PmonLayout layout;
    int fd;
    const char *file_name;
    const PmonPlan *plan;
    PmonStatus *statuses; /* as last reported, for each column */
    int rows_left;        /* negative for no limit */
    gboolean is_done;
    GError *error;
} Recording;

static void options_clear(Options *options)
{
    g_strfreev(options->specs);
    g_free(options->interval);
    g_free(options->rows);
    g_free(options->output);
    g_free(options->format);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void report_changes(Recording *recording, const PmonFrame *frame)
{
    for (guint i = 0; i < frame->n_columns; i++) {
        PmonVerdict verdict = frame->cells[i].verdict;
        for (guint row = 1; row < frame->n_entities && verdict.status == PMON_STATUS_OK; row++)
            verdict = frame->cells[row * frame->n_columns + i].verdict;
        if (verdict.status != PMON_STATUS_OK && verdict.status != recording->statuses[i]) {
            pmon_cli_say("%s: %s: %s", recording->plan->columns[i].name,
                         pmon_status_name(verdict.status), pmon_reason_text(verdict.reason));
            recording->statuses[i] = verdict.status;
        }
    }
}

static void start_writer(Recording *recording)
{
    if (!recording->writer)
        recording->writer =
            pmon_writer_new(recording->fd, recording->file_name, &recording->layout);
}

/* A program that has yet to start may have published their units by the first row. */
static gboolean has_published_columns(const PmonPlan *plan)
{
    for (guint i = 0; i < plan->n_columns; i++) {
        const GPtrArray *events = pmon_plan_measure(plan, i)->events;
        if (events->len == 1 && ((PmonEvent *)events->pdata[0])->source == PMON_SOURCE_PUBLISHED)
            return TRUE;
    }
    return FALSE;
}

static void on_frame(const PmonFrame *frame, gpointer data)
{
    Recording *recording = data;
    if (recording->is_done)
        return;
    report_changes(recording, frame);
    start_writer(recording);
    pmon_writer_add(recording->writer, frame);
    recording->rows_left -= recording->rows_left > 0;
    recording->is_done = recording->rows_left == 0;
}

static void flush(gpointer data)
{
    Recording *recording = data;
    if (recording->writer && !recording->error &&
        !pmon_writer_flush(recording->writer, &recording->error))
        recording->is_done = TRUE;
}

static guint choose_latency(const char *output, int interval_ms, int rows)
{
    struct stat status;
    gboolean to_file = output && !g_str_equal(output, "-")
                           ? stat(output, &status) || S_ISREG(status.st_mode)
                           : !fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode);
    guint latency_ms = to_file ? FILE_LATENCY_MS : LIVE_LATENCY_MS;
    return rows > 0 ? MIN(latency_ms, (guint64)rows * interval_ms / 4) : latency_ms;
}

static void note_statuses(Recording *recording)
{
    const PmonPlan *plan = recording->plan;
    for (guint i = 0; i < plan->n_columns; i++)
        recording->statuses[i] = pmon_plan_left_out(plan, i).status;
    for (guint cell = plan->n_entities * plan->n_columns; cell-- > 0;) {
        if (plan->bindings[cell].verdict.status != PMON_STATUS_OK)
            recording->statuses[cell % plan->n_columns] = plan->bindings[cell].verdict.status;
    }
}

static int record(PmonCli *cli, PmonCliTarget *target, const PmonRequest *request,
                  const Options *options, PmonFormat format, int rows, GError **error)
{
    Recording recording = {.rows_left = rows};
    g_autoptr(PmonMonitor) monitor =
        pmon_monitor_new(cli->context->catalog, request, on_frame, &recording);
    const PmonPlan *plan = recording.plan = pmon_monitor_plan(monitor);
    int fd = pmon_cli_check_plan(cli, pmon_monitor_schema(monitor), error)
                 ? pmon_cli_open_output(options->output, error)
                 : -1;
    if (fd < 0)
        return PMON_EXIT_FAILURE;
    g_autofree PmonStatus *statuses = recording.statuses = g_new0(PmonStatus, plan->n_columns);
    note_statuses(&recording);
    recording.layout = (PmonLayout){format,
                                    plan->columns,
                                    plan->n_columns,
                                    options->share,
                                    options->per_cpu,
                                    target->cpus,
                                    cli->context->machine->name};
    recording.fd = fd;
    recording.file_name = options->output ? options->output : _("the output");
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    if (!has_published_columns(plan))
        start_writer(&recording);
    flush(&recording);
    pmon_monitor_attach(monitor, flush);
    pmon_cli_target_run(target, &recording.is_done);
    guint drops = pmon_monitor_drops(monitor);
    pmon_monitor_finish(monitor);
    flush(&recording);
    if (drops && !recording.error)
        pmon_cli_say(_("The output was too slow, so %u readings were merged into longer rows. No "
                       "counts were lost."),
                     drops);
    g_clear_pointer(&recording.writer, pmon_writer_free);
    g_clear_pointer(&monitor, pmon_monitor_free);
    /* A reader that has seen enough, such as head, is no failure. */
    if (g_error_matches(recording.error, G_FILE_ERROR, G_FILE_ERROR_PIPE))
        g_clear_error(&recording.error);
    else if (recording.error)
        g_propagate_error(error, recording.error);
    return pmon_cli_target_status(target);
}

int pmon_command_record(char **argv, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options.specs,
         N_("Count this event, metric or formula; repeatable"), N_("SPEC")},
        {"interval", 'I', 0, G_OPTION_ARG_STRING, &options.interval,
         N_("Milliseconds between readings, 1 to 60000 (the default is 100)"), "MS"},
        {"rows", 'n', 0, G_OPTION_ARG_STRING, &options.rows, N_("Stop after this many intervals"),
         N_("ROWS")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output, N_("Write to FILE"), N_("FILE")},
        {"format", 0, 0, G_OPTION_ARG_STRING, &options.format,
         N_("tsv, csv or jsonl (the default is FILE's ending, else tsv)"), N_("FORMAT")},
        {"per-cpu", 0, 0, G_OPTION_ARG_NONE, &options.per_cpu,
         N_("Write a row for each logical CPU")},
        {"share", 0, 0, G_OPTION_ARG_NONE, &options.share,
         N_("Let events take turns on the counters, and estimate")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {"[-- CMD...]",
                         N_("Write a row of values for each interval, until Ctrl+C."),
                         {entries, target->options},
                         .takes_command = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    int interval_ms = PMON_DEFAULT_INTERVAL_MS, rows = -1;
    if (!cli ||
        !pmon_option_number("-I", options.interval, PMON_MIN_INTERVAL_MS, PMON_MAX_INTERVAL_MS,
                            &interval_ms, error) ||
        !pmon_option_number("-n", options.rows, 1, G_MAXINT, &rows, error))
        return PMON_EXIT_FAILURE;
    PmonFormat format = PMON_FORMAT_TSV;
    if (options.format && !pmon_format_parse(options.format, &format))
        return pmon_fail_usage(error, _("--format takes tsv, csv or jsonl, not “%s”."),
                               options.format);
    if (!options.format && options.output)
        pmon_format_parse(options.output, &format);
    if (!pmon_cli_target_prepare(target, cli, error))
        return PMON_EXIT_FAILURE;
    if (options.per_cpu && !target->cpus)
        return pmon_fail_usage(error, _("--per-cpu needs CPUs to watch: add --core, -C or -a."));
    g_auto(GStrv) specs = pmon_cli_specs(cli, pmon_cli_target_get(target), options.specs, error);
    if (!specs)
        return PMON_EXIT_FAILURE;
    PmonRequest request = {
        .specs = (const char **)specs,
        .target = pmon_cli_target_get(target),
        .split = options.per_cpu ? PMON_SPLIT_PER_CPU : PMON_SPLIT_NONE,
        .share = options.share,
        .interval_ms = interval_ms,
        .latency_ms = choose_latency(options.output, interval_ms, rows),
    };
    return record(cli, target, &request, &options, format, rows, error);
}
