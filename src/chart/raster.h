/* Draws a line and its fill into pixel columns.
 *
 * cairo's stroker is slow on noisy lines, and its result varies with the clip. A line that never
 * turns back covers one stretch of each thin vertical slice, which is far simpler to draw. */
#pragma once

#include "chart/axis.h"
#include "chart/canvas.h"

typedef struct {
    PmonColour colour;
    guint32 *empty, *filled; /* a column of pixels without and with the fill */
    float *opacity;          /* of the fill, for each pixel of a column */
    double base_y;           /* where the fill ends, in device pixels */
} PmonBackdrop;

/* Where the fill ends, in logical pixels. */
double pmon_fill_base(const PmonValueAxis *axis, double height);
double pmon_fill_opacity(double y, double base_y, double height);
/* The ink of a tick's grid line. */
PmonInk pmon_grid_ink(const PmonValueAxis *axis, const PmonTick *tick);

void pmon_backdrop_init(PmonBackdrop *backdrop, const PmonCanvas *canvas, const PmonValueAxis *axis,
                        const PmonTick *ticks, guint n_ticks, const PmonStyle *style);
void pmon_backdrop_clear(PmonBackdrop *backdrop);

/* How many columns to each side a point of the line can touch. */
int pmon_raster_margin(const PmonCanvas *canvas);
/* @points, from pmon_trace(), must cover the columns and their margin. */
void pmon_raster_draw(const PmonCanvas *canvas, const PmonBackdrop *backdrop,
                      const PmonValueAxis *axis, const GArray *points, gint64 from, gint64 end);
