/* The line that says what the trigger waits for, and the window's actions on the trigger. */
#pragma once

#include "ui/plots.h"

#define PMON_TYPE_CATCH_BAR (pmon_catch_bar_get_type())
G_DECLARE_FINAL_TYPE(PmonCatchBar, pmon_catch_bar, PMON, CATCH_BAR, GtkBox)

/* Adds its actions and their keys to @window. */
GtkWidget *pmon_catch_bar_new(GtkWindow *window, PmonScene *scene, PmonPlots *plots);
