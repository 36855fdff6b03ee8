/* What the graphs share: the period on show, the selection and the hover line. */
#pragma once

#include "chart/view.h"

typedef struct {
    PmonView view;
    gint64 anchor_ns, cursor_ns; /* the selection's ends, equal when there is none */
    double hover;                /* a share of the plots' width; negative when there is none */
} PmonTimeline;

static inline gboolean pmon_timeline_has_selection(const PmonTimeline *timeline)
{
    return timeline->anchor_ns != timeline->cursor_ns;
}

/* The selection, or else what is on show. */
static inline void pmon_timeline_period(const PmonTimeline *timeline, gint64 *from_ns,
                                        gint64 *to_ns)
{
    gboolean selected = pmon_timeline_has_selection(timeline);
    *from_ns = selected ? MIN(timeline->anchor_ns, timeline->cursor_ns)
                        : timeline->view.end_ns - timeline->view.span_ns;
    *to_ns = selected ? MAX(timeline->anchor_ns, timeline->cursor_ns) : timeline->view.end_ns;
}

/* Half a minute, or at long intervals enough time for a line. */
static inline PmonView pmon_timeline_live_view(guint interval_ms)
{
    return (PmonView){.span_ns = MAX(PMON_VIEW_DEFAULT_SPAN_NS, PMON_NS_PER_MS * interval_ms * 120),
                      .live = TRUE};
}
