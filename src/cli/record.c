#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/catching.h"
#include "cli/output.h"
#include "cli/recorded_samples.h"
#include "cli/specs.h"
#include "cli/target.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "recording/header.h"
#include "recording/sample_writer.h"

/* Somebody may be watching a terminal or a pipe. A file only must not lag by a second. */
#define LIVE_LATENCY_MS 50
#define FILE_LATENCY_MS 500

typedef struct {
    GStrv specs;
    char *interval, *rows, *output, *format;
    gboolean per_cpu, per_thread, share, profile;
    PmonCatching *catching;
} Options;

/* Stands between the feed and the writer, to count rows and tell of columns that stop counting. */
typedef struct {
    PmonSink sink;
    PmonSink *writer;
    gboolean is_sampled;
    PmonCatching *catching;    /* with --when, in place of the next two */
    PmonSampleWriter *samples; /* NULL without --profile */
    PmonOutput *output;
    const PmonSchema *schema; /* the feed's last */
    GHashTable *told_gaps;    /* their reasons */
    PmonStatus *statuses;     /* as last reported, for each column */
    int rows_left;            /* negative for no limit */
    gint64 start_ns, duration_ns;
    gboolean is_done, is_output_over;
    GError *error;
    GHashTable *entities; /* the IDs of all so far */
} Recording;

static void options_clear(Options *options)
{
    g_strfreev(options->specs);
    g_free(options->interval);
    g_free(options->rows);
    g_free(options->output);
    g_free(options->format);
    pmon_catching_free(options->catching);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static void report_changes(Recording *recording, const PmonFrame *frame)
{
    for (guint i = 0; i < frame->n_columns; i++) {
        PmonVerdict verdict = frame->cells[i].verdict;
        for (guint entity = 1; entity < frame->n_entities && verdict.status == PMON_STATUS_OK;
             entity++)
            verdict = frame->cells[entity * frame->n_columns + i].verdict;
        /* The link tells of its own loss. */
        gboolean is_link = verdict.reason && verdict.reason->code == PMON_REASON_LINK_DOWN;
        if (verdict.status != PMON_STATUS_OK && verdict.status != recording->statuses[i] &&
            !is_link) {
            pmon_say("%s: %s: %s", recording->schema->columns[i].name,
                     pmon_status_name(verdict.status), pmon_reason_text(verdict.reason));
            recording->statuses[i] = verdict.status;
        }
    }
}

/* A table has no room for why a cell is empty. */
static void report_lost_counts(Recording *recording, const PmonFrame *frame)
{
    for (guint i = 0; i < frame->n_entities * frame->n_columns; i++) {
        const PmonReason *reason = frame->cells[i].verdict.reason;
        if (reason &&
            (reason->code == PMON_REASON_COUNTS_LOST || reason->code == PMON_REASON_SUSPENDED ||
             reason->code == PMON_REASON_COUNTER_RESET || reason->code == PMON_REASON_LINK_SLOW) &&
            g_hash_table_add(recording->told_gaps, (gpointer)reason))
            pmon_say("%s: %s: %s", recording->schema->columns[i % frame->n_columns].name,
                     pmon_verdict_status_name(frame->cells[i].verdict), pmon_reason_text(reason));
    }
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    Recording *recording = (Recording *)sink;
    g_autofree char *warning = pmon_header_warn_of_size(recording->entities, schema);
    if (warning)
        pmon_say("%s", warning);
    recording->schema = schema;
    pmon_sink_schema(recording->writer, schema);
}

/* Stopping takes a moment, which would else give a sliver of a row. */
static gboolean is_past_duration(Recording *recording, const PmonFrame *frame)
{
    if (!recording->start_ns)
        recording->start_ns = frame->start_ns;
    return recording->duration_ns &&
           frame->start_ns - recording->start_ns > recording->duration_ns - PMON_NS_PER_MS / 2;
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    Recording *recording = (Recording *)sink;
    if (recording->is_done || is_past_duration(recording, frame))
        return;
    report_changes(recording, frame);
    report_lost_counts(recording, frame);
    pmon_sink_frame(recording->writer, frame);
    recording->rows_left -= recording->rows_left > 0;
    recording->is_done = recording->rows_left == 0;
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    pmon_sink_samples(((Recording *)sink)->writer, batch);
}

static void flush(Recording *recording, gboolean is_last)
{
    if (recording->is_output_over)
        return;
    GError *failure = NULL;
    pmon_sink_flush(recording->writer, is_last, &failure);
    if (recording->output && !pmon_output_commit(recording->output, failure, &recording->error))
        recording->is_done = recording->is_output_over = TRUE;
}

static void on_delivered(PmonFeed *feed, gpointer recording)
{
    flush(recording, FALSE);
}

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer recording)
{
    pmon_say("%s", text);
}

