/* "More Events…": a searchable list of everything. */
#pragma once

#include "ui/scene.h"

/* What the user chooses takes the place of @column. */
GtkWindow *pmon_browser_show(GtkWindow *parent, PmonScene *scene, guint column);
