/* The settings menu. It is built when it opens, so it is never stale. */
#pragma once

#include "ui/scene.h"

/* What "win.core" is for all cores together, and for no core. */
#define PMON_MENU_ALL_CORES (-2)
#define PMON_MENU_NO_CORE (-3)

/* @column is the one that its event menu is for. */
GMenuModel *pmon_settings_menu_new(PmonScene *scene, guint column);