static gboolean names_file(const char *output)
{
    struct stat status;
    return output && !g_str_equal(output, "-") &&
           (stat(output, &status) || S_ISREG(status.st_mode));
}

static guint choose_latency(const char *output, int interval_ms, int rows)
{
    struct stat status;
    gboolean to_file = output && !g_str_equal(output, "-")
                           ? names_file(output)
                           : !fstat(STDOUT_FILENO, &status) && S_ISREG(status.st_mode);
    guint latency_ms = to_file ? FILE_LATENCY_MS : LIVE_LATENCY_MS;
    return rows > 0 ? MIN(latency_ms, (guint64)rows * interval_ms / 4) : latency_ms;
}

/* Those that pmon_cli_check_schema() has told. */
static PmonStatus *first_statuses(const PmonSchema *schema)
{
    PmonStatus *statuses = g_new(PmonStatus, schema->n_columns);
    for (guint column = 0; column < schema->n_columns; column++) {
        statuses[column] = schema->columns[column].left_out.status;
        for (guint entity = schema->n_entities; entity-- > 0;) {
            PmonStatus status = pmon_schema_verdict(schema, entity, column).status;
            if (status != PMON_STATUS_OK)
                statuses[column] = status;
        }
    }
    return statuses;
}

/* Writes what @feed delivers until the target or the rows are at their end, and stops it. */
static void write_rows(Recording *recording, PmonFeed *feed, PmonCliTarget *target)
{
    pmon_feed_listen(
        feed, &(PmonFeedListener){.delivered = on_delivered, .told = on_told, .data = recording});
    flush(recording, FALSE);
    pmon_cli_target_run(target, &recording->is_done);
    pmon_feed_stop(feed);
    pmon_feed_listen(feed, &(PmonFeedListener){0});
    flush(recording, TRUE);
    if (recording->is_output_over)
        return;
    if (pmon_feed_merged_readings(feed))
        pmon_say(_("The output was too slow, so %u readings were merged into longer rows. No "
                   "counts were lost."),
                 pmon_feed_merged_readings(feed));
    if (recording->catching)
        pmon_catching_finish(recording->catching, &recording->error);
    if (recording->samples) {
        pmon_feed_settle_now(feed);
        pmon_sample_writer_finish(recording->samples, &recording->error);
    }
}

/* Sampling begins before the command does, and a refusal keeps that from running. */
static int run_target(Recording *recording, PmonFeed *feed, PmonCliTarget *target)
{
    GError **error = &recording->error;
    g_autoptr(PmonRecordedSamples) sampling =
        recording->is_sampled ? pmon_recorded_samples_start(feed, pmon_cli_target_get(target),
                                                            recording->catching != NULL, error)
                              : NULL;
    if (*error)
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    write_rows(recording, feed, target);
    /* A server would keep the news of a failure back until the morning. */
    if (*error && pmon_cli_target_runs_on(target))
        pmon_say(_("%s The command runs on without being recorded."), (*error)->message);
    return pmon_cli_target_status(target);
}

static int run(Recording *recording, PmonFeed *feed, PmonCliTarget *target, GError **error)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples};
    g_autofree PmonStatus *statuses = first_statuses(pmon_feed_schema(feed));
    g_autoptr(GHashTable) told_gaps = g_hash_table_new(NULL, NULL);
    recording->sink.ops = &ops;
    recording->statuses = statuses;
    recording->told_gaps = told_gaps;
    pmon_feed_add_sink(feed, &recording->sink);
    int status = run_target(recording, feed, target);
    pmon_feed_remove_sink(feed, &recording->sink);
    if (recording->error)
        g_propagate_error(error, recording->error);
    return status;
}

static int refuse_stream(GError **error)
{
    pmon_fail_usage(error, _("--profile writes FILE.samples beside the recording, so it needs -o "
                             "FILE, and not a terminal, a pipe or the standard output."));
    return PMON_EXIT_FAILURE;
}

