/* A ranking for scripts. */
#pragma once

#include "dataset/ranking.h"

/* Processes, and the groups of @by, list their functions. */
GString *pmon_profile_json(const PmonRanking *ranking, PmonGrouping by);
