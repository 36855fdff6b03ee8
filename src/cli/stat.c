#include <glib/gi18n-lib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/elsewhere.h"
#include "cli/ending.h"
#include "cli/stat_options.h"
#include "cli/stat_pace.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"

typedef struct {
    const PmonStatOptions *options;
    PmonCli *cli;
    PmonCliTarget *target;
    PmonStatStyle style;
    GStrv specs;
    PmonOutput *output;
    PmonStatResults *results;
} Stat;

static PmonOutput *open_output(const PmonStatOptions *options, GError **error)
{
    return options->log_fd >= 0 ? pmon_output_adopt(options->log_fd, error)
           : options->appends   ? pmon_output_append_to(options->path, error)
                                : pmon_output_open(options->path, error);
}

static gboolean prepare(Stat *stat, GError **error)
{
    PmonCli *cli = stat->cli;
    /* Before the fork, after which every page that we write is copied. */
    if (!stat->specs && cli->command && !pmon_cli_target_has_cpus(stat->target) &&
        !(stat->specs = pmon_stat_options_specs(stat->options, cli,
                                                (PmonTarget){PMON_TARGET_COMMAND}, error)))
        return FALSE;
    if (!pmon_cli_target_prepare(stat->target, cli, error))
        return FALSE;
    if (!stat->specs)
        stat->specs =
            pmon_stat_options_specs(stat->options, cli, pmon_cli_target_get(stat->target), error);
    return stat->specs != NULL;
}

/* The kernel tells a command's time in each mode only once it has ended. */
static gboolean is_told_at_exit(const Stat *stat, const PmonColumn *column)
{
    return stat->cli->command && !stat->target->cpus && !stat->options->interval_ms &&
           !stat->options->delay_ms && column->verdict.reason && !column->formula &&
           column->verdict.reason->code == PMON_REASON_NEEDS_CPUS;
}

static gboolean check_counters(const Stat *stat, const PmonSchema *counted, GError **error)
{
    g_autoptr(PmonSchema) schema = pmon_schema_copy(counted);
    for (guint i = 0; i < schema->n_columns; i++) {
        if (is_told_at_exit(stat, &schema->columns[i]))
            schema->verdicts[i] = schema->columns[i].verdict = PMON_VERDICT_OK;
    }
    return pmon_cli_check_schema(stat->cli, schema, error);
}

static double ns_between(struct timeval from, struct timeval to)
{
    return 1e9 * (double)(to.tv_sec - from.tv_sec) + 1e3 * (double)(to.tv_usec - from.tv_usec);
}

static void fill_in_times(const Stat *stat, PmonCell *cells, const struct rusage *before)
{
    struct rusage after;
    getrusage(RUSAGE_CHILDREN, &after);
    for (guint i = 0; i < stat->results->schema->n_columns; i++) {
        const PmonColumn *column = &stat->results->schema->columns[i];
        if (is_told_at_exit(stat, column))
            cells[i] = (PmonCell){.value = pmon_text_starts(column->spec, PMON_USER_TIME)
                                               ? ns_between(before->ru_utime, after.ru_utime)
                                               : ns_between(before->ru_stime, after.ru_stime),
                                  .counted = 1};
    }
}

static gboolean run_hook(const char *option, const char *command, GError **error)
{
    if (!command)
        return TRUE;
    g_autoptr(PmonProgram) shell =
        pmon_program_prepare((char *[]){(char *)"sh", (char *)"-c", (char *)command, NULL}, error);
    int status = shell && pmon_program_release(shell, error) ? pmon_program_wait(shell) : -1;
    if (status > 0 && !pmon_ending_was_asked())
        pmon_fail(error, _("The command of %s ended with the status %d."), option, status);
    return status == 0;
}

static void note_status(Stat *stat, int status)
{
    PmonStatResults *results = stat->results;
    if (status && !results->exit_status && results->is_repeated)
        pmon_say(_("Run %u ended with the status %d."), results->seconds->len, status);
    results->exit_status = results->exit_status ? results->exit_status : status;
}

