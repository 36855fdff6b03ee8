/* Which samples to look at. */
#pragma once

#include "model/sample.h"

/* As a period's ends: from when sampling began, and to the last moment that was sampled. */
#define PMON_SAMPLES_START 0
#define PMON_SAMPLES_END G_MAXINT64

/* Stands for one thread in every ranking of the same samples, whatever its name. */
typedef guint64 PmonThreadKey;

static inline PmonThreadKey pmon_thread_key(const PmonSampledThread *thread)
{
    return (guint64)thread->run << 32 | (guint32)thread->tid;
}

typedef struct {
    gint64 from_ns, to_ns; /* on the frames' clock; @to_ns is not in the period */
    gboolean waits;        /* time off the CPU, and not what ran */
    /* The filter: only this program, unless NULL; and only these threads, unless there are none. */
    const char *program;
    const PmonThreadKey *threads;
    guint n_threads;
    gboolean lists_functions; /* of each program, process, thread and module, which takes longer */
} PmonSampleQuery;

/* One that owns all that it points at. */
PmonSampleQuery *pmon_sample_query_copy(const PmonSampleQuery *query);
void pmon_sample_query_free(PmonSampleQuery *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleQuery, pmon_sample_query_free)

/* Whether @thread passes the filter. */
gboolean pmon_sample_query_admits(const PmonSampleQuery *query, const PmonSampledThread *thread);
