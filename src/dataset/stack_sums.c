#include "dataset/stack_sums.h"

#include "dataset/numbering.h"

/* Most of the time goes to waiting for memory, so that is asked for so many samples at once. */
#define MAX_PENDING 128

struct PmonStackSums {
    GArray *sums;
    /* Both give an index plus one. Few stacks are in a second group, and only those are hashed. */
    guint32 *first_sum_of;
    PmonNumbering shared;
    GArray *shared_sums;
    guint n_pending;
    PmonStackSum pending[MAX_PENDING];
};

PmonStackSums *pmon_stack_sums_new(const PmonSampleStacks *stacks)
{
    PmonStackSums *sums = g_new0(PmonStackSums, 1);
    sums->sums = g_array_new(FALSE, FALSE, sizeof(PmonStackSum));
    sums->first_sum_of = pmon_new_table(stacks->end, sizeof(guint32));
    sums->shared_sums = g_array_new(FALSE, TRUE, sizeof(guint32));
    return sums;
}

static PmonStackSum *sum_at(const PmonStackSums *sums, guint32 number)
{
    return &g_array_index(sums->sums, PmonStackSum, number - 1);
}

static void add_pending(PmonStackSums *sums)
{
    for (guint i = 0; i < sums->n_pending; i++) {
        guint32 number = sums->first_sum_of[sums->pending[i].stack];
        if (number)
            __builtin_prefetch(sum_at(sums, number));
    }
    for (guint i = 0; i < sums->n_pending; i++) {
        const PmonStackSum *part = &sums->pending[i];
        guint32 *number = &sums->first_sum_of[part->stack];
        if (*number && sum_at(sums, *number)->group != part->group)
            number = pmon_numbering_element(&sums->shared, pmon_pair(part->group, part->stack),
                                            sums->shared_sums);
        if (*number)
            pmon_amount_add(&sum_at(sums, *number)->amount, part->amount);
        else
            *number = g_array_append_vals(sums->sums, part, 1)->len;
    }
    sums->n_pending = 0;
}

void pmon_stack_sums_add(PmonStackSums *sums, guint32 group, const PmonStoredSample *sample)
{
    __builtin_prefetch(&sums->first_sum_of[sample->stack]);
    sums->pending[sums->n_pending++] = (PmonStackSum){
        .group = group,
        .stack = sample->stack,
        .amount = {.weight = sample->weight, .samples = sample->count},
    };
    if (sums->n_pending == MAX_PENDING)
        add_pending(sums);
}

GArray *pmon_stack_sums_finish(PmonStackSums *sums)
{
    add_pending(sums);
    GArray *result = sums->sums;
    g_free(sums->first_sum_of);
    pmon_numbering_clear(&sums->shared);
    g_array_unref(sums->shared_sums);
    g_free(sums);
    return result;
}
