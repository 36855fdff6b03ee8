/* Values between two moments, with no thread: for totals over a run, and for the library. */
#pragma once

#include "host/direct.h"
#include "monitor/plan.h"

/* Followed by one reading for each of the plan's streams. */
typedef struct {
    gint64 time_ns;
    gint64 asleep_ns, asleep_checked_ns; /* time spent suspended, and when that was asked */
    int lone_fd, lone_size; /* the one read that is the whole snapshot; -1 if it takes more */
} PmonSnapshot;

/* Release it with g_free(). The plan must be allocated, and must not change afterwards. */
PmonSnapshot *pmon_plan_new_snapshot(PmonPlan *plan);
void pmon_plan_take_snapshot(const PmonPlan *plan, PmonSnapshot *snapshot);
PmonCell pmon_plan_cell_between(const PmonPlan *plan, guint column, const PmonSnapshot *from,
                                const PmonSnapshot *to);

/* Going to sleep and waking take the running clock far longer than this. */
#define PMON_NO_ROOM_FOR_SUSPEND_NS 1000000

/* The same as pmon_plan_take_snapshot() for the usual plan of one group, in the time of a bare
 * read: every call that is open across the system call costs about 1% more. If it returns FALSE,
 * take the snapshot the long way. */
static inline gboolean pmon_snapshot_take_quickly(PmonSnapshot *snapshot)
{
    if (snapshot->lone_fd < 0)
        return FALSE;
    snapshot->time_ns = pmon_direct_now();
    PmonReading *reading = (PmonReading *)(snapshot + 1);
    return snapshot->time_ns - snapshot->asleep_checked_ns < PMON_NO_ROOM_FOR_SUSPEND_NS &&
           reading->state == PMON_READING_OK &&
           pmon_direct_read(snapshot->lone_fd, &reading->n_read, snapshot->lone_size) ==
               snapshot->lone_size;
}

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
