/* A bar of three parts in a row. Where it is too narrow, the middle one gets a second row. */
#pragma once

#include <gtk/gtk.h>

#define PMON_TYPE_FOLDING_BAR (pmon_folding_bar_get_type())
G_DECLARE_FINAL_TYPE(PmonFoldingBar, pmon_folding_bar, PMON, FOLDING_BAR, GtkWidget)
