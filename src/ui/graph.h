/* One strip graph: title, readout and plot. */
#pragma once

#include <gtk/gtk.h>

#include "chart/strip.h"
#include "ui/session.h"
#include "ui/timeline.h"

#define PMON_TYPE_GRAPH (pmon_graph_get_type())
G_DECLARE_FINAL_TYPE(PmonGraph, pmon_graph, PMON, GRAPH, GtkWidget)

/* Borrows @session and @timeline. */
PmonGraph *pmon_graph_new(const PmonSession *session, const PmonTimeline *timeline, guint index);
guint pmon_graph_index(PmonGraph *self);
PmonStrip *pmon_graph_strip(PmonGraph *self);
/* Redraws the plot, and with @words the readouts too. */
void pmon_graph_refresh(PmonGraph *self, gboolean words);
/* Whether @y lies below the title and the readouts. */
gboolean pmon_graph_is_on_plot(PmonGraph *self, double y);
