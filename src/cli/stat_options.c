#include "cli/stat_options.h"

#include <glib/gi18n-lib.h>

#include "cli/perf_habits.h"
#include "cli/specs.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"

/* A pattern such as syscalls:* matches some 700 tracepoints. */
#define MAX_EVENTS 1024

/* As they were typed. */
typedef struct {
    char *runs, *log_fd, *interval, *n_intervals, *delay, *timeout;
    gboolean per_cpu, per_core, is_null, is_usual, json;
} Typed;

static int detail; /* GOption gives a callback no data */

static gboolean add_detail(const char *name, const char *value, gpointer data, GError **error)
{
    detail++;
    return TRUE;
}

static void typed_clear(Typed *typed)
{
    char *texts[] = {typed->runs,        typed->log_fd, typed->interval,
                     typed->n_intervals, typed->delay,  typed->timeout};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Typed, typed_clear)

void pmon_stat_options_clear(PmonStatOptions *options)
{
    g_strfreev(options->specs);
    g_free(options->path);
    g_free(options->separator);
    g_free(options->before);
    g_free(options->after);
}

static gboolean read_numbers(PmonStatOptions *options, const Typed *typed, PmonCliTarget *target,
                             GError **error)
{
    int timeout_ms = 0;
    options->runs = 1;
    options->log_fd = -1;
    if (!pmon_option_number("-r", typed->runs, 0, PMON_MAX_RUNS, &options->runs, error) ||
        !pmon_option_number("--log-fd", typed->log_fd, 0, G_MAXINT, &options->log_fd, error) ||
        !pmon_option_number("-I", typed->interval, PMON_MIN_INTERVAL_MS, G_MAXINT,
                            &options->interval_ms, error) ||
        !pmon_option_number("--interval-count", typed->n_intervals, 1, G_MAXINT,
                            &options->n_intervals, error) ||
        !pmon_option_number("-D", typed->delay, 0, G_MAXINT, &options->delay_ms, error) ||
        !pmon_option_number("--timeout", typed->timeout, 1, G_MAXINT, &timeout_ms, error))
        return FALSE;
    if (timeout_ms && !target->duration)
        target->duration = g_strdup_printf("%d.%03d", timeout_ms / 1000, timeout_ms % 1000);
    return TRUE;
}

static const char *find_clash(const PmonStatOptions *options, const PmonCli *cli,
                              const PmonCliTarget *target)
{
    gboolean is_of_program = target->pids || target->tids || cli->command;
    const char *first = cli->command ? cli->command[0] : "";
    if ((g_str_equal(first, "record") || g_str_equal(first, "report")) &&
        !g_file_test(first, G_FILE_TEST_EXISTS))
        return _("In place of “perf stat record” and “report”, use “pmon record” and “pmon "
                 "summary”.");
    if (options->separator && (cli->json || !*options->separator))
        return _("-x takes a separator, and does not go with --json.");
    if (options->interval_ms && cli->json)
        return _("For intervals in JSON, use “pmon record --format jsonl”.");
    if (options->interval_ms && options->is_repeated)
        return _("-I does not go with -r.");
    if (options->n_intervals && !options->interval_ms)
        return _("--interval-count goes with -I.");
    if (options->is_repeated && !cli->command && !target->duration)
        return _("-r needs a command or --duration, to end each run.");
    if (options->path && options->log_fd >= 0)
        return _("Give one of -o and --log-fd.");
    if (options->split && is_of_program && !pmon_cli_target_has_cpus(target))
        return _("--per-cpu and --per-core need CPUs to watch: add --core, -C or -a.");
    return NULL;
}

static gboolean settle(PmonStatOptions *options, const Typed *typed, PmonCli *cli,
                       PmonCliTarget *target, GError **error)
{
    cli->json |= typed->json;
    options->is_repeated = typed->runs != NULL;
    options->split = typed->per_cpu    ? PMON_SPLIT_PER_CPU
                     : typed->per_core ? PMON_SPLIT_PER_CORE
                                       : PMON_SPLIT_NONE;
    options->detail = detail;
    /* No core has counters for all of those. */
    options->share |= detail > 0;
    if (typed->is_null) {
        g_strfreev(options->specs);
        options->specs = g_strdupv((char *[]){(char *)"duration_time", NULL});
    }
    if (!g_strcmp0(options->separator, "\\t"))
        g_strlcpy(options->separator, "\t", sizeof "\t");
    if (!read_numbers(options, typed, target, error))
        return FALSE;
    const char *clash = find_clash(options, cli, target);
    if (clash)
        return pmon_fail_usage(error, "%s", clash);
    return pmon_cli_target_require(target, cli, error);
}

