/* What all views share: the period in view, the selection and the hover line. Each function takes
 * the dataset that is on show, so one timeline serves several. */
#pragma once

#include "chart/view.h"
#include "dataset/dataset.h"

typedef struct {
    PmonView view;
    gint64 anchor_ns, cursor_ns; /* where the selection was begun and ended; equal for none */
    gint64 placed_end_ns;        /* where the user left the view, which another dataset may lack */
    gint64 reach_ns[2]; /* what else the view may show, such as a longer run; equal for nothing */
    double hover;       /* a share of the plots' width; negative when there is none */
    gboolean is_dragging;
    gboolean is_placed; /* by the user, so the view is no longer chosen for them */
} PmonTimeline;

#define PMON_TIMELINE_INIT ((PmonTimeline){.view = PMON_VIEW_LIVE, .hover = -1})

/* Call it when the dataset has changed. */
void pmon_timeline_follow(PmonTimeline *timeline, const PmonDataset *dataset);
/* Shows the latest rows; or all of them, where no more are coming. */
void pmon_timeline_go_home(PmonTimeline *timeline, const PmonDataset *dataset);
void pmon_timeline_show_all(PmonTimeline *timeline, const PmonDataset *dataset);
/* As pmon_view_zoom(). A negative @anchor is the selection, or else the place that matters most. */
void pmon_timeline_zoom(PmonTimeline *timeline, const PmonDataset *dataset, double factor,
                        double anchor);
void pmon_timeline_pan(PmonTimeline *timeline, const PmonDataset *dataset, double share);
/* The moment of the history that is nearest to a @share of the plots' width. */
gint64 pmon_timeline_time_at(const PmonTimeline *timeline, const PmonDataset *dataset,
                             double share);
/* Time ago while the view runs along. Otherwise the time of day, since that stands still, or
 * elapsed time where that is not known. */
PmonTimeBase pmon_timeline_base(const PmonTimeline *timeline, const PmonDataset *dataset);

void pmon_timeline_select(PmonTimeline *timeline, gint64 anchor_ns, gint64 cursor_ns);
/* Selects a period, and brings it into view. */
void pmon_timeline_reveal(PmonTimeline *timeline, const PmonDataset *dataset, gint64 from_ns,
                          gint64 to_ns);
/* Moves the selection's end, or with @whole both ends, by a share of the width. A new one starts at
 * the right edge. */
void pmon_timeline_nudge(PmonTimeline *timeline, const PmonDataset *dataset, double share,
                         gboolean whole);
/* The whole rows that are selected. FALSE if there are none. */
gboolean pmon_timeline_selection(const PmonTimeline *timeline, const PmonDataset *dataset,
                                 gint64 *from_ns, gint64 *to_ns);
