/* "Follow a Process or Container…". */
#pragma once

#include "ui/scene.h"

void pmon_follow_dialog_show(GtkWindow *parent, PmonScene *scene);
