#include "cli/compare_report.h"

#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "model/unit.h"

#define FUNCTIONS_IN_TEXT 15
#define FUNCTIONS_IN_JSON 1000
#define NUMBER_WIDTH 14
#define MAX_NAME_WIDTH 40

static const PmonPair *pair_at(const PmonCompareReport *report, guint index)
{
    const GArray *pairs = report->comparison->pairs;
    return index < pairs->len ? &g_array_index(pairs, PmonPair, index) : NULL;
}

static JsonObject *pair_to_json(const PmonPair *pair)
{
    static const char *const kinds[] = {[PMON_CHANGE_UNKNOWN] = "unknown",
                                        [PMON_CHANGE_UNTESTED] = "one-run",
                                        [PMON_CHANGE_NOISE] = "noise",
                                        [PMON_CHANGE_RISE] = "higher",
                                        [PMON_CHANGE_FALL] = "lower"};
    g_autofree char *finding = pmon_pair_describe(pair);
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "spec", pair->after->spec);
    json_object_set_string_member(object, "name", pair->after->name);
    json_object_set_string_member(object, "unit", pair->after->unit);
    pmon_cli_json_number(object, "before", pair->runs_before.mean);
    pmon_cli_json_number(object, "after", pair->runs_after.mean);
    pmon_cli_json_number(object, "change", pair->change.percent);
    pmon_cli_json_number(object, "low", pair->change.low);
    pmon_cli_json_number(object, "high", pair->change.high);
    json_object_set_string_member(object, "result", kinds[pair->change.kind]);
    json_object_set_string_member(object, "finding", finding);
    return object;
}

static void add_pairs(JsonObject *root, const PmonCompareReport *report)
{
    JsonArray *events = pmon_cli_json_add_array(root, "events"),
              *totals = pmon_cli_json_add_array(root, "totals"),
              *only_before = pmon_cli_json_add_array(root, "only_before"),
              *only_after = pmon_cli_json_add_array(root, "only_after");
    const PmonPair *pair;
    for (guint i = 0; (pair = pair_at(report, i)); i++) {
        const PmonFigure *figure = pmon_pair_figure(pair);
        gboolean has_both = pair->before && pair->after;
        if (has_both && figure->kind == PMON_FIGURE_ELAPSED)
            json_object_set_object_member(root, "elapsed", pair_to_json(pair));
        else if (has_both)
            json_array_add_object_element(figure->kind == PMON_FIGURE_TOTAL ? totals : events,
                                          pair_to_json(pair));
        else if (figure->kind == PMON_FIGURE_VALUE)
            json_array_add_string_element(pair->before ? only_before : only_after, figure->name);
    }
}

static void add_functions(JsonArray *array, const GArray *functions)
{
    for (guint i = 0; i < MIN(functions->len, FUNCTIONS_IN_JSON); i++) {
        const PmonFunctionChange *change = &g_array_index(functions, PmonFunctionChange, i);
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", change->name);
        json_object_set_string_member(object, "module", change->module);
        pmon_cli_json_number(object, "before", change->before.weight);
        pmon_cli_json_number(object, "after", change->after.weight);
        json_object_set_boolean_member(object, "beyond_sampling_error",
                                       pmon_amounts_differ(change->before, change->after));
        json_array_add_object_element(array, object);
    }
}

GString *pmon_compare_report_json(const PmonCompareReport *report)
{
    static const char *const results[] = {[PMON_LIMIT_KEPT] = "kept",
                                          [PMON_LIMIT_UNDECIDED] = "undecided",
                                          [PMON_LIMIT_EXCEEDED] = "exceeded"};
    JsonObject *root = json_object_new();
    json_object_set_int_member(root, "confidence", PMON_CONFIDENCE);
    json_object_set_int_member(root, "runs_before", report->before->n_runs);
    json_object_set_int_member(root, "runs_after", report->after->n_runs);
    add_pairs(root, report);
    JsonArray *warnings = pmon_cli_json_add_array(root, "warnings"),
              *limits = pmon_cli_json_add_array(root, "limits");
    for (guint i = 0; i < report->comparison->warnings->len; i++)
        json_array_add_string_element(warnings, report->comparison->warnings->pdata[i]);
    for (guint i = 0; i < report->limits->len; i++) {
        const PmonLimit *limit = &g_array_index(report->limits, PmonLimit, i);
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "limit", limit->text);
        json_object_set_string_member(object, "result", results[limit->result]);
        json_array_add_object_element(limits, object);
    }
    if (report->functions)
        add_functions(pmon_cli_json_add_array(root, "functions"), report->functions);
    return pmon_cli_json_text(root);
}

static char *label_of(const PmonFigure *figure)
{
    return g_strdup_printf("%s%s%s%s%s", figure->name,
                           figure->kind == PMON_FIGURE_TOTAL ? " total" : "",
                           *figure->unit ? " [" : "", figure->unit, *figure->unit ? "]" : "");
}

