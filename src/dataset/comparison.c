#include "dataset/comparison.h"

#include <glib/gi18n-lib.h>

#define COUNTED_MARGIN 0.01
#define KILLED_BY_SIGNAL 128
#define LENGTH_MARGIN 5 /* per cent */

static PmonRuns runs_of(const PmonFigure *figure)
{
    return figure ? pmon_runs_of((const double *)figure->values->data, figure->values->len)
                  : pmon_runs_of(NULL, 0);
}

static void warn_of_pair(const PmonPair *pair, GPtrArray *warnings)
{
    const PmonFigure *before = pair->before, *after = pair->after;
    if (pair->change.kind == PMON_CHANGE_UNKNOWN || before->kind != PMON_FIGURE_VALUE)
        return;
    if (fabs(before->counted - after->counted) > COUNTED_MARGIN)
        g_ptr_array_add(warnings,
                        g_strdup_printf(_("%s was counted for %.0f%% of the time before, and for "
                                          "%.0f%% after."),
                                        before->name, 100 * before->counted, 100 * after->counted));
    else if (before->counted < 1 - COUNTED_MARGIN)
        g_ptr_array_add(warnings, g_strdup_printf(_("%s was counted for only %.0f%% of the time."),
                                                  before->name, 100 * before->counted));
    if (strchr(before->spec, '=') && strchr(after->spec, '=') &&
        !g_str_equal(before->spec, after->spec))
        g_ptr_array_add(warnings, g_strdup_printf(_("%s is defined in two ways: %s, and %s."),
                                                  before->name, before->spec, after->spec));
}

static void add_pair(PmonComparison *comparison, const PmonFigure *before, const PmonFigure *after)
{
    PmonPair pair = {before, after, runs_of(before), runs_of(after)};
    pair.change = pmon_change_between(pair.runs_before, pair.runs_after);
    g_array_append_val(comparison->pairs, pair);
    if (before && after)
        warn_of_pair(&pair, comparison->warnings);
}

/* A program that does the same work in less time does more of it in each second. */
static void warn_of_length(PmonComparison *comparison)
{
    gboolean has_totals = FALSE, differs = FALSE;
    for (guint i = 0; i < comparison->pairs->len; i++) {
        const PmonPair *pair = &g_array_index(comparison->pairs, PmonPair, i);
        has_totals |= pmon_pair_figure(pair)->kind == PMON_FIGURE_TOTAL;
        differs |= pmon_pair_figure(pair)->kind == PMON_FIGURE_ELAPSED &&
                   fabs(pair->change.percent) > LENGTH_MARGIN;
    }
    if (has_totals && differs)
        g_ptr_array_add(
            comparison->warnings,
            g_strdup(_("The lengths differ. For a fixed piece of work, read the totals; "
                       "for a steady load, the rates.")));
}

PmonComparison pmon_compare(const PmonSide *before, const PmonSide *after)
{
    PmonComparison comparison = {.pairs = g_array_new(FALSE, FALSE, sizeof(PmonPair)),
                                 .warnings = g_ptr_array_new_with_free_func(g_free)};
    pmon_sides_describe_differences(before, after, comparison.warnings);
    if (before->exit_status || after->exit_status)
        g_ptr_array_add(comparison.warnings,
                        g_strdup(after->exit_status ? _("In a run after, the command failed.")
                                                    : _("In a run before, the command failed.")));
    if (before->is_mixed || after->is_mixed)
        g_ptr_array_add(comparison.warnings,
                        g_strdup(_("The runs of one side are not all of one machine and target.")));
    /* Some commands always end with a status, such as diff. */
    comparison.has_broken_run =
        before->exit_status != after->exit_status || after->exit_status > KILLED_BY_SIGNAL;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < before->figures->len; i++)
        add_pair(&comparison, before->figures->pdata[i],
                 pmon_side_match(after, before->figures->pdata[i], taken));
    for (guint i = 0; i < after->figures->len; i++) {
        if (!g_hash_table_contains(taken, after->figures->pdata[i]))
            add_pair(&comparison, NULL, after->figures->pdata[i]);
    }
    warn_of_length(&comparison);
    return comparison;
}

void pmon_comparison_clear(PmonComparison *comparison)
{
    g_clear_pointer(&comparison->pairs, g_array_unref);
    g_clear_pointer(&comparison->warnings, g_ptr_array_unref);
}

static char *describe_absence(const PmonPair *pair)
{
    if (!pair->before || !pair->after)
        return g_strdup(pair->before ? _("only before") : _("only after"));
    gboolean lacks_before = isnan(pair->runs_before.mean),
             lacks_after = isnan(pair->runs_after.mean);
    return g_strjoin(": ",
                     !lacks_after    ? _("no value before")
                     : !lacks_before ? _("no value after")
                                     : _("no value"),
                     (lacks_after ? pair->after : pair->before)->reason, NULL);
}

char *pmon_pair_describe(const PmonPair *pair)
{
    switch (pair->change.kind) {
    case PMON_CHANGE_UNKNOWN:
        return describe_absence(pair);
    case PMON_CHANGE_UNTESTED:
        return g_strdup(_("one run cannot tell"));
    case PMON_CHANGE_NOISE:
        return g_strdup(_("within the noise"));
    default:
        return g_strdup(pair->change.kind == PMON_CHANGE_RISE ? _("higher") : _("lower"));
    }
}

char *pmon_format_change(double percent)
{
    if (!isfinite(percent))
        return g_strdup("–");
    return g_strdup_printf(fabs(percent) >= 1e7    ? "%+.2e%%"
                           : fabs(percent) >= 1000 ? "%+.0f%%"
                                                   : "%+.2f%%",
                           percent);
}
