/* The run or period that a dataset is compared with, and where it lies on that one's time axis. */
#pragma once

#include "chart/outline.h"
#include "chart/timeline.h"
#include "dataset/dataset.h"

typedef enum {
    /* Another run of the same thing: the starts go together, and so do any two periods after. */
    PMON_BASELINE_RUN,
    /* All of it is compared with the selection, over whose start it lies. */
    PMON_BASELINE_FILE,   /* without one, with what is in view */
    PMON_BASELINE_PERIOD, /* of the dataset itself */
} PmonBaselineKind;

typedef struct {
    PmonBaselineKind kind;
    PmonDataset *dataset;
    char *name;
    gint64 shift_ns; /* by the user */
} PmonBaseline;

/* Takes @dataset, which has rows. */
PmonBaseline *pmon_baseline_new(PmonBaselineKind kind, PmonDataset *dataset, const char *name);
void pmon_baseline_free(PmonBaseline *baseline);

/* What to add to its times, for those of @shown. */
gint64 pmon_baseline_offset(const PmonBaseline *baseline, const PmonTimeline *timeline,
                            const PmonDataset *shown);

/* Its line for one graph. */
typedef struct {
    const PmonHistory *history; /* NULL if it has none */
    guint series;
    PmonView view;
    double min, max; /* of what is in view; NAN for nothing */
} PmonOverlay;

/* @baseline may be NULL. */
PmonOverlay pmon_baseline_overlay(const PmonBaseline *baseline, const PmonTimeline *timeline,
                                  const PmonDataset *shown, guint column);
void pmon_overlay_draw(const PmonOverlay *overlay, const PmonPlotArea *area,
                       const PmonValueAxis *axis, const PmonStyle *style);

typedef struct {
    gint64 before_from_ns, before_to_ns; /* on the baseline's clock */
    gint64 from_ns, to_ns;
} PmonComparedPeriods;

/* FALSE while a period waits for a selection. */
gboolean pmon_baseline_periods(const PmonBaseline *baseline, const PmonTimeline *timeline,
                               const PmonDataset *shown, PmonComparedPeriods *periods);