static void append_mean(GString *text, double value)
{
    g_autoptr(GString) number = g_string_new(isnan(value) ? "–" : "");
    if (value == round(value) && fabs(value) < 1e15)
        g_string_printf(number, "%.0f", value);
    else if (!isnan(value))
        pmon_append_number(number, value);
    pmon_cli_append_padded(g_string_append_c(text, ' '), number->str, NUMBER_WIDTH);
}

static void append_pair(GString *text, const PmonPair *pair, int name_width)
{
    g_autofree char *label = label_of(pmon_pair_figure(pair));
    g_autofree char *change = pmon_format_change(pair->change.percent);
    g_autofree char *low = pmon_format_change(pair->change.low);
    g_autofree char *high = pmon_format_change(pair->change.high);
    g_autofree char *interval =
        isnan(pair->change.low) ? g_strdup("") : g_strdup_printf(_("%s to %s"), low, high);
    g_autofree char *finding = pmon_pair_describe(pair);
    pmon_cli_append_padded(text, label, -name_width);
    append_mean(text, pair->runs_before.mean);
    append_mean(text, pair->runs_after.mean);
    pmon_cli_append_padded(g_string_append_c(text, ' '), change, 9);
    pmon_cli_append_padded(g_string_append(text, "  "), interval, -20);
    g_string_append_printf(text, " %s", finding);
    if (pair->change.kind != PMON_CHANGE_UNKNOWN &&
        (pair->before->is_mean_of_rows || pair->after->is_mean_of_rows))
        g_string_append_printf(text, " (%s)", _("a mean of rows"));
    g_string_append_c(text, '\n');
}

static void append_headings(GString *text, int name_width)
{
    pmon_cli_append_padded(text, _("before"), name_width + NUMBER_WIDTH + 1);
    pmon_cli_append_padded(text, _("after"), NUMBER_WIDTH + 1);
    pmon_cli_append_padded(text, _("change"), 10);
}

static void append_pairs(GString *text, const PmonCompareReport *report)
{
    int name_width = 0;
    const PmonPair *pair;
    for (guint i = 0; (pair = pair_at(report, i)); i++) {
        g_autofree char *label = label_of(pmon_pair_figure(pair));
        name_width = CLAMP((int)g_utf8_strlen(label, -1), name_width, MAX_NAME_WIDTH);
    }
    append_headings(text, name_width);
    g_string_append_printf(g_string_append(text, "  "), _("%d%% interval"), PMON_CONFIDENCE);
    g_string_append_c(text, '\n');
    for (guint i = 0; (pair = pair_at(report, i)); i++) {
        if ((pair->before && pair->after) || pmon_pair_figure(pair)->kind == PMON_FIGURE_VALUE)
            append_pair(text, pair, name_width);
    }
}

static void append_functions(GString *text, const PmonCompareReport *report)
{
    const PmonRanking *ranking = report->ranking;
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("The functions that changed most, by their own %s:"),
                           ranking->by_cpu_time ? _("CPU time") : ranking->event);
    append_headings(g_string_append_c(text, '\n'), 0);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < MIN(report->functions->len, FUNCTIONS_IN_TEXT); i++) {
        const PmonFunctionChange *change = &g_array_index(report->functions, PmonFunctionChange, i);
        double weights[] = {change->before.weight, change->after.weight,
                            change->after.weight - change->before.weight};
        for (guint k = 0; k < G_N_ELEMENTS(weights); k++) {
            g_autofree char *weight = pmon_ranking_format_weight(ranking, weights[k], k == 2);
            pmon_cli_append_padded(text, weight, k == 2 ? 10 : NUMBER_WIDTH + 1);
        }
        g_string_append_printf(text, "  %s  %s", change->name, change->module);
        if (!pmon_amounts_differ(change->before, change->after))
            g_string_append_printf(text, "  (%s)", _("within the sampling error"));
        g_string_append_c(text, '\n');
    }
}

GString *pmon_compare_report_text(const PmonCompareReport *report)
{
    GString *text = g_string_new(NULL);
    append_pairs(text, report);
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("Runs: %u before, %u after."), report->before->n_runs,
                           report->after->n_runs);
    if (MIN(report->before->n_runs, report->after->n_runs) < 2)
        g_string_append_printf(
            text, " %s",
            _("One run does not show how much runs vary, however many rows it has. Use “pmon stat "
              "-r 10 --json”, or a folder of recordings for each side."));
    g_string_append_c(text, '\n');
    if (report->functions)
        append_functions(text, report);
    for (guint i = 0; i < report->limits->len; i++) {
        const PmonLimit *limit = &g_array_index(report->limits, PmonLimit, i);
        g_string_append_printf(text, "%s--fail-if '%s': %s\n", i ? "" : "\n", limit->text,
                               limit->finding);
    }
    return text;
}
