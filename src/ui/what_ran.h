/* The What Ran panel: a flame graph, functions and threads of the selection, or of what is in view.
 */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_WHAT_RAN (pmon_what_ran_get_type())
G_DECLARE_FINAL_TYPE(PmonWhatRan, pmon_what_ran, PMON, WHAT_RAN, GtkBox)

GtkWidget *pmon_what_ran_new(PmonScene *scene);
void pmon_what_ran_show_running_flame(PmonWhatRan *self);
