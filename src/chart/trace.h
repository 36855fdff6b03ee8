/* A series of a history as a line, with a few points for each pixel however many rows there are. */
#pragma once

#include "dataset/history.h"

/* A gap up to this long is bridged if it is also narrower than a pixel. */
#define PMON_BRIDGE_NS 20e6
/* A row that is this many logical pixels wide is a step: a curve would spread it over three. */
#define PMON_STEP_WIDTH 3

typedef struct {
    double x;        /* in pixels from time 0; never decreases */
    double value;    /* the mean, where rows share a pixel */
    double min, max; /* of those rows */
    gboolean starts; /* the first point after a gap */
} PmonPoint;

/* Fills @points with a line that covers at least the pixels from @from to before @end. The line
 * there is the same whatever range is asked for. A logical pixel has @scale of these. */
void pmon_trace(const PmonHistory *history, guint series, double pixel_ns, double scale,
                gint64 from, gint64 end, GArray *points);
/* New rows leave the line unchanged before this pixel. */
gint64 pmon_trace_settled_end(const PmonHistory *history, double pixel_ns);
/* The rows that were dropped left it unchanged from this pixel on. */
gint64 pmon_trace_settled_start(const PmonHistory *history, double pixel_ns);
