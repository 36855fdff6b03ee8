#include "chart/baseline.h"

#include "model/text.h"

PmonBaseline *pmon_baseline_new(PmonBaselineKind kind, PmonDataset *dataset, const char *name)
{
    PmonBaseline baseline = {.kind = kind, .dataset = dataset, .name = g_strdup(name)};
    return g_memdup2(&baseline, sizeof baseline);
}

void pmon_baseline_free(PmonBaseline *baseline)
{
    pmon_dataset_free(baseline->dataset);
    g_free(baseline->name);
    g_free(baseline);
}

gint64 pmon_baseline_offset(const PmonBaseline *baseline, const PmonTimeline *timeline,
                            const PmonDataset *shown)
{
    gint64 own_ns = pmon_history_first_ns(pmon_dataset_history(baseline->dataset)),
           start_ns = pmon_history_first_ns(pmon_dataset_history(shown)), from_ns, to_ns;
    if (baseline->kind != PMON_BASELINE_RUN &&
        pmon_timeline_selection(timeline, shown, &from_ns, &to_ns))
        start_ns = from_ns;
    else if (baseline->kind == PMON_BASELINE_FILE)
        start_ns = MAX(start_ns, timeline->view.end_ns - timeline->view.span_ns);
    else if (baseline->kind == PMON_BASELINE_PERIOD)
        start_ns = own_ns;
    return start_ns - own_ns + baseline->shift_ns;
}

/* A table has ":u" in the name. */
static guint series_for(const PmonBaseline *baseline, const PmonColumn *column)
{
    const PmonSchema *schema = pmon_dataset_schema(baseline->dataset);
    g_autofree char *wanted = pmon_column_heading(column);
    for (guint i = 0; !pmon_schema_is_split(schema) && i < schema->n_columns; i++) {
        g_autofree char *heading = pmon_column_heading(&schema->columns[i]);
        if (pmon_text_equal(heading, wanted))
            return pmon_dataset_series(baseline->dataset, 0, i);
    }
    return PMON_NO_SERIES;
}

PmonOverlay pmon_baseline_overlay(const PmonBaseline *baseline, const PmonTimeline *timeline,
                                  const PmonDataset *shown, guint column)
{
    PmonOverlay overlay = {.view = timeline->view, .min = NAN, .max = NAN};
    overlay.series = baseline ? series_for(baseline, &pmon_dataset_schema(shown)->columns[column])
                              : PMON_NO_SERIES;
    if (overlay.series == PMON_NO_SERIES)
        return overlay;
    overlay.history = pmon_dataset_history(baseline->dataset);
    overlay.view.end_ns -= pmon_baseline_offset(baseline, timeline, shown);
    PmonStats seen =
        pmon_history_stats(overlay.history, overlay.series,
                           overlay.view.end_ns - overlay.view.span_ns, overlay.view.end_ns);
    overlay.min = seen.min;
    overlay.max = seen.max;
    return overlay;
}

void pmon_overlay_draw(const PmonOverlay *overlay, const PmonPlotArea *area,
                       const PmonValueAxis *axis, const PmonStyle *style)
{
    if (!isnan(overlay->min))
        pmon_outline_draw_baseline(area, overlay->history, overlay->series, &overlay->view, axis,
                                   style);
}

gboolean pmon_baseline_periods(const PmonBaseline *baseline, const PmonTimeline *timeline,
                               const PmonDataset *shown, PmonComparedPeriods *periods)
{
    gboolean is_selected =
        pmon_timeline_selection(timeline, shown, &periods->from_ns, &periods->to_ns);
    if (!is_selected) {
        periods->to_ns = timeline->view.end_ns;
        periods->from_ns = periods->to_ns - timeline->view.span_ns;
    }
    const PmonHistory *history = pmon_dataset_history(baseline->dataset);
    gint64 offset_ns = pmon_baseline_offset(baseline, timeline, shown);
    gboolean is_run = baseline->kind == PMON_BASELINE_RUN;
    /* Two runs' rows never end at quite the same times, and a sliver must not add a whole row. */
    gint64 sliver_ns = MIN(pmon_dataset_interval_ms(baseline->dataset) * PMON_NS_PER_MS,
                           periods->to_ns - periods->from_ns) *
                       49 / 100 * is_selected;
    periods->before_from_ns =
        is_run ? periods->from_ns - offset_ns + sliver_ns : pmon_history_first_ns(history);
    periods->before_to_ns =
        is_run ? periods->to_ns - offset_ns - sliver_ns : pmon_history_last_ns(history);
    if (!pmon_history_snap(history, &periods->before_from_ns, &periods->before_to_ns))
        periods->before_to_ns = periods->before_from_ns;
    if (!pmon_history_snap(pmon_dataset_history(shown), &periods->from_ns, &periods->to_ns))
        periods->to_ns = periods->from_ns;
    return is_selected || baseline->kind != PMON_BASELINE_PERIOD;
}
