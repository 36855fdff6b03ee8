/* Tells the scene whether anyone can see its window.
 *
 * Wayland has no state for "minimised". A compositor only stops asking a hidden window for frames.
 */
#pragma once

#include "ui/scene.h"

typedef struct PmonPresence PmonPresence;

/* Borrows both. */
PmonPresence *pmon_presence_new(PmonScene *scene, GdkSurface *surface);
void pmon_presence_free(PmonPresence *presence);
/* Each time that new rows have asked for a frame. */
void pmon_presence_expect_frame(PmonPresence *presence);
gboolean pmon_presence_awaits_frame(const PmonPresence *presence);
