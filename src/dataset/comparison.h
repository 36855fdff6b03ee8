/* How each figure changed from one side to the other. */
#pragma once

#include "dataset/runs.h"
#include "dataset/side.h"

typedef struct {
    const PmonFigure *before, *after; /* one is NULL where only the other side has it */
    PmonRuns runs_before, runs_after;
    PmonChange change;
} PmonPair;

typedef struct {
    GArray *pairs;           /* in the order of the side before, and then the rest */
    GPtrArray *warnings;     /* sentences */
    gboolean has_broken_run; /* so that a side may not have done all of its work */
} PmonComparison;

/* Borrows the figures. */
PmonComparison pmon_compare(const PmonSide *before, const PmonSide *after);
void pmon_comparison_clear(PmonComparison *comparison);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonComparison, pmon_comparison_clear)

static inline const PmonFigure *pmon_pair_figure(const PmonPair *pair)
{
    return pair->before ? pair->before : pair->after;
}

/* "higher", "within the noise", or why that is not known. */
char *pmon_pair_describe(const PmonPair *pair);
/* "+5.03%", or a dash. */
char *pmon_format_change(double percent);
