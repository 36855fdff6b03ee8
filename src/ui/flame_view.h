/* The flame graph as a widget for a scrolled window, with a cursor for the keyboard. */
#pragma once

#include <gtk/gtk.h>

#include "chart/flame.h"

#define PMON_TYPE_FLAME_VIEW (pmon_flame_view_get_type())
G_DECLARE_FINAL_TYPE(PmonFlameView, pmon_flame_view, PMON, FLAME_VIEW, GtkWidget)

/* Signal: "changed": the zoom, the search, or the frame that is pointed at. */

const PmonFlame *pmon_flame_view_flame(PmonFlameView *self);
/* As the flame's own functions. */
void pmon_flame_view_set_ranking(PmonFlameView *self, PmonRanking *ranking);
void pmon_flame_view_set_other(PmonFlameView *self, PmonRanking *other, gboolean other_is_after,
                               double scale);
void pmon_flame_view_set_inverted(PmonFlameView *self, gboolean inverted);
void pmon_flame_view_search(PmonFlameView *self, const char *text);
void pmon_flame_view_zoom(PmonFlameView *self, const PmonCallNode *node);

/* The pointer is there, or with a negative @y nowhere. Returns what is under it, or NULL. */
const PmonFlameBox *pmon_flame_view_point(PmonFlameView *self, double x, double y);
/* The frame that keys and menus are about; NULL without samples. */
const PmonCallNode *pmon_flame_view_cursor(PmonFlameView *self);
/* With @is_shown, it is outlined and scrolled into view. */
void pmon_flame_view_set_cursor(PmonFlameView *self, const PmonCallNode *node, gboolean is_shown);
/* A line on the frame under the pointer, or else under a cursor that is shown; or NULL. */
char *pmon_flame_view_readout(PmonFlameView *self);
