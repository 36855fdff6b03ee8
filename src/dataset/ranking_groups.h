/* A ranking's lists: programs, processes, threads, modules and symbols. */
#pragma once

#include "dataset/ranking.h"
#include "dataset/step_maker.h"

/* What one definition of a thread has in a period. */
typedef struct {
    const PmonSampledThread *thread;
    gboolean passes_filter;
    guint32 tops[2]; /* the steps above its whole and its cut stacks, or 0 */
    PmonAmount amount;
    double preempted;
    gint64 last_ns;
} PmonThreadTally;

typedef struct {
    guint32 thread; /* the index of its tally */
    guint32 slot;
    const PmonFunction *symbol;
    PmonAmount amount;
} PmonSymbolTally;

/* Fills in the programs, processes and threads. */
void pmon_ranking_add_threads(PmonRanking *ranking, const GArray *threads, const GArray *symbols);
/* Fills in the functions and modules. */
void pmon_ranking_add_code(PmonRanking *ranking, const GPtrArray *functions,
                           const PmonOwnAmount *sums, gboolean lists_functions);
