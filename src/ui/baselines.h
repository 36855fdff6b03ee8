/* The ways in which a window comes by something to compare with. */
#pragma once

#include "ui/scene.h"

/* @session is told what was left out. */
PmonBaseline *pmon_load_baseline(PmonSession *session, const char *path, PmonBaselineKind kind,
                                 GError **error);
gboolean pmon_scene_compare_with(PmonScene *scene, const char *path, GError **error);
/* There must be a selection. It is cleared, to make way for the one to compare. */
void pmon_scene_keep_selection(PmonScene *scene);
