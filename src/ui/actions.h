/* Everything that a window's menus, buttons and shortcuts can do. */
#pragma once

#include "ui/plots.h"

/* Adds the "win" actions, which keep their own states up to date. */
void pmon_actions_add(GtkApplicationWindow *window, PmonScene *scene, PmonPlots *plots);
