/* The timing within one run of “pmon stat”: its delay, and the intervals that it prints. */
#pragma once

#include "cli/output.h"
#include "cli/stat_report.h"

typedef struct {
    PmonMeter *meter;
    PmonCliTarget *target; /* it is out of time after the last interval */
    const PmonStatStyle *style;
    PmonOutput *output;
    int delay_ms, interval_ms, n_intervals; /* 0 for none */
} PmonStatPacing;

typedef struct PmonStatPace PmonStatPace;

/* Borrows all that @pacing points at. It works in the default main loop. */
PmonStatPace *pmon_stat_pace_new(const PmonStatPacing *pacing);
void pmon_stat_pace_free(PmonStatPace *pace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonStatPace, pmon_stat_pace_free)

void pmon_stat_pace_start(PmonStatPace *pace);
/* Where the run, or its present interval, began; NULL during the delay. */
const PmonSnapshot *pmon_stat_pace_from(const PmonStatPace *pace);
/* Prints the last interval, and tells of any that could not be. */
void pmon_stat_pace_finish(PmonStatPace *pace, const PmonSnapshot *to, GError **error);
