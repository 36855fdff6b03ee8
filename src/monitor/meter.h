/* Counts one request with no thread: the caller takes snapshots, and asks for the values between
 * two of them. Counters are handed out once. */
#pragma once

#include "catalog/catalog.h"
#include "host/direct.h"
#include "model/frame.h"
#include "model/reading.h"
#include "model/request.h"
#include "model/schema.h"

typedef struct PmonMeter PmonMeter;

/* Private: it stands here only so that the functions below can be inline. Readings follow it. */
typedef struct {
    gint64 time_ns;
    gint64 asleep_ns, asleep_checked_ns; /* time spent suspended, and when that was asked */
    int lone_fd, lone_size; /* the one read that is the whole snapshot; -1 if it takes more */
} PmonSnapshot;

/* Opens the counters. The request's intervals do not matter. */
PmonMeter *pmon_meter_new(PmonCatalog *catalog, const PmonRequest *request);
/* The same, for a caller that watches the program's execs itself. */
PmonMeter *pmon_meter_new_blind_to_execs(PmonCatalog *catalog, const PmonRequest *request);
void pmon_meter_free(PmonMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonMeter, pmon_meter_free)

/* Borrowed until the next call. Only what a program has published of its counters can change. */
const PmonSchema *pmon_meter_schema(PmonMeter *meter);

/* Has the default main loop keep up with a program's execs, of which only some hundreds can wait
 * for the next snapshot. */
void pmon_meter_attach(PmonMeter *meter);
/* Call it before a command is reaped, when it can last be seen whether it was privileged. */
void pmon_meter_look_at_program(PmonMeter *meter);

/* Room for a snapshot, which is yet to be taken. Release it with g_free(). */
PmonSnapshot *pmon_meter_new_snapshot(const PmonMeter *meter);
void pmon_meter_take_snapshot(const PmonMeter *meter, PmonSnapshot *snapshot);
/* A count is given as its rate. */
PmonCell pmon_meter_cell(const PmonMeter *meter, guint entity, guint column,
                         const PmonSnapshot *from, const PmonSnapshot *to);
/* For how long the cell's first event was counted, added over its CPUs or threads. */
double pmon_meter_running_ns(const PmonMeter *meter, guint entity, guint column,
                             const PmonSnapshot *from, const PmonSnapshot *to);
/* Fills in @cells, which has room for every entity and column, and gives a frame of them. */
PmonFrame pmon_meter_frame(const PmonMeter *meter, const PmonSnapshot *from, const PmonSnapshot *to,
                           PmonCell *cells);

/* Going to sleep and waking take the running clock far longer than this. */
#define PMON_NO_ROOM_FOR_SUSPEND_NS 1000000

/* The same as pmon_meter_take_snapshot() for the usual single group, in the time of a bare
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

/* When it was taken, on CLOCK_MONOTONIC. */
static inline gint64 pmon_snapshot_time_ns(const PmonSnapshot *snapshot)
{
    return snapshot->time_ns;
}

/* Without the time that the machine was suspended. Negative if @to is the earlier. */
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
