/* A request made real: which counters each cell needs, and the open sources that hold them.
 * Private to this folder: others see a schema. */
#pragma once

#include "catalog/catalog.h"
#include "host/exec_watch.h"
#include "model/frame.h"
#include "model/request.h"
#include "source/source.h"

/* Rows that are shorter than this many of a counter's ticks share a block of time. */
#define PMON_TICKS_IN_BLOCK 10
/* With fewer, a whole run has no figure. */
#define PMON_TICKS_IN_RUN 5
#define PMON_SHORTEST_SUSPEND_NS (50 * PMON_NS_PER_MS)

/* An open source. */
typedef struct {
    PmonSource *source;
    struct PmonPerfGroup *group; /* the same object, or NULL for a polled source */
    PmonAttachPoint at;  /* the system for a polled source, whose slots may be of many CPUs */
    gboolean may_pause;  /* it takes turns, or follows a program to where it has no counters */
    GPtrArray *counters; /* of PmonCounter, borrowed */
    gpointer reader;     /* for the monitor that reads it */
    gsize snapshot_offset;
} PmonStream;

/* One slot of one source. Columns that need the same one share it. */
typedef struct {
    const PmonEvent *event;
    PmonCode code;
    PmonAttachPoint at;
    char *group_key;    /* counters with equal keys may share a stream */
    gboolean is_pinned; /* it outranks those that take turns, and stops for good if outranked */
    PmonStream *stream; /* NULL while it does not count; the verdict then says why */
    guint slot;
    PmonVerdict verdict;
    gboolean is_narrowed; /* to user mode, for want of permission */
} PmonCounter;

typedef struct {
    PmonCounter *counter;
    guint event; /* which of the measure's events it adds to */
    double weight;
    gboolean is_common; /* every part has this input, and it counts once */
} PmonInput;

/* What one type of core gives to a cell. */
typedef struct {
    const PmonCoreType *type;
    const PmonMeasure *measure;
    PmonPooling pooling;
    GArray *inputs;
    PmonVerdict verdict;  /* one with a reason means that it does not count */
    gboolean is_settled;  /* asking the kernel again would change nothing */
    gboolean is_left_out; /* the column says that it does not cover this type */
    /* For a program on a hybrid: a counter that runs whenever the program is on this type, where
     * the part's own do not; and the verdict for a time that it spent only here. */
    PmonCounter *witness;
    PmonVerdict absence;
} PmonPart;

/* How one cell is made. */
typedef struct {
    PmonPart *parts; /* one, unless it covers several types of core */
    guint n_parts;
    gboolean parts_differ; /* in their formulas, so results are pooled, and not events */
    PmonVerdict verdict;   /* anything but OK, or one with a reason, means no value */
} PmonBinding;

typedef struct PmonPlan {
    const PmonMachine *machine;
    PmonTarget target;
    PmonSplit split;
    gboolean was_asked_to_share, share, lends_counters;
    guint interval_ms; /* 0 for snapshots */
    /* For asking what fits. Set them before allocating. */
    gboolean wants_every_type; /* a program's column counts on all core types or on none */
    gboolean evicts_nobody;    /* no group is pinned */
    guint n_entities, n_columns;
    PmonColumn *columns;
    GArray *points;         /* of PmonAttachPoint: the target's */
    GPtrArray *entity_cpus; /* a PmonCpus for each entity: all on which it can run */
    PmonBinding *bindings;  /* entity by entity */
    GPtrArray *measures;    /* column by column, one for each core type; NULL if not watched */
    GPtrArray *witnesses;   /* a measure for each core type, for a program on a hybrid */
    GHashTable *counters;
    GPtrArray *streams;
    PmonExecWatch *exec_watch; /* NULL unless it was asked for, and a process is counted */
    guint n_turns;             /* with sharing, how many sets of groups take turns */
} PmonPlan;

/* Gives columns the unit and description that their program has published since. Returns whether
 * any changed; the strings that those had are then gone. */
gboolean pmon_plan_learn_columns(PmonPlan *plan);

/* From now on, notices where the kernel takes the counters from a process. @target is the
 * request's. */
void pmon_plan_watch_execs(PmonPlan *plan, const PmonTarget *target);
/* @cell, or none if such a process belongs in it. Times are on CLOCK_MONOTONIC. */
PmonCell pmon_plan_unless_escaped(const PmonPlan *plan, const PmonBinding *binding, PmonCell cell,
                                  gint64 from_ns, gint64 to_ns);

/* OK if the column counts for any entity; else why not. */
PmonVerdict pmon_plan_verdict(const PmonPlan *plan, guint column);
/* Why a column with core_types is not counted on the others. */
PmonVerdict pmon_plan_left_out(const PmonPlan *plan, guint column);
/* The column's measure on the first watched core type that has one. */
const PmonMeasure *pmon_plan_measure(const PmonPlan *plan, guint column);

static inline PmonBinding *pmon_plan_binding(const PmonPlan *plan, guint entity, guint column)
{
    return &plan->bindings[entity * plan->n_columns + column];
}

static inline PmonAttachPoint pmon_plan_point(const PmonPlan *plan, guint index)
{
    return g_array_index(plan->points, PmonAttachPoint, index);
}

static inline PmonInput *pmon_part_input(const PmonPart *part, guint index)
{
    return &g_array_index(part->inputs, PmonInput, index);
}

static inline gboolean pmon_plan_follows_program(const PmonPlan *plan)
{
    return plan->target.kind != PMON_TARGET_CPUS;
}

/* Whether a program is on one of the binding's parts at a time. */
static inline gboolean pmon_parts_alternate(const PmonPlan *plan, const PmonBinding *binding)
{
    return binding->n_parts > 1 && pmon_plan_follows_program(plan);
}

static inline gboolean pmon_counter_is_scarce(const PmonCounter *counter)
{
    return counter->code.pmu_class != PMON_PMU_SOFTWARE;
}
