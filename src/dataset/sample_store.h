/* Samples and waits with their stacks and names, in bounded memory. Not thread-safe. */
#pragma once

#include "dataset/sample_log.h"

typedef struct {
    /* Beyond this, the oldest lose their times and are folded into totals by thread and stack.
     * Those count only for a period that holds them all. Waits get a quarter as much again. */
    guint samples;
    guint folded;     /* totals of samples, and as many of waits */
    gsize name_bytes; /* for stacks and names; beyond it, the oldest samples are dropped */
} PmonSampleLimits;

typedef struct PmonSampleStore PmonSampleStore;

/* For what was sampled from @from_ns on. */
PmonSampleStore *pmon_sample_store_new(gint64 from_ns);
void pmon_sample_store_free(PmonSampleStore *store);

/* Leaves out a sample that refers to what is not defined, or that no sampler could have given. */
void pmon_sample_store_add(PmonSampleStore *store, const PmonSampleBatch *batch,
                           PmonSampleLimits limits);
void pmon_sample_store_forget_before(PmonSampleStore *store, gint64 time_ns);

/* With their names. */
const PmonSampleStacks *pmon_sample_store_stacks(const PmonSampleStore *store);
/* As pmon_sample_log_scan(). The pieces of a wait come as one. */
PmonSampleRange pmon_sample_store_scan(const PmonSampleStore *store, const PmonSampleScan *scan,
                                       PmonStoredSampleFunc func, gpointer data);
