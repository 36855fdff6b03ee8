/* The threads of a program as they come and go, each with counters of its own. */
#pragma once

#include "monitor/meter.h"

/* Of those that run; and of those that have ended, whose bands the history keeps. */
#define PMON_MAX_COUNTED_THREADS 2048
#define PMON_MAX_ENDED_THREADS 256

typedef struct {
    PmonEntity entity;
    PmonTask task;    /* its pid is 0 once it has ended */
    PmonMeter *meter; /* NULL unless it is counted */
    PmonSnapshot *from, *to;
    PmonVerdict lack; /* why it is not */
    guint n_calls;    /* that it has been there for */
    gboolean is_leaving;
    gint64 ended_ns;
} PmonRolledThread;

typedef struct {
    GPtrArray *threads; /* of PmonRolledThread, in the order in which they were found */
    gboolean has_changed, is_overfull;

    PmonCatalog *catalog;
    const PmonRequest *request;
    GHashTable *by_tid;
    GArray *processes;
    gint64 next_search_ns;
} PmonThreadRoll;

/* Borrows @catalog and @request. The threads of @earlier, which may be NULL, keep their places. */
PmonThreadRoll *pmon_thread_roll_new(PmonCatalog *catalog, const PmonRequest *request,
                                     const PmonSchema *earlier);
void pmon_thread_roll_free(PmonThreadRoll *roll);

/* Opens counters on new threads, unless the request is paused, and marks those that are gone. */
void pmon_thread_roll_call(PmonThreadRoll *roll);
/* After their last reading: closes those. */
void pmon_thread_roll_drop_leavers(PmonThreadRoll *roll);
void pmon_rolled_thread_close(PmonRolledThread *thread, PmonVerdict lack);
