/* A ranking for people. */
#pragma once

#include "dataset/ranking.h"

/* @ranking is that of @query in @samples, which are asked again for the stacks of each group. */
GString *pmon_profile_table(const PmonRanking *ranking, PmonGrouping by, gboolean with_stacks,
                            PmonSamples *samples, const PmonSampleQuery *query);
