/* The tables of a comparison: of the graphs' figures, and of functions. */
#pragma once

#include "dataset/comparison.h"
#include "ui/ranking_pair.h"
#include "ui/table.h"

PmonTable *pmon_figure_changes_new(void);
void pmon_figure_changes_show(PmonTable *table, const PmonComparison *comparison);

PmonTable *pmon_function_changes_new(void);
void pmon_function_changes_show(PmonTable *table, const PmonRankings *rankings);
