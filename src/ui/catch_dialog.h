/* Catch When…: the trigger's condition, for one graph. */
#pragma once

#include "ui/scene.h"

void pmon_catch_dialog_show(GtkWindow *parent, PmonScene *scene, guint column);
