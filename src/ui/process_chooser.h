/* "Follow a Process…": the user's processes, newest first. The one chosen gets a new window. */
#pragma once

#include "ui/scene.h"

void pmon_process_chooser_show(GtkWindow *parent, PmonScene *scene);
