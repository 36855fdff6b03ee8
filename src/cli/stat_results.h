/* What “pmon stat” has counted, in one run or several; or in one interval. */
#pragma once

#include "dataset/runs.h"
#include "monitor/meter.h"

typedef struct {
    PmonSchema *schema; /* the last run's */
    GArray *seconds;    /* a double for each run */
    GArray *cells;      /* run by run, as in frames; with the total as the value of a count */
    GArray *running_ns; /* a double for each of those */
    int exit_status;    /* the first that was not 0 */
    gboolean is_repeated;
} PmonStatResults;

PmonStatResults *pmon_stat_results_new(void);
void pmon_stat_results_free(PmonStatResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonStatResults, pmon_stat_results_free)

/* Adds a run, and gives its cells. */
PmonCell *pmon_stat_results_add(PmonStatResults *results, PmonMeter *meter,
                                const PmonSnapshot *from, const PmonSnapshot *to);

/* One line of a report. */
typedef struct {
    const PmonColumn *column;
    const PmonEntity *entity;
    char *name, *unit;
    GArray *values; /* a double for each run */
    PmonRuns runs;
    PmonVerdict verdict; /* of the first run without a value */
    double counted, running_ns;
} PmonStatLine;

/* Column by column, and within each by entity. */
GArray *pmon_stat_results_lines(const PmonStatResults *results);
PmonRuns pmon_stat_results_elapsed(const PmonStatResults *results);