PmonCli *pmon_stat_options_parse(PmonStatOptions *options, PmonCliTarget *target, char **argv,
                                 GError **error)
{
    g_auto(Typed) typed = {0};
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &options->specs,
         N_("Count this event, metric or formula; repeatable"), N_("SPEC")},
        {"detailed", 'd', G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK,
         G_GNUC_EXTENSION(gpointer) add_detail,
         N_("Add cache events, by turns; up to three times for more")},
        {"repeat", 'r', 0, G_OPTION_ARG_STRING, &typed.runs,
         N_("Run N times, and give the mean and the spread"), "N"},
        {"pre", 0, 0, G_OPTION_ARG_FILENAME, &options->before,
         N_("Have the shell run CMD before each run"), "CMD"},
        {"post", 0, 0, G_OPTION_ARG_FILENAME, &options->after,
         N_("Have the shell run CMD after each run"), "CMD"},
        {"delay", 'D', 0, G_OPTION_ARG_STRING, &typed.delay, N_("Leave out the first milliseconds"),
         "MS"},
        {"interval-print", 'I', 0, G_OPTION_ARG_STRING, &typed.interval,
         N_("Print the counts of each interval"), "MS"},
        {"interval-count", 0, 0, G_OPTION_ARG_STRING, &typed.n_intervals,
         N_("Stop after this many intervals"), "N"},
        {"per-cpu", 'A', 0, G_OPTION_ARG_NONE, &typed.per_cpu,
         N_("Give a line for each logical CPU")},
        {"per-core", 0, 0, G_OPTION_ARG_NONE, &typed.per_core, N_("Give a line for each core")},
        {"field-separator", 'x', 0, G_OPTION_ARG_FILENAME, &options->separator,
         N_("Print perf's fields, with SEP between them"), "SEP"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->path, N_("Write to FILE"), N_("FILE")},
        {"append", 0, 0, G_OPTION_ARG_NONE, &options->appends, N_("Keep what is in FILE")},
        {"log-fd", 0, 0, G_OPTION_ARG_STRING, &typed.log_fd,
         N_("Write to descriptor N; 2 is standard error"), "N"},
        {"share", 0, 0, G_OPTION_ARG_NONE, &options->share,
         N_("Let events take turns on the counters, and estimate")},
        {NULL},
    };
    const GOptionEntry perfs[] = {
        {"metrics", 'M', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &options->specs},
        {"pfm-events", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, &options->specs},
        {"null", 'n', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.is_null},
        {"json-output", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.json},
        {"no-aggr", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.per_cpu},
        {"timeout", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &typed.timeout},
        {"sync", 'S', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->syncs},
        {"all-user", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->only_user},
        {"all-kernel", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->only_kernel},
        {"no-big-num", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.is_usual},
        {"hybrid-merge", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.is_usual},
        {"scale", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &typed.is_usual},
        {NULL},
    };
    PmonSyntax syntax = {
        "[[--] CMD...]",
        N_("Count a program and its children from exec to exit; or another target, until Ctrl+C."),
        {entries, perfs, target->options},
        .has_json = TRUE,
        .takes_bare_command = TRUE,
        .perf_habits = pmon_perf_stat_habits,
        .gains_access_later = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    return cli && settle(options, &typed, cli, target, error) ? g_steal_pointer(&cli) : NULL;
}

/* What has no modes, such as an OS counter, stays as it is. */
static void add_in_modes(GStrvBuilder *specs, const PmonStatOptions *options, PmonCli *cli,
                         const char *spec)
{
    const char *modes = options->only_user == options->only_kernel ? NULL
                        : options->only_user                       ? ":u"
                                                                   : ":k";
    g_autofree char *narrowed = g_strconcat(spec, modes, NULL);
    g_autoptr(PmonMeasure) measure =
        modes ? pmon_catalog_resolve_quietly(cli->context->catalog,
                                             cli->context->machine->types->pdata[0], narrowed)
              : NULL;
    gboolean has_modes = measure && measure->verdict.status != PMON_STATUS_INVALID;
    if (modes && !has_modes)
        pmon_say(_("%s: counted as it is. A formula takes %s on each of its events."), spec, modes);
    g_strv_builder_add(specs, has_modes ? narrowed : spec);
}

GStrv pmon_stat_options_specs(const PmonStatOptions *options, PmonCli *cli, PmonTarget watched,
                              GError **error)
{
    static const char *const details[][7] = {
        {"L1-dcache-loads", "L1-dcache-load-misses", "LLC-loads", "LLC-load-misses"},
        {"L1-icache-loads", "L1-icache-load-misses", "dTLB-loads", "dTLB-load-misses", "iTLB-loads",
         "iTLB-load-misses"},
        {"L1-dcache-prefetches", "L1-dcache-prefetch-misses"},
    };
    PmonCliSpecs wanted = {.given = options->specs, .share = options->share, .limit = MAX_EVENTS};
    g_auto(GStrv) given = pmon_cli_specs(cli, watched, &wanted, error);
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    for (char **spec = given; spec && *spec; spec++)
        add_in_modes(specs, options, cli, *spec);
    for (int level = 0; level < MIN(options->detail, (int)G_N_ELEMENTS(details)); level++) {
        for (const char *const *spec = details[level]; *spec; spec++) {
            if (!pmon_text_find(given, *spec))
                add_in_modes(specs, options, cli, *spec);
        }
    }
    return given ? g_strv_builder_end(specs) : NULL;
}
