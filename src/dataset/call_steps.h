/* What a call graph is made of: a tree with a step for each frame of a period's stacks. Steps
 * differ by address, so making them takes no search; they are joined by function only where one
 * looks. */
#pragma once

#include "dataset/call_graph.h"
#include "dataset/sample_log.h"

/* The step above all programs. It has the only site without a function. */
#define PMON_ROOT_STEP 0

/* A function, on one of its lines or on none that is known. */
typedef struct {
    const char *file; /* NULL for none */
    guint32 line, function;
} PmonSite;

/* Each comes after its parent. */
typedef struct {
    guint32 site, parent;
    guint32 first_child, next_sibling; /* PMON_ROOT_STEP for none */
    PmonAmount total;
} PmonStep;

/* A step at which stacks end. */
typedef struct {
    guint32 step;
    PmonAmount amount;
} PmonLeaf;

typedef struct {
    PmonStep *steps;
    guint32 n_steps;
    GArray *leaves, *sites;
    GPtrArray *functions; /* of PmonFunction, whose amounts are still zero */
    GStringChunk *text;
} PmonCallSteps;

void pmon_call_steps_clear(PmonCallSteps *steps);

static inline const PmonSite *pmon_step_site(const PmonCallSteps *steps, guint32 step)
{
    return &g_array_index(steps->sites, PmonSite, steps->steps[step].site);
}

/* Not for the root. */
static inline PmonFunction *pmon_step_function(const PmonCallSteps *steps, guint32 step)
{
    return steps->functions->pdata[pmon_step_site(steps, step)->function];
}

/* The step itself; or for "[blocked]" and "[preempted]", the code that waited. */
static inline guint32 pmon_step_code(const PmonCallSteps *steps, guint32 step)
{
    return pmon_function_is_code(pmon_step_function(steps, step)) ? step
                                                                  : steps->steps[step].parent;
}

/* The symbol that a leaf's samples fell in; or their program, where nothing else is known. */
const PmonFunction *pmon_step_symbol(const PmonCallSteps *steps, guint32 step);

typedef struct PmonStepMaker PmonStepMaker;

/* Fills in @steps. @stacks must stand still until it has finished. */
PmonStepMaker *pmon_step_maker_new(PmonCallSteps *steps, const PmonSampleStacks *stacks);
/* The step under which a stack of @thread's begins. It must then get one. */
guint32 pmon_step_maker_top(PmonStepMaker *maker, const PmonSampledThread *thread, gboolean is_cut);
/* Gives the step at which @sample's stack ends. */
guint32 pmon_step_maker_add(PmonStepMaker *maker, guint32 top, const PmonStoredSample *sample);
/* Adds up the steps, and frees @maker. */
void pmon_step_maker_finish(PmonStepMaker *maker);
