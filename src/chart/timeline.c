#include "chart/timeline.h"

/* At long intervals, half a minute would not make a line. */
#define MIN_ROWS_IN_LIVE_VIEW 120

static gint64 first_ns(const PmonDataset *dataset)
{
    return pmon_history_first_ns(pmon_dataset_history(dataset));
}

static gint64 last_ns(const PmonDataset *dataset)
{
    return pmon_history_last_ns(pmon_dataset_history(dataset));
}

static gint64 view_first_ns(const PmonTimeline *timeline, const PmonDataset *dataset)
{
    const gint64 *reach_ns = timeline->reach_ns;
    return reach_ns[0] < reach_ns[1] ? MIN(reach_ns[0], first_ns(dataset)) : first_ns(dataset);
}

static gint64 view_last_ns(const PmonTimeline *timeline, const PmonDataset *dataset)
{
    const gint64 *reach_ns = timeline->reach_ns;
    return reach_ns[0] < reach_ns[1] ? MAX(reach_ns[1], last_ns(dataset)) : last_ns(dataset);
}

static gint64 within_history(const PmonDataset *dataset, gint64 time_ns)
{
    return CLAMP(time_ns, first_ns(dataset), last_ns(dataset));
}

void pmon_timeline_follow(PmonTimeline *timeline, const PmonDataset *dataset)
{
    gboolean is_all_there =
        pmon_dataset_flow(dataset) == PMON_FLOW_STILL && last_ns(dataset) > first_ns(dataset);
    gint64 live_span_ns =
        MAX(PMON_VIEW_DEFAULT_SPAN_NS,
            PMON_NS_PER_MS * MIN(pmon_dataset_interval_ms(dataset), PMON_MAX_INTERVAL_MS) *
                MIN_ROWS_IN_LIVE_VIEW);
    if (!timeline->is_placed)
        timeline->view = (PmonView){.span_ns = is_all_there ? view_last_ns(timeline, dataset) -
                                                                  view_first_ns(timeline, dataset)
                                                            : live_span_ns,
                                    .live = TRUE};
    else if (!timeline->view.live)
        timeline->view.end_ns = timeline->placed_end_ns;
    pmon_view_clamp(&timeline->view, view_first_ns(timeline, dataset),
                    view_last_ns(timeline, dataset));
}

void pmon_timeline_go_home(PmonTimeline *timeline, const PmonDataset *dataset)
{
    timeline->is_placed = FALSE;
    pmon_timeline_follow(timeline, dataset);
}

void pmon_timeline_show_all(PmonTimeline *timeline, const PmonDataset *dataset)
{
    timeline->is_placed = TRUE;
    pmon_view_fit(&timeline->view, view_first_ns(timeline, dataset),
                  view_last_ns(timeline, dataset));
}

void pmon_timeline_zoom(PmonTimeline *timeline, const PmonDataset *dataset, double factor,
                        double anchor)
{
    gint64 from_ns, to_ns;
    if (anchor < 0 && pmon_timeline_selection(timeline, dataset, &from_ns, &to_ns))
        anchor = pmon_view_x(&timeline->view, from_ns / 2 + to_ns / 2, 1);
    else if (anchor < 0)
        anchor = timeline->view.live && pmon_dataset_flow(dataset) != PMON_FLOW_STILL ? 1 : 0.5;
    timeline->is_placed = TRUE;
    pmon_view_zoom(&timeline->view, factor, anchor, view_first_ns(timeline, dataset),
                   view_last_ns(timeline, dataset));
    timeline->placed_end_ns = timeline->view.end_ns;
}

void pmon_timeline_pan(PmonTimeline *timeline, const PmonDataset *dataset, double share)
{
    timeline->is_placed = TRUE;
    pmon_view_pan(&timeline->view, share, view_first_ns(timeline, dataset),
                  view_last_ns(timeline, dataset));
    timeline->placed_end_ns = timeline->view.end_ns;
}

gint64 pmon_timeline_time_at(const PmonTimeline *timeline, const PmonDataset *dataset, double share)
{
    return within_history(dataset, pmon_view_time(&timeline->view, CLAMP(share, 0, 1), 1));
}

PmonTimeBase pmon_timeline_base(const PmonTimeline *timeline, const PmonDataset *dataset)
{
    const PmonHistory *history = pmon_dataset_history(dataset);
    const PmonView *view = &timeline->view;
    gint64 row;
    if ((view->live && pmon_dataset_flow(dataset) == PMON_FLOW_RUNNING) ||
        !pmon_history_row_at(history, within_history(dataset, view->end_ns), &row))
        return (PmonTimeBase){PMON_TIME_AGO, view->end_ns};
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    if (!schema->has_wall_time)
        return (PmonTimeBase){PMON_TIME_ELAPSED, schema->origin_ns};
    PmonRowTime time = pmon_history_row_time(history, row);
    return pmon_time_of_day(time.end_ns, time.wall_us);
}

void pmon_timeline_select(PmonTimeline *timeline, gint64 anchor_ns, gint64 cursor_ns)
{
    timeline->is_placed |= anchor_ns != cursor_ns;
    timeline->anchor_ns = anchor_ns;
    timeline->cursor_ns = cursor_ns;
}

void pmon_timeline_reveal(PmonTimeline *timeline, const PmonDataset *dataset, gint64 from_ns,
                          gint64 to_ns)
{
    PmonView *view = &timeline->view;
    pmon_timeline_select(timeline, from_ns, to_ns);
    if (from_ns >= view->end_ns - view->span_ns && to_ns <= view->end_ns)
        return;
    view->span_ns = MAX(view->span_ns, to_ns - from_ns);
    pmon_timeline_pan(timeline, dataset, pmon_view_x(view, from_ns / 2 + to_ns / 2, 1) - 0.5);
}

void pmon_timeline_nudge(PmonTimeline *timeline, const PmonDataset *dataset, double share,
                         gboolean whole)
{
    gint64 anchor_ns = within_history(dataset, timeline->anchor_ns),
           cursor_ns = within_history(dataset, timeline->cursor_ns);
    if (anchor_ns == cursor_ns)
        anchor_ns = cursor_ns = within_history(dataset, timeline->view.end_ns);
    gint64 step_ns = timeline->view.span_ns * share;
    if (whole)
        step_ns = CLAMP(step_ns, first_ns(dataset) - MIN(anchor_ns, cursor_ns),
                        last_ns(dataset) - MAX(anchor_ns, cursor_ns));
    pmon_timeline_select(timeline, anchor_ns + (whole ? step_ns : 0),
                         within_history(dataset, cursor_ns + step_ns));
}

gboolean pmon_timeline_selection(const PmonTimeline *timeline, const PmonDataset *dataset,
                                 gint64 *from_ns, gint64 *to_ns)
{
    *from_ns = MIN(timeline->anchor_ns, timeline->cursor_ns);
    *to_ns = MAX(timeline->anchor_ns, timeline->cursor_ns);
    return pmon_history_snap(pmon_dataset_history(dataset), from_ns, to_ns);
}
