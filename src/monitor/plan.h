/* A request made real: which counters each cell needs, and the open sources that hold them. */
#pragma once

#include "catalog/catalog.h"
#include "model/frame.h"
#include "model/request.h"
#include "source/source.h"

/* An open source. */
typedef struct {
    PmonSource *source;
    int cpu;              /* the logical CPU whose own counts it holds, else -1 */
    gboolean is_unpinned; /* the kernel may give its counters to others for a while */
    gboolean has_coarse;  /* some of its slots want a trailing window */
    GPtrArray *counters;  /* borrowed PmonCounters */
    gpointer reader;      /* for the monitor that reads it */
    gsize snapshot_offset;
} PmonStream;

/* One slot of one source. Columns that need the same one share it. */
typedef struct {
    const PmonEvent *event;
    PmonCode code;
    int cpu;            /* where it is opened; -1 for a program or the system */
    char *group_key;    /* counters with equal keys may share a stream */
    PmonStream *stream; /* NULL while it does not count; the verdict then says why */
    guint slot;
    PmonVerdict verdict;
    gboolean is_narrowed; /* to user mode, for want of permission */
} PmonCounter;

typedef struct {
    PmonCounter *counter;
    guint event; /* which of the measure's events it adds to */
    double weight;
} PmonInput;

/* How one cell is made. */
typedef struct {
    const PmonMeasure *measure;
    GArray *inputs;
    PmonVerdict verdict; /* anything but OK, or one with a reason, means no value */
    gboolean is_settled; /* asking the kernel again would change nothing */
} PmonBinding;

typedef struct {
    const PmonMachine *machine;
    PmonTarget target;
    gboolean share;
    guint n_rows, n_columns;
    PmonColumn *columns;
    GPtrArray *row_cpus;   /* a PmonCpus for each row */
    PmonBinding *bindings; /* row by row */
    GPtrArray *measures;   /* column by column, one for each core type; NULL if not watched */
    GHashTable *counters;
    GPtrArray *streams;
} PmonPlan;

/* Resolves the request's specs. Opens nothing. */
PmonPlan *pmon_plan_new(PmonCatalog *catalog, const PmonRequest *request);
void pmon_plan_free(PmonPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonPlan, pmon_plan_free)

/* Gives counters to the columns that lack them, first column first, until @max_columns count. New
 * streams go to the end of plan->streams; those that run are not touched. */
void pmon_plan_allocate(PmonPlan *plan, guint max_columns);
/* The same for every column, but a probe that evicts nobody goes first. */
void pmon_plan_retry(PmonPlan *plan);
/* Closes a stream whose reading had @state. */
void pmon_plan_drop(PmonPlan *plan, PmonStream *stream, PmonReadingState state);

/* Gives columns the unit and description that their program has published since. Returns whether
 * any changed; the strings that those had are then gone. */
gboolean pmon_plan_learn_columns(PmonPlan *plan);

/* OK if the column counts in any row; else why not. */
PmonVerdict pmon_plan_verdict(const PmonPlan *plan, guint column);
/* The column's measure on the first watched core type that has one. */
const PmonMeasure *pmon_plan_measure(const PmonPlan *plan, guint column);

static inline PmonBinding *pmon_plan_binding(const PmonPlan *plan, guint row, guint column)
{
    return &plan->bindings[row * plan->n_columns + column];
}

static inline PmonInput *pmon_binding_input(const PmonBinding *binding, guint index)
{
    return &g_array_index(binding->inputs, PmonInput, index);
}
