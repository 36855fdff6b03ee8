/* The choice of what is sampled: CPU time, or one graph's event. */
#pragma once

#include "ui/scene.h"

GtkWidget *pmon_sampled_chooser_new(PmonScene *scene);
