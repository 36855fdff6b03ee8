/* One column of every CPU as a heat map. Make it with pmon_plot_new(). */
#pragma once

#include "ui/plot.h"

#define PMON_TYPE_HEAT_VIEW (pmon_heat_view_get_type())
G_DECLARE_FINAL_TYPE(PmonHeatView, pmon_heat_view, PMON, HEAT_VIEW, PmonPlot)
