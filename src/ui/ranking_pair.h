/* What ran in the two periods that a scene compares, kept current. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_RANKING_PAIR (pmon_ranking_pair_get_type())
G_DECLARE_FINAL_TYPE(PmonRankingPair, pmon_ranking_pair, PMON, RANKING_PAIR, GObject)

/* Signal: "changed". */

typedef struct {
    PmonRanking *before, *after; /* both NULL where there is an obstacle */
    double scale;                /* for the weights before, where the periods differ in length */
    char *obstacle;
} PmonRankings;

PmonRankingPair *pmon_ranking_pair_new(PmonScene *scene);
/* Borrowed until "changed". */
const PmonRankings *pmon_ranking_pair_get(PmonRankingPair *self);
