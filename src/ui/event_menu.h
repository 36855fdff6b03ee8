/* The event menu and the presets menu. */
#pragma once

#include "ui/scene.h"

/* What could take the place of @column: other events where the feed offers any, else its columns.
 */
GMenuModel *pmon_event_menu_new(PmonScene *scene, guint column);
GMenuModel *pmon_presets_menu_new(PmonScene *scene);
