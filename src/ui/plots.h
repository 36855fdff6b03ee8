/* The plots of the dataset that is shown: a graph for each column, a heat map if it is split, or
 * the top-down stack. */
#pragma once

#include "ui/navigation.h"

#define PMON_TYPE_PLOTS (pmon_plots_get_type())
G_DECLARE_FINAL_TYPE(PmonPlots, pmon_plots, PMON, PLOTS, GtkBox)

/* Signal: "current-changed". */

/* Copies @opener. */
PmonPlots *pmon_plots_new(PmonScene *scene, const PmonMenuOpener *opener);
/* From the top; NULL past the last. */
PmonPlot *pmon_plots_at(PmonPlots *self, guint number);
/* The one that had the focus last, which menus and actions are about. NULL while there is none. */
PmonPlot *pmon_plots_current(PmonPlots *self);
void pmon_plots_focus_current(PmonPlots *self);
/* The current plot shows @column, and a graph that had it gets the current one's in exchange. */
void pmon_plots_show_column(PmonPlots *self, guint column);
void pmon_plots_pop_up(PmonPlots *self, PmonPlot *plot, PmonMenuKind kind);
