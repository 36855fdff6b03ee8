/* What changed from the scene's baseline: the figures, a differential flame graph, and functions.
 */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_COMPARE_PANEL (pmon_compare_panel_get_type())
G_DECLARE_FINAL_TYPE(PmonComparePanel, pmon_compare_panel, PMON, COMPARE_PANEL, GtkBox)

GtkWidget *pmon_compare_panel_new(PmonScene *scene);
