/* One column as a strip graph. Make it with pmon_plot_new(). */
#pragma once

#include "ui/plot.h"

#define PMON_TYPE_GRAPH (pmon_graph_get_type())
G_DECLARE_FINAL_TYPE(PmonGraph, pmon_graph, PMON, GRAPH, PmonPlot)
