/* Samples as plain values. Nothing here points at anything live, so it can be saved and sent.
 *
 * A batch defines every thread and location that its samples refer to, so a sink may join at any
 * batch and forget what it no longer needs. An ID keeps its meaning while sampling goes on; a later
 * definition only gives it better names. All text is valid UTF-8 without control characters. */
#pragma once

#include <sys/types.h>

#include "model/reason.h"

#define PMON_UNKNOWN_NAME "[unknown]"
#define PMON_KERNEL_MODULE "[kernel]"
#define PMON_NO_LOCATION 0
#define PMON_NO_CALL 0
/* Locations in one stack, and lines at one location. */
#define PMON_MAX_STACK_DEPTH 1024
#define PMON_MAX_LINES 64

/* One thread of one program that one process ran, under one name. */
typedef struct {
    guint32 id;
    guint32 run; /* of the process: new after a fork or an exec, the same after a change of name */
    pid_t pid, tid;
    const char *program; /* the process's name */
    const char *name;
    const PmonReason *advice; /* how to get better names or stacks; or NULL */
} PmonSampledThread;

typedef struct {
    const char *function; /* NULL for the last line of a location, which is in its function */
    const char *file;     /* as the compiler saw it, or NULL */
    guint32 number;       /* 0 where it is not known */
} PmonSourceLine;

/* One instruction. That of a caller is within the call, and not the one after it. */
typedef struct {
    guint32 id;
    guint64 offset;       /* in the module; 0 in the kernel, whose addresses are secret */
    const char *module;   /* a file's base name, "[kernel]", "[vdso]" or "[jit]" */
    const char *function; /* NULL where it is not known, or not yet */
    /* None without debug information. First its own, then that of each call that was inlined. */
    const PmonSourceLine *lines;
    guint n_lines;
} PmonLocation;

/* A link in a stack. Calls are numbered within their batch from 1 on, each after its caller. */
typedef struct {
    guint32 caller; /* PMON_NO_CALL for the outermost that is known */
    guint32 location;
} PmonCall;

/* Why a stack lacks its outer end. Files have these numbers, so new ones come last. */
typedef enum {
    PMON_STACK_WHOLE,
    PMON_STACK_NOT_TAKEN,      /* none was asked for or allowed, so it does not count as cut */
    PMON_CUT_NO_FRAME_POINTER, /* only frame pointers were allowed, and the code keeps none */
    PMON_CUT_TOO_DEEP,
    PMON_CUT_NO_UNWIND_TABLE,
    PMON_CUT_GENERATED_CODE,
    PMON_CUT_FOREIGN, /* another user's process */
    PMON_CUT_WAIT_UNSEEN,
    PMON_N_STACK_ENDS,
} PmonStackEnd;

static inline gboolean pmon_stack_is_cut(PmonStackEnd end)
{
    return end > PMON_STACK_NOT_TAKEN;
}

/* For a stack that is cut: a word for programs, and a sentence for the user. */
const char *pmon_cut_name(PmonStackEnd end);
const char *pmon_cut_text(PmonStackEnd end);

/* Files have these numbers too. */
typedef enum { PMON_RUNNING, PMON_BLOCKED, PMON_PREEMPTED } PmonThreadState;

/* One or more samples of one thread with one stack.
 *
 * A wait is the time from time_ns - weight to time_ns, and counts for a period as far as it lies in
 * it. A long one comes in pieces, of which only the first has a count. One of a few milliseconds
 * may stand for several shorter ones. Samples come in about the order of time_ns. */
typedef struct {
    gint64 time_ns; /* on the frames' clock, as all times here */
    guint32 thread, location;
    guint32 callers; /* the call that led to the location's function, or PMON_NO_CALL */
    double weight;   /* nanoseconds, or events */
    guint64 count : 56;
    guint64 by_cpu_time : 1; /* never for a wait */
    guint64 state : 2;       /* PmonThreadState */
    guint64 stack_end : 5;   /* PmonStackEnd */
} PmonSample;

/* A period of which samples are missing. */
typedef struct {
    gint64 from_ns, to_ns;
    guint64 count; /* 0 when it is not known */
    const PmonReason *reason;
    gboolean spares_waits, spares_running;
} PmonSampleLoss;

/* A period that was sampled in one way. It replaces an earlier one with the same start. */
typedef struct {
    gint64 from_ns, to_ns;
    gboolean by_cpu_time, user_only;
} PmonSampledSpan;

/* Files have these numbers too. */
typedef enum { PMON_STACKS_NONE, PMON_STACKS_BY_FRAME_POINTER, PMON_STACKS_UNWOUND } PmonStackKind;

/* What is really sampled, or was before the pause. All zero where nobody asked for samples. */
typedef struct {
    PmonVerdict verdict; /* why nothing can be sampled; the rest is then zero */
    gint64 started_ns;   /* batches that differ in this have nothing to do with each other */
    const char *event;   /* the one asked for, interned; NULL for CPU time */
    guint hertz;         /* samples a second on a busy CPU; 0 where the workload decides */
    gboolean paused;
    gboolean by_cpu_time;
    gboolean user_only;          /* narrowed to user mode, since the kernel allows no more */
    const PmonReason *fallback;  /* why CPU time stands in for the event, or NULL */
    const PmonReason *slowed;    /* why the rate is lower than usual, or NULL */
    const PmonReason *imprecise; /* that precise samples were asked for in vain, or NULL */
    PmonStackKind stacks;
    gboolean has_waits;
    /* Why what was asked for is missing. With the last, only long waits may have a stack. */
    PmonVerdict no_stacks, no_waits, no_wait_stacks;
} PmonSampling;

/* Counted by references, and never changed once a sink has it. */
typedef struct PmonSampleBatch PmonSampleBatch;
struct PmonSampleBatch {
    PmonSampling sampling;
    gint64 from_ns;    /* where the batch before it left off */
    GArray *spans;     /* of PmonSampledSpan, oldest first */
    GArray *losses;    /* of PmonSampleLoss */
    GArray *threads;   /* of PmonSampledThread; of two with one ID, the later counts */
    GArray *locations; /* of PmonLocation; likewise */
    GArray *calls;     /* of PmonCall */
    GArray *samples;   /* of PmonSample */
    /* The batch's own. */
    GStringChunk *text;
    GPtrArray *lines;
    struct {
        guint32 *numbers;
        guint size;
    } call_index;
};

/* Empty, for its maker to fill in. */
PmonSampleBatch *pmon_sample_batch_new(void);
PmonSampleBatch *pmon_sample_batch_ref(const PmonSampleBatch *batch);
void pmon_sample_batch_unref(PmonSampleBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleBatch, pmon_sample_batch_unref)

/* These copy what they point at. */
void pmon_sample_batch_define_thread(PmonSampleBatch *batch, PmonSampledThread thread);
void pmon_sample_batch_define_location(PmonSampleBatch *batch, PmonLocation location);
/* The number of @call, which is added if it is new. A maker that knows its calls to differ may
 * append them all to the array instead. */
guint32 pmon_sample_batch_define_call(PmonSampleBatch *batch, PmonCall call);
/* A burst with one stack takes one entry each millisecond. */
void pmon_sample_batch_add(PmonSampleBatch *batch, const PmonSample *sample);

static inline const PmonCall *pmon_sample_batch_call(const PmonSampleBatch *batch, guint32 number)
{
    return &g_array_index(batch->calls, PmonCall, number - 1);
}

static inline void pmon_sample_merge(PmonSample *total, const PmonSample *sample)
{
    total->weight += sample->weight;
    total->count += sample->count;
}
