/* The trigger's threshold as a line on its graph, which can be dragged. */
#pragma once

#include "ui/plot.h"

typedef struct PmonThreshold PmonThreshold;

/* Adds its gestures to @plot, which must outlive it. */
PmonThreshold *pmon_threshold_new(PmonPlot *plot);
void pmon_threshold_free(PmonThreshold *self);

/* NAN unless the trigger is armed on this plot. */
double pmon_threshold_of(PmonPlot *plot);
void pmon_threshold_paint(PmonThreshold *self, GtkSnapshot *snapshot, const GdkRectangle *area,
                          const PmonStyle *style);
/* By a twentieth of the axis: up for 1, and down for -1. */
void pmon_threshold_nudge(PmonPlot *plot, int direction);
