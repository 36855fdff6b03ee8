/* The All CPUs view: one event as a heat map of every core over time. */
#pragma once

#include <gtk/gtk.h>

#include "catalog/catalog.h"
#include "chart/view.h"

#define PMON_TYPE_HEAT_VIEW (pmon_heat_view_get_type())
G_DECLARE_FINAL_TYPE(PmonHeatView, pmon_heat_view, PMON, HEAT_VIEW, GtkWidget)

/* Signals: "core-chosen" with a core's index; "event-wanted" when the title is clicked. */

/* Borrows @catalog until it is stopped. What it has seen of the same event stays. */
void pmon_heat_view_start(PmonHeatView *self, PmonCatalog *catalog, const char *spec,
                          guint interval_ms, gboolean share);
void pmon_heat_view_stop(PmonHeatView *self);
