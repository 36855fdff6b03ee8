#include "ui/change_tables.h"

#include <glib/gi18n-lib.h>

#include "dataset/function_changes.h"
#include "model/unit.h"

enum { NAME, BEFORE, AFTER, CHANGE, ASIDE, N_COLUMNS };

PmonTable *pmon_figure_changes_new(void)
{
    static const PmonTableColumn columns[N_COLUMNS] = {
        [NAME] = {N_("Event"), PMON_TABLE_NAME},
        [BEFORE] = {N_("Before"), PMON_TABLE_FIGURE},
        [AFTER] = {N_("After"), PMON_TABLE_FIGURE},
        [CHANGE] = {N_("Change"), PMON_TABLE_FIGURE},
    };
    return pmon_table_new(_("Changes"), columns);
}

static char *title_of(const PmonPair *pair)
{
    const PmonFigure *figure = pair->after ? pair->after : pair->before;
    g_autofree char *title = g_strdup_printf(figure->kind == PMON_FIGURE_TOTAL ? _("%s, total")
                                             : figure->is_mean_of_rows ? _("%s, mean of rows")
                                                                       : "%s",
                                             figure->title);
    g_autofree char *lack =
        pair->change.kind == PMON_CHANGE_UNKNOWN ? pmon_pair_describe(pair) : NULL;
    return g_strjoin(": ", title, lack, NULL);
}

static char *format_mean(const PmonFigure *figure, double mean)
{
    if (isnan(mean))
        return g_strdup("–");
    return figure->kind == PMON_FIGURE_ELAPSED ? g_strdup_printf("%.3f s", mean)
                                               : pmon_format_value(mean, figure->unit);
}

void pmon_figure_changes_show(PmonTable *table, const PmonComparison *comparison)
{
    PmonTableModel *model = pmon_table_refill(table);
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const PmonPair *pair = &g_array_index(comparison->pairs, PmonPair, i);
        const PmonFigure *figure = pmon_pair_figure(pair);
        if (figure->kind != PMON_FIGURE_VALUE && !(pair->before && pair->after))
            continue;
        g_autofree char *title = title_of(pair);
        g_autofree char *before = format_mean(figure, pair->runs_before.mean);
        g_autofree char *after = format_mean(figure, pair->runs_after.mean);
        g_autofree char *change = pmon_format_change(pair->change.percent);
        g_autofree char *key = g_strdup_printf("%u", i);
        pmon_table_model_add(model, key,
                             (PmonTableValue[]){
                                 [NAME] = {title, .is_last = figure->kind != PMON_FIGURE_VALUE},
                                 [BEFORE] = {before, pair->runs_before.mean},
                                 [AFTER] = {after, pair->runs_after.mean},
                                 [CHANGE] = {change, fabs(pair->change.percent)},
                             });
    }
    pmon_table_show(table, "");
}

PmonTable *pmon_function_changes_new(void)
{
    static const PmonTableColumn columns[N_COLUMNS + 1] = {
        [NAME] = {N_("Function"), PMON_TABLE_NAME},
        [BEFORE] = {N_("Before"), PMON_TABLE_FIGURE, .needs_width = 440},
        [AFTER] = {N_("After"), PMON_TABLE_FIGURE},
        [CHANGE] = {N_("Change"), PMON_TABLE_FIGURE},
        [ASIDE] = {N_("Module"), PMON_TABLE_ASIDE, .needs_width = 640},
    };
    PmonTable *table = pmon_table_new(_("Changed functions"), columns);
    pmon_table_sort(table, CHANGE);
    return table;
}

void pmon_function_changes_show(PmonTable *table, const PmonRankings *rankings)
{
    PmonTableModel *model = pmon_table_refill(table);
    const PmonRanking *ranking = rankings->after;
    g_autoptr(GArray) changes = pmon_function_changes(rankings->before, ranking, rankings->scale);
    for (guint i = 0; i < changes->len; i++) {
        const PmonFunctionChange *function = &g_array_index(changes, PmonFunctionChange, i);
        double gain = function->after.weight - function->before.weight;
        g_autofree char *before =
            pmon_ranking_format_weight(ranking, function->before.weight, FALSE);
        g_autofree char *after = pmon_ranking_format_weight(ranking, function->after.weight, FALSE);
        g_autofree char *number = pmon_ranking_format_weight(ranking, gain, TRUE);
        g_autofree char *change = g_strdup_printf(
            pmon_amounts_differ(function->before, function->after) ? "%s" : "(%s)", number);
        g_autofree char *key = g_strjoin("\t", function->name, function->module, NULL);
        pmon_table_model_add(model, key,
                             (PmonTableValue[]){
                                 [NAME] = {function->name},
                                 [BEFORE] = {before, function->before.weight},
                                 [AFTER] = {after, function->after.weight},
                                 [CHANGE] = {change, fabs(gain)},
                                 [ASIDE] = {function->module},
                             });
    }
    pmon_table_show(table, _("Nothing ran in either period."));
}
