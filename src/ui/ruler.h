/* The time axis under the plots. The hover line's time takes the place of the ticks near it. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_RULER (pmon_ruler_get_type())
G_DECLARE_FINAL_TYPE(PmonRuler, pmon_ruler, PMON, RULER, GtkWidget)

GtkWidget *pmon_ruler_new(PmonScene *scene);
