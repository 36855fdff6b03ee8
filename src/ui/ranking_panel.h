/* "What ran": the processes and functions of the selected period. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_RANKING_PANEL (pmon_ranking_panel_get_type())
G_DECLARE_FINAL_TYPE(PmonRankingPanel, pmon_ranking_panel, PMON, RANKING_PANEL, GtkBox)

GtkWidget *pmon_ranking_panel_new(PmonScene *scene);
