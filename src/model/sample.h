/* Samples as plain values. Nothing here points at anything live, so it can be saved and sent.
 *
 * A batch defines every process and location that its samples refer to, so a sink may join at any
 * batch and forget what it no longer needs. An ID keeps its meaning while sampling goes on; a later
 * definition only gives it a better name. All text is valid UTF-8 without control characters. */
#pragma once

#include <sys/types.h>

#include "model/reason.h"

#define PMON_UNKNOWN_NAME "[unknown]"
#define PMON_NO_LOCATION 0

/* One program that one process ran, under one name. */
typedef struct {
    guint32 id;
    guint32 run; /* new after a fork or an exec, the same after a change of name */
    pid_t pid;
    const char *name;
} PmonSampledProcess;

/* One instruction. */
typedef struct {
    guint32 id;
    guint64 offset;       /* in the module; 0 in the kernel, whose addresses are secret */
    const char *module;   /* a file's base name, "[kernel]", "[vdso]" or "[jit]" */
    const char *function; /* NULL where it is not known, or not yet */
} PmonLocation;

/* One or more samples of one process at one location. */
typedef struct {
    gint64 time_ns; /* on the frames' clock, as all times here */
    guint32 process, location;
    double weight; /* nanoseconds, or events */
    guint64 count : 63;
    guint64 by_cpu_time : 1;
} PmonSample;

/* A period of which samples are missing. */
typedef struct {
    gint64 from_ns, to_ns;
    guint64 count; /* 0 when it is not known */
    const PmonReason *reason;
} PmonSampleLoss;

/* A period that was sampled in one way. It replaces an earlier one with the same start. */
typedef struct {
    gint64 from_ns, to_ns;
    gboolean by_cpu_time, user_only;
} PmonSampledSpan;

/* What is really sampled, or was before the pause. All zero where nobody asked for samples. */
typedef struct {
    PmonVerdict verdict; /* why nothing can be sampled; the rest is then zero */
    gint64 started_ns;   /* batches that differ in this have nothing to do with each other */
    const char *event;   /* the one asked for, interned; NULL for CPU time */
    guint hertz;         /* samples a second on a busy CPU; 0 where the workload decides */
    gboolean paused;
    gboolean by_cpu_time;
    gboolean user_only;         /* narrowed to user mode, since the kernel allows no more */
    const PmonReason *fallback; /* why CPU time stands in for the event, or NULL */
    const PmonReason *slowed;   /* why the rate is lower than usual, or NULL */
} PmonSampling;

/* Counted by references, and never changed once a sink has it. */
typedef struct PmonSampleBatch PmonSampleBatch;
struct PmonSampleBatch {
    PmonSampling sampling;
    gint64 from_ns;    /* where the batch before it left off */
    GArray *spans;     /* of PmonSampledSpan, oldest first */
    GArray *losses;    /* of PmonSampleLoss */
    GArray *processes; /* of PmonSampledProcess */
    GArray *locations; /* of PmonLocation; of two with one ID, the later counts */
    GArray *samples;   /* of PmonSample */
    GStringChunk *text;
};

/* Empty, for its maker to fill in. */
PmonSampleBatch *pmon_sample_batch_new(void);
PmonSampleBatch *pmon_sample_batch_ref(const PmonSampleBatch *batch);
void pmon_sample_batch_unref(PmonSampleBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleBatch, pmon_sample_batch_unref)

/* These copy the text. */
void pmon_sample_batch_define_process(PmonSampleBatch *batch, PmonSampledProcess process);
void pmon_sample_batch_define_location(PmonSampleBatch *batch, PmonLocation location);
/* A burst at one place takes one entry each millisecond. */
void pmon_sample_batch_add(PmonSampleBatch *batch, const PmonSample *sample);

/* Whether both can be added up. */
static inline gboolean pmon_sample_same_place(const PmonSample *left, const PmonSample *right)
{
    return left->location == right->location && left->process == right->process &&
           left->by_cpu_time == right->by_cpu_time;
}

static inline void pmon_sample_merge(PmonSample *total, const PmonSample *sample)
{
    total->weight += sample->weight;
    total->count += sample->count;
}
