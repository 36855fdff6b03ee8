/* What the scene's controls lack permission for. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_UNLOCK_BAR (pmon_unlock_bar_get_type())
G_DECLARE_FINAL_TYPE(PmonUnlockBar, pmon_unlock_bar, PMON, UNLOCK_BAR, GtkGrid)

/* The banner that offers Unlock. */
GtkWidget *pmon_unlock_bar_new(PmonScene *scene);
/* A line that says why hardware events are missing, where Unlock cannot help. */
GtkWidget *pmon_obstacle_line_new(PmonScene *scene);
