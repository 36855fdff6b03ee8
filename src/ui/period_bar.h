/* The selection's length and what can be done with it, and the way back to now. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_PERIOD_BAR (pmon_period_bar_get_type())
G_DECLARE_FINAL_TYPE(PmonPeriodBar, pmon_period_bar, PMON, PERIOD_BAR, GtkBox)

GtkWidget *pmon_period_bar_new(PmonScene *scene);
