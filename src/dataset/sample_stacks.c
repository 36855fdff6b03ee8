#include "dataset/sample_stacks.h"

#include "dataset/numbering.h"

#define MIN_SIZE 64

PmonSampleStacks *pmon_sample_stacks_new(PmonSampleNames *names)
{
    PmonSampleStacks *stacks = g_new(PmonSampleStacks, 1);
    *stacks = (PmonSampleStacks){
        .names = names,
        .calls = g_new0(PmonStoredCall, MIN_SIZE),
        .chains = g_new0(guint32, MIN_SIZE),
        .size = MIN_SIZE,
        .end = PMON_NO_CALL + 1,
    };
    return stacks;
}

void pmon_sample_stacks_free(PmonSampleStacks *stacks)
{
    g_free(stacks->calls);
    g_free(stacks->chains);
    g_free(stacks);
}

gsize pmon_sample_stacks_bytes(const PmonSampleStacks *stacks)
{
    /* There are up to two chains for a call. The calls that were never used take no pages. */
    return stacks->n_used * (sizeof *stacks->calls + 2 * sizeof *stacks->chains);
}

static guint32 *chain_of(const PmonSampleStacks *stacks, PmonCall call)
{
    return &stacks
                ->chains[pmon_hash_key(pmon_pair(call.caller, call.location)) & (stacks->size - 1)];
}

static void link_call(PmonSampleStacks *stacks, guint32 number)
{
    guint32 *chain = chain_of(stacks, stacks->calls[number].call);
    stacks->calls[number].next = *chain;
    *chain = number;
}

static void unlink_call(PmonSampleStacks *stacks, guint32 number)
{
    guint32 *link = chain_of(stacks, stacks->calls[number].call);
    while (*link != number)
        link = &stacks->calls[*link].next;
    *link = stacks->calls[number].next;
}

/* Only when no call is free. */
static void grow(PmonSampleStacks *stacks)
{
    stacks->size *= 2;
    stacks->calls = g_renew(PmonStoredCall, stacks->calls, stacks->size);
    g_free(stacks->chains);
    stacks->chains = g_new0(guint32, stacks->size);
    for (guint32 number = PMON_NO_CALL + 1; number < stacks->end; number++)
        link_call(stacks, number);
}

static guint32 take_number(PmonSampleStacks *stacks)
{
    guint32 number = stacks->first_free;
    stacks->n_used++;
    if (number) {
        stacks->first_free = stacks->calls[number].next;
        return number;
    }
    if (stacks->end == stacks->size)
        grow(stacks);
    return stacks->end++;
}

guint32 pmon_sample_stacks_obtain(PmonSampleStacks *stacks, PmonCall call)
{
    for (guint32 number = *chain_of(stacks, call); number; number = stacks->calls[number].next) {
        PmonStoredCall *known = &stacks->calls[number];
        if (known->call.caller == call.caller && known->call.location == call.location) {
            known->uses++;
            return number;
        }
    }
    if (stacks->n_used + 1 == 1 << PMON_STACK_BITS)
        return PMON_NO_CALL;
    pmon_sample_names_hold_slot(stacks->names, call.location);
    guint32 number = take_number(stacks);
    stacks->calls[number] = (PmonStoredCall){.call = call, .uses = 1};
    link_call(stacks, number);
    if (call.caller)
        pmon_sample_stacks_hold(stacks, call.caller);
    return number;
}

guint32 pmon_sample_stacks_own_slot(const PmonSampleStacks *stacks, guint32 stack, gboolean is_wait)
{
    for (guint32 link = stack; is_wait && link; link = stacks->calls[link].call.caller) {
        guint32 slot = stacks->calls[link].call.location;
        if (!g_str_equal(pmon_sample_names_location(stacks->names, slot)->module,
                         PMON_KERNEL_MODULE))
            return slot;
    }
    return stacks->calls[stack].call.location;
}

void pmon_sample_stacks_prefetch(const PmonSampleStacks *stacks, const PmonCall *calls, guint count)
{
    for (guint i = 0; i < count; i++)
        __builtin_prefetch(&stacks->calls[*chain_of(stacks, calls[i])]);
}

void pmon_sample_stacks_release(PmonSampleStacks *stacks, guint32 stack)
{
    while (stack && !--stacks->calls[stack].uses) {
        PmonCall call = stacks->calls[stack].call;
        unlink_call(stacks, stack);
        pmon_sample_names_release_slot(stacks->names, call.location);
        stacks->calls[stack].next = stacks->first_free;
        stacks->first_free = stack;
        stacks->n_used--;
        stack = call.caller;
    }
}
