/* What to count, on what, and how often. */
#pragma once

#include <sys/types.h>

#include "model/cpus.h"

#define PMON_MIN_INTERVAL_MS 1
#define PMON_MAX_INTERVAL_MS 60000
#define PMON_DEFAULT_INTERVAL_MS 100
#define PMON_MAX_COLUMNS 256
#define PMON_MAX_TASKS 4096 /* in a list of processes or threads */
#define PMON_USER_TIME "user_time"
#define PMON_SYSTEM_TIME "system_time"
#define PMON_GRAPHS 4

#define PMON_NS_PER_US G_GINT64_CONSTANT(1000)
#define PMON_NS_PER_MS G_GINT64_CONSTANT(1000000)
#define PMON_NS_PER_S G_GINT64_CONSTANT(1000000000)

typedef enum {
    PMON_TARGET_CPUS,
    PMON_TARGET_THREAD,  /* the calling thread alone */
    PMON_TARGET_PROCESS, /* every thread of pid, and its later threads and children */
    PMON_TARGET_COMMAND, /* as PROCESS, from pid's next exec on */
} PmonTargetKind;

typedef struct {
    pid_t pid;
    pid_t tid; /* 0 for the whole process */
} PmonTask;

typedef struct {
    PmonTargetKind kind;
    PmonCpus *cpus; /* for PMON_TARGET_CPUS; borrowed */
    pid_t pid;
    /* Counters that are opened anew must find the children that the old ones had inherited: those
     * that began at this pmon_process_clock() or later. 0 for none. */
    guint64 children_since;
    /* For PMON_TARGET_PROCESS: NULL for pid alone; or a PmonTask for each process, or else for each
     * thread, with pid's first. Borrowed. */
    GArray *tasks;
    /* For PMON_TARGET_CPUS: only what runs in this cgroup or below it, "/system.slice/a.service";
     * or NULL. Interned. */
    const char *cgroup;
} PmonTarget;

/* Takes references to what @target borrows. pmon_target_clear() gives them back. */
PmonTarget pmon_target_copy(const PmonTarget *target);
void pmon_target_clear(PmonTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonTarget, pmon_target_clear)

/* Whether it is single threads, without what they start. */
static inline gboolean pmon_target_is_threads(const PmonTarget *target)
{
    return target->tasks && g_array_index(target->tasks, PmonTask, 0).tid;
}

/* How a target's CPUs, or a program's threads, are shared out among a frame's entities. */
typedef enum {
    PMON_SPLIT_NONE,
    PMON_SPLIT_PER_CPU,
    PMON_SPLIT_PER_CORE,
    PMON_SPLIT_PER_THREAD,
} PmonSplit;

typedef struct {
    const char *const *specs; /* in order of priority; NULL ends the list */
    PmonTarget target;
    PmonSplit split;
    gboolean share;          /* let the kernel multiplex counters, and scale */
    gboolean lends_counters; /* columns that need a core's counters do without them */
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
