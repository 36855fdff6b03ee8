/* The value axis of one graph. */
#pragma once

#include "chart/style.h"
#include "model/column.h"

#define PMON_MAX_TICKS 12
#define PMON_VALUE_AXIS_WIDTH 46 /* room for the labels, left of a plot */

/* Starts as all zero. */
typedef struct {
    double low, high, step;
    gboolean locked;
    int max_steps;
} PmonValueAxis;

typedef struct {
    double value;
    double y; /* in logical pixels from the plot's top */
    char label[24];
} PmonTick;

/* Makes room for values from @min to @max, NAN if there are none, on a plot @height logical pixels
 * high. It grows at once and shrinks only with room to spare. TRUE if it changed. */
gboolean pmon_value_axis_fit(PmonValueAxis *axis, PmonAxis kind, double min, double max,
                             double height);
/* In logical pixels from the plot's top. The axis ends just inside the plot, so a line fits. */
double pmon_value_axis_y(const PmonValueAxis *axis, double value, double height);
/* The value at @y, rounded to the digits that a pixel can tell apart. */
double pmon_value_axis_value(const PmonValueAxis *axis, double y, double height);
/* Lowest first. Returns their number. */
guint pmon_value_axis_ticks(const PmonValueAxis *axis, const char *unit, double height,
                            PmonTick ticks[PMON_MAX_TICKS]);
/* Left of a plot whose upper left corner is at the origin. Labels stay within its height. */
void pmon_ticks_draw(const PmonTick *ticks, guint n_ticks, cairo_t *cr, double height,
                     const PmonStyle *style);
