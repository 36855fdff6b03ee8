#include "dataset/call_steps.h"

#include "dataset/numbering.h"

#define LOOK_AHEAD 48

void pmon_call_steps_clear(PmonCallSteps *steps)
{
    pmon_call_sites_clear(&steps->code);
    g_free(steps->steps);
    g_free(steps->leaves);
    g_free(steps->before_leaf);
}

typedef struct {
    guint32 place; /* among the steps */
    guint32 room;  /* first how many are under it; once it is placed, where its next child goes */
} Placing;

static Placing *place_steps(const PmonNewStep *new_steps, guint32 n_steps, PmonStep *steps)
{
    Placing *placings = pmon_new_table(n_steps, sizeof(Placing));
    for (guint32 i = n_steps - 1; i > PMON_ROOT_STEP; i--)
        placings[new_steps[i].parent].room += 1 + placings[i].room;
    placings[PMON_ROOT_STEP].room = PMON_ROOT_STEP + 1;
    steps[PMON_ROOT_STEP] = (PmonStep){.end = n_steps};
    for (guint32 i = PMON_ROOT_STEP + 1; i < n_steps; i++) {
        __builtin_prefetch(&placings[new_steps[MIN(i + LOOK_AHEAD, n_steps - 1)].parent]);
        Placing *parent = &placings[new_steps[i].parent];
        guint32 place = parent->room;
        parent->room += 1 + placings[i].room;
        placings[i] = (Placing){.place = place, .room = place + 1};
        steps[place] =
            (PmonStep){.site = new_steps[i].site, .parent = parent->place, .end = parent->room};
    }
    steps[n_steps] = (PmonStep){0};
    return placings;
}

void pmon_call_steps_arrange(PmonCallSteps *steps, const PmonNewStep *new_steps, guint32 n_steps,
                             const GArray *sums, const guint32 *step_of_sum)
{
    steps->n_steps = n_steps;
    steps->steps = g_new(PmonStep, n_steps + 1);
    steps->leaves = g_new(guint32, sums->len);
    steps->before_leaf = g_new(PmonAmount, sums->len + 1);
    steps->before_leaf[0] = (PmonAmount){0};
    g_autofree Placing *placings = place_steps(new_steps, n_steps, steps->steps);

    /* For the moment, a leaf's step has the index of its sum plus one. */
    for (guint32 i = 0; i < sums->len; i++)
        steps->steps[placings[step_of_sum[i]].place].first_leaf = i + 1;
    g_autofree guint32 *index_of = g_new0(guint32, sums->len + 1);
    steps->n_leaves = 0;
    for (guint32 step = 0; step <= n_steps; step++) {
        guint32 number = steps->steps[step].first_leaf;
        steps->steps[step].first_leaf = steps->n_leaves;
        if (number) {
            index_of[steps->n_leaves] = number - 1;
            steps->leaves[steps->n_leaves++] = step;
        }
    }
    for (guint32 leaf = 0; leaf < steps->n_leaves; leaf++) {
        steps->before_leaf[leaf + 1] = steps->before_leaf[leaf];
        pmon_amount_add(&steps->before_leaf[leaf + 1],
                        g_array_index(sums, PmonStackSum, index_of[leaf]).amount);
    }
}
