/* Values between two moments, with no thread: for totals over a run, and for the library. */
#pragma once

#include "monitor/plan.h"

/* Followed by one reading for each of the plan's streams. */
typedef struct {
    gint64 time_ns;
} PmonSnapshot;

/* Release it with g_free(). The plan must be allocated, and must not change afterwards. */
PmonSnapshot *pmon_plan_new_snapshot(PmonPlan *plan);
void pmon_plan_take_snapshot(const PmonPlan *plan, PmonSnapshot *snapshot);
PmonCell pmon_plan_cell_between(const PmonPlan *plan, guint column, const PmonSnapshot *from,
                                const PmonSnapshot *to);

static inline double pmon_seconds_between(const PmonSnapshot *from, const PmonSnapshot *to)
{
    return (double)(to->time_ns - from->time_ns) / PMON_NS_PER_S;
}

/* Whether a period's result is a total: it is for plain counts, and not for metrics or levels. */
static inline gboolean pmon_column_shows_total(const PmonColumn *column)
{
    return column->is_count && !column->formula;
}

/* The count behind @rate. */
double pmon_total_of(double rate, double seconds);
