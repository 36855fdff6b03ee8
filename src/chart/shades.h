/* A heat map's colours, and their legend. */
#pragma once

#include "chart/axis.h"

#define PMON_LEGEND_STEPS_HEIGHT 110 /* asks the value axis for at most five steps */

/* @share runs from 0 to 1. */
PmonColour pmon_shade_at(double share);
/* An absent value is grey stripes, which no value looks like. */
gboolean pmon_is_stripe(gint64 x, int y, double scale);
void pmon_legend_draw(const PmonValueAxis *axis, const char *unit, cairo_t *cr, double width,
                      const PmonStyle *style);
