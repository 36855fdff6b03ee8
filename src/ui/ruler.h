/* The time axis under the graphs. */
#pragma once

#include <gtk/gtk.h>

#include "chart/view.h"

#define PMON_TYPE_RULER (pmon_ruler_get_type())
G_DECLARE_FINAL_TYPE(PmonRuler, pmon_ruler, PMON, RULER, GtkWidget)

/* @hover is a share of the width, or negative; its time is then shown in place of the ticks. */
void pmon_ruler_show(PmonRuler *self, const PmonView *view, PmonTimeBase base, double hover);