static int record(PmonCli *cli, PmonCliTarget *target, const PmonRequest *request,
                  const Options *options, PmonFormat format, int rows, GError **error)
{
    g_autoptr(PmonFeed) feed = pmon_computer_new_feed(cli->computer);
    if (!pmon_feed_start(feed, request, error) ||
        !pmon_cli_check_schema(cli, pmon_feed_schema(feed), error))
        return PMON_EXIT_FAILURE;
    g_autoptr(GHashTable) entities = g_hash_table_new(NULL, NULL);
    Recording recording = {.entities = entities,
                           .is_sampled = options->profile,
                           .rows_left = rows,
                           .duration_ns = target->duration_ns};
    if (pmon_catching_is_wanted(options->catching)) {
        recording.catching = options->catching;
        recording.writer = pmon_catching_sink(options->catching);
        return pmon_catching_start(options->catching, feed, &recording.is_done, error)
                   ? run(&recording, feed, target, error)
                   : PMON_EXIT_FAILURE;
    }
    g_autoptr(PmonOutput) output = pmon_output_open(options->output, error);
    if (!output)
        return PMON_EXIT_FAILURE;
    if (options->profile && !pmon_output_is_own_file(output))
        return refuse_stream(error);
    g_autoptr(PmonSampleWriter) samples =
        options->profile ? pmon_sample_writer_new(options->output, PMON_SAMPLES_GROW_IN_PLACE)
                         : NULL;
    if (samples && !pmon_sample_writer_check(samples, error))
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonWriter) writer =
        pmon_writer_new(pmon_output_fd(output), pmon_output_name(output), format);
    pmon_writer_keep_samples(writer, pmon_sample_writer_inlet(samples));
    recording.writer = pmon_writer_sink(writer);
    recording.samples = samples;
    recording.output = output;
    return run(&recording, feed, target, error);
}

int pmon_command_record(char **argv, GError **error)
{
    g_auto(Options) options = {.catching = pmon_catching_new()};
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
        {"per-thread", 0, 0, G_OPTION_ARG_NONE, &options.per_thread,
         N_("Write a row for each thread of the program")},
        {"profile", 0, 0, G_OPTION_ARG_NONE, &options.profile,
         N_("Also sample, with stacks and waits, into FILE.samples")},
        {"share", 0, 0, G_OPTION_ARG_NONE, &options.share,
         N_("Let events take turns on the counters, and estimate")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {"[-- CMD...]",
                         N_("Write a row of values for each interval, until Ctrl+C."),
                         {entries, pmon_catching_options(options.catching), target->options},
                         .takes_command = TRUE,
                         .gains_access_later = TRUE,
                         .uses_feeds = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    int interval_ms = PMON_DEFAULT_INTERVAL_MS, rows = -1;
    if (!cli ||
        !pmon_option_number("-I", options.interval, PMON_MIN_INTERVAL_MS, PMON_MAX_INTERVAL_MS,
                            &interval_ms, error) ||
        !pmon_option_number("-n", options.rows, 1, G_MAXINT, &rows, error))
        return PMON_EXIT_FAILURE;
    PmonFormat format = PMON_FORMAT_TSV;
    if (options.format && !pmon_format_parse(options.format, &format)) {
        pmon_fail_usage(error, _("--format takes tsv, csv or jsonl, not “%s”."), options.format);
        return PMON_EXIT_USAGE;
    }
    gboolean catches = pmon_catching_is_wanted(options.catching);
    if (!pmon_catching_prepare(options.catching, options.output, format, error))
        return PMON_EXIT_FAILURE;
    if (!options.format && options.output)
        pmon_format_parse(options.output, &format);
    if (options.profile && !catches && !names_file(options.output))
        return refuse_stream(error);
    PmonUnlockKind kind = options.profile ? PMON_UNLOCK_STACKS : PMON_UNLOCK_COUNTING;
    if (!pmon_cli_gain_access(cli, pmon_cli_target_permission(target, kind), error) ||
        !pmon_cli_target_prepare(target, cli, error))
        return PMON_EXIT_FAILURE;
    if (options.per_cpu && !target->cpus) {
        pmon_fail_usage(error, _("--per-cpu needs CPUs to watch: add --core, -C or -a."));
        return PMON_EXIT_USAGE;
    }
    if (options.per_thread && target->cpus) {
        pmon_fail_usage(error, _("--per-thread needs a program to watch: -p, -t or a command."));
        return PMON_EXIT_USAGE;
    }
    g_auto(GStrv) specs =
        pmon_cli_specs(cli, pmon_cli_target_get(target),
                       &(PmonCliSpecs){.given = options.specs, .share = options.share}, error);
    if (!specs)
        return PMON_EXIT_FAILURE;
    if (catches && !options.specs)
        pmon_catching_add_spec(options.catching, cli, pmon_cli_target_get(target), &specs);
    PmonRequest request = {
        .specs = (const char **)specs,
        .target = pmon_cli_target_get(target),
        .split = options.per_cpu      ? PMON_SPLIT_PER_CPU
                 : options.per_thread ? PMON_SPLIT_PER_THREAD
                                      : PMON_SPLIT_NONE,
        .share = options.share,
        .interval_ms = interval_ms,
        .latency_ms = choose_latency(options.output, interval_ms, rows),
        .command = target->cpus ? NULL : target->program->name,
    };
    return record(cli, target, &request, &options, format, rows, error);
}
