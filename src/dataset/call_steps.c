#include "dataset/call_steps.h"

void pmon_call_steps_clear(PmonCallSteps *steps)
{
    pmon_call_sites_clear(&steps->code);
    g_free(steps->steps);
    g_free(steps->leaves);
    g_free(steps->before_leaf);
}

/* Gives each new step's place among the steps. */
static guint32 *place_steps(PmonStep *steps, const PmonNewStep *new_steps, guint32 n_steps)
{
    /* First how many are under each; once it is placed, where its next child goes. */
    g_autofree guint32 *room = g_new0(guint32, n_steps);
    guint32 *place_of = g_new(guint32, n_steps);
    for (guint32 i = n_steps - 1; i > PMON_ROOT_STEP; i--)
        room[new_steps[i].parent] += 1 + room[i];
    place_of[PMON_ROOT_STEP] = PMON_ROOT_STEP;
    room[PMON_ROOT_STEP] = PMON_ROOT_STEP + 1;
    steps[PMON_ROOT_STEP].end = n_steps;
    for (guint32 i = PMON_ROOT_STEP + 1; i < n_steps; i++) {
        guint32 parent = new_steps[i].parent, place = room[parent];
        room[parent] += 1 + room[i];
        room[i] = place + 1;
        place_of[i] = place;
        steps[place] =
            (PmonStep){.site = new_steps[i].site, .parent = place_of[parent], .end = room[parent]};
    }
    return place_of;
}

void pmon_call_steps_arrange(PmonCallSteps *steps, const PmonNewStep *new_steps, guint32 n_steps,
                             const GArray *leaves)
{
    steps->n_steps = n_steps;
    steps->steps = g_new0(PmonStep, n_steps + 1);
    steps->leaves = g_new(guint32, leaves->len);
    steps->before_leaf = g_new0(PmonAmount, leaves->len + 1);
    g_autofree guint32 *place_of = place_steps(steps->steps, new_steps, n_steps);

    /* For the moment, a leaf's step has its index plus one. */
    for (guint32 i = 0; i < leaves->len; i++)
        steps->steps[place_of[g_array_index(leaves, PmonNewLeaf, i).step]].first_leaf = i + 1;
    g_autofree guint32 *index_of = g_new0(guint32, leaves->len + 1);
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
                        g_array_index(leaves, PmonNewLeaf, index_of[leaf]).amount);
    }
}
