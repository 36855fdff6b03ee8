/* A strip's line and fill as cairo paths, which stay sharp in a vector picture. */
#pragma once

#include "chart/axis.h"
#include "chart/view.h"

/* A plot whose upper left corner is at the origin. */
typedef struct {
    cairo_t *cr;
    int width, height;
    double detail; /* points for each logical pixel */
} PmonPlotArea;

void pmon_outline_draw(const PmonPlotArea *area, const PmonHistory *history, guint series,
                       const PmonView *view, const PmonValueAxis *axis, const PmonStyle *style);

#define PMON_BASELINE_OPACITY 0.8

/* What is compared with: a thin line in the text's colour, without a fill. */
void pmon_outline_draw_baseline(const PmonPlotArea *area, const PmonHistory *history, guint series,
                                const PmonView *view, const PmonValueAxis *axis,
                                const PmonStyle *style);
