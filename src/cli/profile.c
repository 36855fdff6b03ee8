#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/target.h"
#include "dataset/ranking.h"
#include "model/error.h"
#include "profile/profiler.h"

#define MAX_PROCESSES_SHOWN 10
#define MAX_FUNCTIONS_SHOWN 15

static JsonArray *functions_to_json(const GPtrArray *functions)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < functions->len; i++) {
        const PmonRankedFunction *function = functions->pdata[i];
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", function->name);
        json_object_set_string_member(object, "module", function->module);
        json_object_set_double_member(object, "share", function->share);
        json_object_set_int_member(object, "samples", function->samples);
        json_array_add_object_element(array, object);
    }
    return array;
}

static GString *to_json(const PmonRanking *ranking)
{
    JsonArray *processes = json_array_new();
    for (guint i = 0; i < ranking->processes->len; i++) {
        const PmonRankedProcess *process = ranking->processes->pdata[i];
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", process->name);
        json_object_set_int_member(object, "pid", process->pid);
        json_object_set_double_member(object, "share", process->share);
        json_object_set_int_member(object, "samples", process->samples);
        json_object_set_array_member(object, "functions", functions_to_json(process->functions));
        json_array_add_object_element(processes, object);
    }
    JsonObject *root = json_object_new();
    json_object_set_string_member(root, "event",
                                  ranking->by_cpu_time ? "cpu-clock" : ranking->event);
    json_object_set_boolean_member(root, "user_only", ranking->user_only);
    json_object_set_int_member(root, "samples", ranking->samples);
    json_object_set_int_member(root, "lost", ranking->lost);
    json_object_set_array_member(root, "processes", processes);
    json_object_set_array_member(root, "functions", functions_to_json(ranking->functions));
    return pmon_cli_json_text(root);
}

static void append_rest(GString *text, const char *indent, guint total, guint shown)
{
    if (total <= shown)
        return;
    g_string_append(text, indent);
    g_string_append_printf(text, _("and %u more; --json has them all"), total - shown);
    g_string_append_c(text, '\n');
}

static GString *to_text(const PmonRanking *ranking)
{
    g_autofree char *heading = pmon_ranking_heading(ranking);
    GString *text = g_string_append_c(g_string_new(heading), '\n');
    for (guint i = 0; i < MIN(ranking->processes->len, MAX_PROCESSES_SHOWN); i++) {
        const PmonRankedProcess *process = ranking->processes->pdata[i];
        g_string_append_printf(text, "\n%6.1f%% %8" G_GUINT64_FORMAT "  %s (%d)\n", process->share,
                               process->samples, process->name, process->pid);
        for (guint f = 0; f < MIN(process->functions->len, MAX_FUNCTIONS_SHOWN); f++) {
            const PmonRankedFunction *function = process->functions->pdata[f];
            g_string_append_printf(text, "%6.1f%% %8" G_GUINT64_FORMAT "      %-32s %s\n",
                                   function->share, function->samples, function->name,
                                   function->module);
        }
        append_rest(text, "                      ", process->functions->len, MAX_FUNCTIONS_SHOWN);
    }
    append_rest(text, "\n", ranking->processes->len, MAX_PROCESSES_SHOWN);
    return text;
}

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

static int refuse(PmonVerdict verdict, GError **error)
{
    g_autofree char *explanation = pmon_cli_explain(verdict);
    (verdict.status == PMON_STATUS_INVALID ? pmon_fail_usage : pmon_fail)(error, "%s", explanation);
    return PMON_EXIT_FAILURE;
}

int pmon_command_profile(char **argv, GError **error)
{
    g_autofree char *spec = NULL;
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME, &spec,
         N_("Rank by this event, or by the one behind this metric (the default is CPU time)"),
         N_("SPEC")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write to FILE"), N_("FILE")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {"[-- CMD...]",
                         N_("Rank processes and functions, until the command ends or Ctrl+C."),
                         {entries, target->options},
                         .has_json = TRUE,
                         .takes_command = TRUE,
                         .unlocks_later = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli || !pmon_cli_unlock(cli, PMON_UNLOCK_SAMPLING, error) ||
        !pmon_cli_target_prepare(target, cli, error))
        return PMON_EXIT_FAILURE;
    PmonTarget watched = pmon_cli_target_get(target);
    g_autoptr(PmonSampledEvent) event =
        spec ? pmon_sampled_event_new(cli->context->catalog, &watched, spec) : NULL;
    if (event && event->verdict.status != PMON_STATUS_OK)
        return refuse(event->verdict, error);
    PmonVerdict refusal;
    g_autoptr(PmonProfiler) profiler =
        pmon_profiler_new(cli->context->machine, &watched, event, PMON_SAMPLE_FLAT, &refusal);
    if (!profiler)
        return refuse(refusal, error);
    g_autoptr(PmonOutput) output = pmon_output_open(path, error);
    if (!output)
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    if (!pmon_cli_target_start(target, error))
        return pmon_cli_target_status(target);
    if (!cli->command && isatty(STDERR_FILENO))
        pmon_cli_say(_("Sampling. Press Ctrl+C for the ranking."));
    Transfer transfer = {.profiler = profiler, .samples = samples};
    guint timer = g_timeout_add(PMON_PROFILER_TAKE_MS, transfer_samples, &transfer);
    pmon_cli_target_run(target, NULL);
    g_source_remove(timer);
    int status = pmon_cli_target_status(target);
    pmon_profiler_pause(profiler);
    pmon_profiler_settle(profiler);
    transfer_samples(&transfer);

    g_autoptr(PmonRanking) ranking =
        pmon_samples_rank(samples, PMON_SAMPLES_START, PMON_SAMPLES_END);
    PmonSampling sampling = pmon_samples_sampling(samples);
    const char *notes[] = {pmon_reason_text(sampling.fallback), pmon_reason_text(sampling.slowed),
                           ranking->caveat};
    for (guint i = 0; i < G_N_ELEMENTS(notes); i++) {
        if (notes[i])
            pmon_cli_say("%s", notes[i]);
    }
    g_autoptr(GString) text = (cli->json ? to_json : to_text)(ranking);
    pmon_output_write(output, text, error);
    return status;
}
