/* Samples and their names, in bounded memory. Not thread-safe. */
#pragma once

#include "model/sample.h"

typedef struct {
    /* Beyond this, the oldest lose their times and are folded into totals by place. Those count
     * only for a period that holds them all. */
    guint samples;
    guint folded;
    gsize name_bytes; /* beyond this, the oldest samples are dropped */
} PmonSampleLimits;

/* All of a period's samples at one place. What it points at lasts for the call that is given it. */
typedef struct {
    const PmonSampledThread *process;
    const PmonLocation *location; /* NULL where only the process is known */
    gint64 time_ns;               /* of the first */
    double weight;
    guint64 count;
} PmonSampleTotal;

typedef void (*PmonSampleTotalFunc)(const PmonSampleTotal *total, gpointer data);

typedef struct PmonSampleStore PmonSampleStore;

PmonSampleStore *pmon_sample_store_new(PmonSampleLimits limits);
void pmon_sample_store_free(PmonSampleStore *store);

/* Leaves out a sample that refers to what is not defined. */
void pmon_sample_store_add(PmonSampleStore *store, const PmonSampleBatch *batch);
/* FALSE if some of the period's samples are gone, or too old to tell apart. */
gboolean pmon_sample_store_add_up(const PmonSampleStore *store, gint64 from_ns, gint64 to_ns,
                                  gboolean by_cpu_time, PmonSampleTotalFunc func, gpointer data);
