/* What a ranking has to tell about its samples. */
#pragma once

#include "dataset/ranking_groups.h"

/* Fills in how it was sampled, the caveat and the notes. @threads are PmonThreadTally. */
void pmon_ranking_add_notes(PmonRanking *ranking, const PmonCoverage *coverage,
                            const GArray *threads);
