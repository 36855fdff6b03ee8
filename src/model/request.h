/* What to count, on what, and how often. */
#pragma once

#include <sys/types.h>

#include "model/cpus.h"

#define PMON_MIN_INTERVAL_MS 1
#define PMON_MAX_INTERVAL_MS 60000
#define PMON_DEFAULT_INTERVAL_MS 100
#define PMON_MAX_COLUMNS 256
#define PMON_GRAPHS 4

#define PMON_NS_PER_MS G_GINT64_CONSTANT(1000000)
#define PMON_NS_PER_S G_GINT64_CONSTANT(1000000000)

typedef enum {
    PMON_TARGET_CPUS,
    PMON_TARGET_THREAD,  /* the calling thread alone */
    PMON_TARGET_PROCESS, /* every thread of pid, and its later threads and children */
    PMON_TARGET_COMMAND, /* as PROCESS, from pid's next exec on */
} PmonTargetKind;

typedef struct {
    PmonTargetKind kind;
    PmonCpus *cpus; /* for PMON_TARGET_CPUS; borrowed */
    pid_t pid;
    /* Counters that are opened anew must find the children that the old ones had inherited: those
     * that began at this pmon_process_clock() or later. 0 for none. */
    guint64 children_since;
} PmonTarget;

/* How a target's CPUs are shared out among a frame's entities. */
typedef enum { PMON_SPLIT_NONE, PMON_SPLIT_PER_CPU, PMON_SPLIT_PER_CORE } PmonSplit;

typedef struct {
    const char *const *specs; /* in order of priority; NULL ends the list */
    PmonTarget target;
    PmonSplit split;
    gboolean share; /* let the kernel multiplex counters, and scale */
    guint interval_ms;
    guint latency_ms;     /* how late a frame may arrive; more of it means fewer wake-ups */
    guint os_interval_ms; /* OS counters are read no more often, and rows in between share a rate */
    gboolean is_paused;   /* a feed describes what it would count, and opens nothing */
    const char *command;  /* the name of the target's program, for the schema; or NULL */
} PmonRequest;

/* One that owns all that it points at. */
PmonRequest *pmon_request_copy(const PmonRequest *request);
void pmon_request_free(PmonRequest *request);

/* Each includes those before it, and is given as far as it is allowed. */
typedef enum { PMON_SAMPLE_FLAT, PMON_SAMPLE_STACKS, PMON_SAMPLE_WAITS } PmonSampleDetail;

/* What to sample, beside what is counted. Another spec or detail starts the samples afresh. */
typedef struct {
    gboolean is_on;    /* if not, the samples so far no longer count */
    const char *spec;  /* the event that explains it is sampled; NULL for CPU time */
    PmonTarget target; /* the one that is counted, as it is by now */
    PmonSampleDetail detail;
    /* They go into a file: names come each second unasked, and before sampling starts afresh. */
    gboolean is_recorded;
    /* With that: only the last moments are kept, so what is known of older addresses can go. */
    gboolean is_kept_briefly;
} PmonSampleRequest;
