/* "What ran": the processes and functions of the selected period. */
#pragma once

#include <gtk/gtk.h>

#include "ui/session.h"
#include "ui/timeline.h"

#define PMON_TYPE_RANKING_PANEL (pmon_ranking_panel_get_type())
G_DECLARE_FINAL_TYPE(PmonRankingPanel, pmon_ranking_panel, PMON, RANKING_PANEL, GtkBox)

/* Ranks the selection in the background, if it is a new one. Borrows @session. */
void pmon_ranking_panel_update(PmonRankingPanel *self, PmonSession *session,
                               const PmonTimeline *timeline);
