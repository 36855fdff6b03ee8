#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "cli/compare_input.h"
#include "cli/compare_report.h"
#include "cli/output.h"
#include "model/error.h"
#include "model/printable.h"

enum { EXIT_EXCEEDED = 3, EXIT_UNDECIDED };

/* NULL without samples. */
static PmonRanking *rank(const PmonCompareInput *input)
{
    PmonSamples *samples = input->dataset ? pmon_dataset_samples(input->dataset) : NULL;
    return samples && pmon_samples_sampling(samples).started_ns
               ? pmon_samples_query(samples, &(PmonSampleQuery){.from_ns = PMON_SAMPLES_START,
                                                                .to_ns = PMON_SAMPLES_END})
               : NULL;
}

static GArray *compare_functions(const PmonRanking *before, const PmonRanking *after,
                                 GPtrArray *warnings)
{
    if (!before != !after)
        g_ptr_array_add(warnings,
                        g_strdup(_("Only one side has samples, so no functions are compared.")));
    char *clash = before && after ? pmon_rankings_describe_clash(before, after) : NULL;
    if (clash)
        g_ptr_array_add(warnings, clash);
    if (!before || !after || clash)
        return NULL;
    if (before->caveat || after->caveat)
        g_ptr_array_add(warnings, g_strdup(before->caveat ? before->caveat : after->caveat));
    return pmon_function_changes(before, after, 1);
}

static int compare(const PmonCli *cli, const PmonCompareInput *before,
                   const PmonCompareInput *after, GArray *limits, GError **error)
{
    g_auto(PmonComparison) comparison = pmon_compare(before->side, after->side);
    g_autoptr(PmonRanking) earlier = rank(before);
    g_autoptr(PmonRanking) later = rank(after);
    g_autoptr(GArray) functions = compare_functions(earlier, later, comparison.warnings);
    PmonLimitResult result = pmon_limits_check(limits, &comparison);
    for (guint i = 0; i < comparison.warnings->len; i++)
        pmon_say("%s", (char *)comparison.warnings->pdata[i]);
    PmonCompareReport report = {.before = before->side,
                                .after = after->side,
                                .comparison = &comparison,
                                .limits = limits,
                                .functions = functions,
                                .ranking = later};
    int status = pmon_cli_print(
        (cli->json ? pmon_compare_report_json : pmon_compare_report_text)(&report), error);
    return result == PMON_LIMIT_EXCEEDED    ? EXIT_EXCEEDED
           : result == PMON_LIMIT_UNDECIDED ? EXIT_UNDECIDED
                                            : status;
}

int pmon_command_compare(char **argv, GError **error)
{
    g_auto(GStrv) texts = NULL;
    const GOptionEntry entries[] = {
        {"fail-if", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &texts,
         N_("Exit with 3 if a change is beyond this, as in 'instructions>+2%', and with 4 if that "
            "is undecided; repeatable"),
         N_("LIMIT")},
        {NULL},
    };
    PmonSyntax syntax = {
        .arguments = "BEFORE AFTER",
        .summary = N_("Compare two results of “pmon stat --json”, two recordings, or two folders "
                      "of either."),
        .options = {entries},
        .min_words = 2,
        .max_words = 2,
        .has_json = TRUE,
        .only_reads_files = TRUE,
    };
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    g_autoptr(GArray) limits = cli ? pmon_limits_parse(texts, error) : NULL;
    g_auto(PmonCompareInput) before = {0};
    g_auto(PmonCompareInput) after = {0};
    if (!limits || !pmon_compare_input_read(&before, cli->words[0], error) ||
        !pmon_compare_input_read(&after, cli->words[1], error))
        return PMON_EXIT_FAILURE;
    if (before.is_recorded != after.is_recorded) {
        pmon_fail(error,
                  _("%s is a recording, and %s a result of “pmon stat”. Give two of a kind."),
                  cli->words[after.is_recorded], cli->words[before.is_recorded]);
        return PMON_EXIT_FAILURE;
    }
    return compare(cli, &before, &after, limits, error);
}
