/* What a call graph is made of: a tree with a step for each frame of a period's stacks. Steps
 * differ by address, so making them takes no search; they are joined by function only where one
 * looks. */
#pragma once

#include "dataset/call_sites.h"
#include "dataset/stack_sums.h"

/* The step above all programs. It has the only site without a function. */
#define PMON_ROOT_STEP 0

/* Each is followed at once by all that are under it, so walks go straight through memory. */
typedef struct {
    guint32 site, parent;
    guint32 end;        /* the first step that is not under it */
    guint32 first_leaf; /* that is at it, under it or after it */
} PmonStep;

typedef struct {
    PmonCallSites code;
    PmonStep *steps; /* with one more, of which only first_leaf is set */
    guint32 n_steps;
    /* The steps at which stacks end, in their order; and the sum of all before each, and one more.
     */
    guint32 *leaves;
    PmonAmount *before_leaf;
    guint32 n_leaves;
} PmonCallSteps;

void pmon_call_steps_clear(PmonCallSteps *steps);

static inline PmonAmount pmon_leaves_amount(const PmonCallSteps *steps, guint32 first, guint32 end)
{
    return (PmonAmount){
        .weight = steps->before_leaf[end].weight - steps->before_leaf[first].weight,
        .samples = steps->before_leaf[end].samples - steps->before_leaf[first].samples,
    };
}

static inline PmonAmount pmon_leaf_amount(const PmonCallSteps *steps, guint32 leaf)
{
    return pmon_leaves_amount(steps, leaf, leaf + 1);
}

/* With all that is under it. */
static inline PmonAmount pmon_step_total(const PmonCallSteps *steps, guint32 step)
{
    return pmon_leaves_amount(steps, steps->steps[step].first_leaf,
                              steps->steps[steps->steps[step].end].first_leaf);
}

static inline const PmonSite *pmon_step_site(const PmonCallSteps *steps, guint32 step)
{
    return pmon_site_at(&steps->code, steps->steps[step].site);
}

/* Not for the root. */
static inline PmonFunction *pmon_step_function(const PmonCallSteps *steps, guint32 step)
{
    return pmon_site_function(&steps->code, steps->steps[step].site);
}

/* A step while the tree grows. Each comes after its parent. */
typedef struct {
    guint32 site, parent;
} PmonNewStep;

/* Fills in all of @steps but its code. Each of @sums, which are PmonStackSum, ends at a new step of
 * its own. */
void pmon_call_steps_arrange(PmonCallSteps *steps, const PmonNewStep *new_steps, guint32 n_steps,
                             const GArray *sums, const guint32 *step_of_sum);
