#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cli/elsewhere.h"
#include "cli/profile_input.h"
#include "cli/target.h"
#include "host/startup.h"
#include "model/error.h"
#include "model/printable.h"
#include "profile/profiler.h"

/* Beyond this, a virtual machine's timer misses periods without a word. */
#define MAX_HERTZ 10000

typedef struct {
    PmonProfiler *profiler;
    PmonSamples *samples;
} Transfer;

static gboolean transfer_samples(gpointer data)
{
    const Transfer *transfer = data;
    pmon_profiler_take(transfer->profiler, pmon_samples_sink(transfer->samples));
    return G_SOURCE_CONTINUE;
}

static gboolean refuse(PmonVerdict verdict, GError **error)
{
    g_autofree char *explanation = pmon_cli_explain(verdict);
    return (verdict.status == PMON_STATUS_INVALID ? pmon_fail_usage : pmon_fail)(error, "%s",
                                                                                 explanation);
}

static PmonProfiler *profiler_new(const PmonCli *cli, const PmonCliTarget *target,
                                  const PmonProfileReport *report, const char *spec, int hertz,
                                  GError **error)
{
    PmonTarget watched = pmon_cli_target_get(target);
    g_autoptr(PmonSampledEvent) event =
        spec ? pmon_sampled_event_new(cli->context->catalog, &watched, spec) : NULL;
    PmonSampleDetail detail = report->waits    ? PMON_SAMPLE_WAITS
                              : report->stacks ? PMON_SAMPLE_STACKS
                                               : PMON_SAMPLE_FLAT;
    PmonVerdict refusal = event ? event->verdict : PMON_VERDICT_OK;
    PmonProfiler *profiler =
        refusal.status == PMON_STATUS_OK
            ? pmon_profiler_new_at(cli->context->machine, &watched, event, detail, hertz, &refusal)
            : NULL;
    if (!profiler)
        refuse(refusal, error);
    return profiler;
}

/* Says what was asked for and is not sampled. Without waits there would be nothing to rank. */
static gboolean check_sampling(PmonSampling sampling, int hertz, GError **error)
{
    if (sampling.no_waits.reason)
        return refuse(sampling.no_waits, error);
    if (sampling.no_stacks.reason) {
        g_autofree char *explanation = pmon_cli_explain(sampling.no_stacks);
        pmon_say(_("Stacks are left out. %s"), explanation);
    }
    if (hertz && !sampling.hertz)
        pmon_say(_("-F has no effect on %s, whose rate follows the workload."), sampling.event);
    return TRUE;
}

static int sample_and_report(const PmonCli *cli, PmonCliTarget *target, PmonProfileReport *report,
                             const char *spec, int hertz, GError **error)
{
    g_autoptr(PmonProfiler) profiler = profiler_new(cli, target, report, spec, hertz, error);
    if (!profiler)
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    Transfer transfer = {.profiler = profiler, .samples = samples};
    transfer_samples(&transfer);
    if (!check_sampling(pmon_samples_sampling(samples), hertz, error) ||
        !pmon_profile_report_open(report, error))
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    if (!cli->command && isatty(STDERR_FILENO))
        pmon_say(_("Sampling. Press Ctrl+C for the ranking."));
    guint timer = g_timeout_add(PMON_PROFILER_TAKE_MS, transfer_samples, &transfer);
    pmon_cli_target_run(target, NULL);
    g_source_remove(timer);
    /* A command that has outlasted the duration is still there while its names are read. */
    pmon_profiler_pause(profiler);
    pmon_profiler_settle(profiler);
    transfer_samples(&transfer);
    int status = pmon_cli_target_status(target);
    pmon_profile_report_write(report, samples, PMON_SAMPLES_START, PMON_SAMPLES_END, error);
    return status;
}

/* An export on the standard output must be all that is there, so the command's goes to the other.
 */
static gboolean prepare_target(PmonCliTarget *target, PmonCli *cli, const PmonProfileReport *report,
                               GError **error)
{
    gboolean is_export = pmon_profile_is_export(report->format);
    gboolean is_to_stdout = !report->path || g_str_equal(report->path, "-");
    int own = is_export && is_to_stdout ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : -1;
    if (own >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    gboolean is_prepared = pmon_cli_target_prepare(target, cli, error);
    if (own >= 0) {
        dup2(own, STDOUT_FILENO);
        close(own);
    }
    return is_prepared;
}

static int run_elsewhere(PmonCli *cli, PmonProfileReport *report, GError **error)
{
    gboolean is_pprof = report->format_name && !g_ascii_strcasecmp(report->format_name, "pprof");
    report->format = is_pprof ? PMON_PROFILE_PPROF : PMON_PROFILE_TABLE;
    if (!pmon_profile_report_open(report, error))
        return PMON_EXIT_FAILURE;
    if (!cli->command && isatty(STDERR_FILENO))
        pmon_say(_("Sampling. Press Ctrl+C for the ranking."));
    return pmon_cli_run_elsewhere(cli, report->output,
                                  is_pprof ? PMON_RESULT_BYTES : PMON_RESULT_TEXT, error);
}

int pmon_command_profile(char **argv, GError **error)
{
    g_autofree char *spec = NULL;
    g_autofree char *rate = NULL;
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME, &spec,
         N_("Rank by this event, or by the one behind this metric (the default is CPU time)"),
         N_("SPEC")},
        {"freq", 'F', 0, G_OPTION_ARG_STRING, &rate,
         N_("Samples a second on a busy CPU (the default is 997)"), N_("HZ")},
        {NULL},
    };
    g_autoptr(PmonProfileReport) report = pmon_profile_report_new();
    g_autoptr(PmonProfileInput) input = pmon_profile_input_new();
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {"[-- CMD...]",
                         N_("Rank programs and functions, until the command ends or Ctrl+C."),
                         {entries, report->options, input->options, target->options},
                         .input = &input->path,
                         .has_json = TRUE,
                         .takes_command = TRUE,
                         .gains_access_later = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    int hertz = 0;
    if (cli && cli->far_words)
        return run_elsewhere(cli, report, error);
    if (!cli || !pmon_profile_report_prepare(report, cli, error) ||
        !pmon_option_number("-F", rate, 1, MAX_HERTZ, &hertz, error))
        return PMON_EXIT_FAILURE;
    const char *conflict =
        spec && report->waits && !input->path
            ? _("--waits ranks by time off the CPU, so it does not go with -e.")
        : !input->path && (input->from || input->to) ? _("--from and --to go with -i.")
        : input->path && (hertz || pmon_cli_target_is_given(target, cli))
            ? _("-i ranks what was recorded, so it takes no target, command, --duration or -F.")
            : NULL;
    if (conflict) {
        pmon_fail_usage(error, "%s", conflict);
        return PMON_EXIT_FAILURE;
    }
    if (input->path)
        return pmon_profile_input_report(input, spec, report, error) ? PMON_EXIT_OK
                                                                     : PMON_EXIT_FAILURE;
    PmonUnlockKind kind = report->stacks ? PMON_UNLOCK_STACKS : PMON_UNLOCK_SAMPLING;
    if (!pmon_cli_gain_access(cli, pmon_cli_target_permission(target, kind), error) ||
        !prepare_target(target, cli, report, error))
        return PMON_EXIT_FAILURE;
    return sample_and_report(cli, target, report, spec, hertz, error);
}