/* Returns the command's status. */
static int count(Stat *stat, PmonMeter *meter, GError **error)
{
    const PmonStatOptions *options = stat->options;
    g_autoptr(PmonStatPace) pace = pmon_stat_pace_new(&(PmonStatPacing){
        .meter = meter,
        .target = stat->target,
        .style = &stat->style,
        .output = stat->output,
        .delay_ms = options->delay_ms,
        .interval_ms = options->interval_ms,
        .n_intervals = options->n_intervals,
    });
    g_autofree PmonSnapshot *to = pmon_meter_new_snapshot(meter);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    pmon_stat_pace_start(pace);
    if (!pmon_cli_target_start(stat->target, error))
        return pmon_cli_target_status(stat->target);
    pmon_meter_attach(meter);
    pmon_cli_target_run(stat->target, NULL);
    pmon_meter_look_at_program(meter);
    /* Before a command is reaped, which takes its own OS counters with it. */
    pmon_meter_take_snapshot(meter, to);
    int status = pmon_cli_target_status(stat->target);
    const PmonSnapshot *from = pmon_stat_pace_from(pace);
    if (!from) {
        pmon_fail(error, _("The run ended before the delay of -D did, so nothing was counted."));
        return status ? status : PMON_EXIT_FAILURE;
    }
    if (options->interval_ms) {
        pmon_stat_pace_finish(pace, to, error);
    } else if (stat->results->seconds->len && pmon_ending_was_asked()) {
        pmon_say(_("Run %u was interrupted, and is left out."), stat->results->seconds->len + 1);
    } else {
        fill_in_times(stat, pmon_stat_results_add(stat->results, meter, from, to), &usage);
        note_status(stat, status);
    }
    return status;
}

static int run_once(Stat *stat, GError **error)
{
    const PmonStatOptions *options = stat->options;
    PmonCliTarget *target = stat->target;
    if (!prepare(stat, error))
        return PMON_EXIT_FAILURE;
    PmonRequest request = {.specs = (const char **)stat->specs,
                           .target = pmon_cli_target_get(target),
                           .split = options->split,
                           .share = options->share};
    g_autoptr(PmonMeter) meter = pmon_meter_new(stat->cli->context->catalog, &request);
    const PmonSchema *first = stat->results->schema;
    if (first && first->n_entities != pmon_meter_schema(meter)->n_entities) {
        pmon_fail(error, _("The CPUs have changed since the first run."));
        return PMON_EXIT_FAILURE;
    }
    if (!first && (!check_counters(stat, pmon_meter_schema(meter), error) ||
                   !(stat->output = open_output(options, error))))
        return PMON_EXIT_FAILURE;
    if (!run_hook("--pre", options->before, error))
        return PMON_EXIT_FAILURE;
    if (options->syncs)
        sync();
    int status = count(stat, meter, error);
    return *error || run_hook("--post", options->after, error) ? status : PMON_EXIT_FAILURE;
}

static int run_all(Stat *stat, GError **error)
{
    int status = run_once(stat, error);
    for (int left = (stat->options->runs ? stat->options->runs : PMON_MAX_RUNS) - 1;
         left > 0 && !*error && !pmon_ending_was_asked(); left--) {
        pmon_cli_target_reset(stat->target, stat->cli);
        int next = run_once(stat, error);
        status = status ? status : next;
    }
    /* The runs before a failure are sound. */
    g_autoptr(GString) text =
        stat->results->seconds->len ? pmon_stat_report(stat->results, &stat->style) : NULL;
    if (text)
        pmon_output_write_bytes(stat->output, text->str, text->len, *error ? NULL : error);
    return status;
}

int pmon_command_stat(char **argv, GError **error)
{
    g_auto(PmonStatOptions) options = {0};
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    g_autoptr(PmonCli) cli = pmon_stat_options_parse(&options, target, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (cli->far_words) {
        g_autoptr(PmonOutput) output = open_output(&options, error);
        PmonResultKind kind = options.separator ? PMON_RESULT_FIELDS : PMON_RESULT_TEXT;
        return output ? pmon_cli_run_elsewhere(cli, output, kind, error) : PMON_EXIT_FAILURE;
    }
    if (!pmon_cli_gain_access(cli, pmon_cli_target_permission(target, PMON_UNLOCK_COUNTING), error))
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonStatResults) results = pmon_stat_results_new();
    results->is_repeated = options.is_repeated;
    Stat stat = {.options = &options,
                 .cli = cli,
                 .target = target,
                 .style = {.cli = cli, .target = target, .separator = options.separator},
                 .results = results};
    int status = run_all(&stat, error);
    g_strfreev(stat.specs);
    g_clear_pointer(&stat.output, pmon_output_free);
    return status;
}
