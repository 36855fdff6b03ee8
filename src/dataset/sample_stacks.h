/* The stacks of stored samples, as one tree of calls in which they share their outer parts. A stack
 * is the number of its innermost call, and goes with the last use of it. Not thread-safe. */
#pragma once

#include "dataset/sample_names.h"

#define PMON_STACK_BITS 26

typedef struct {
    PmonCall call; /* its location is a slot of the names */
    guint32 uses;  /* by samples, and by the calls under it */
    guint32 next;  /* with the same hash; or among the free ones */
} PmonStoredCall;

typedef struct {
    PmonSampleNames *names;
    PmonStoredCall *calls; /* the first, PMON_NO_CALL, is not used */
    guint32 *chains;       /* the first call with each hash */
    guint32 size;          /* of both arrays */
    guint32 end;           /* all calls have lower numbers */
    guint32 n_used, first_free;
} PmonSampleStacks;

/* Calls hold their locations in @names, which must outlive them. */
PmonSampleStacks *pmon_sample_stacks_new(PmonSampleNames *names);
void pmon_sample_stacks_free(PmonSampleStacks *stacks);
gsize pmon_sample_stacks_bytes(const PmonSampleStacks *stacks);

/* The stack that ends in @call, whose caller is a stack that is held, or PMON_NO_CALL. The result
 * is held. It is PMON_NO_CALL if no number is left. */
guint32 pmon_sample_stacks_obtain(PmonSampleStacks *stacks, PmonCall call);
/* Starts loading what it will take to obtain @calls, which then costs far less than one by one. */
void pmon_sample_stacks_prefetch(const PmonSampleStacks *stacks, const PmonCall *calls,
                                 guint count);
void pmon_sample_stacks_release(PmonSampleStacks *stacks, guint32 stack);

/* The slot of the code whose own a sample is: its innermost. All waits end in the kernel's
 * scheduler, so theirs is the innermost outside the kernel, if there is any. */
guint32 pmon_sample_stacks_own_slot(const PmonSampleStacks *stacks, guint32 stack,
                                    gboolean is_wait);

static inline void pmon_sample_stacks_hold(PmonSampleStacks *stacks, guint32 stack)
{
    stacks->calls[stack].uses++;
}

static inline PmonCall pmon_sample_stacks_call(const PmonSampleStacks *stacks, guint32 stack)
{
    return stacks->calls[stack].call;
}
