/* A profiler's samples as lines of text, put together without the store or a ranking. */
#pragma once

#include "rig.h"

typedef struct {
    /* "THREAD;OUTERMOST;…;INNERMOST". A function without a name is "?MODULE", the kernel's are
     * "k:NAME", and a stack that is cut starts with the cause: "THREAD;[too-deep];…". */
    char *text;
    PmonSample sample;
} Stack;

/* All that has been sampled of the rig's program since the last take, as an array of Stack. */
GArray *stacks_take(Rig *rig);
/* The weight of those in @state that match the regular expression @pattern. */
double stacks_weight(const GArray *stacks, PmonThreadState state, const char *pattern);
void stacks_show(const GArray *stacks);

/* Of the weight of those that match @whole, the percentage that match @part. */
#define assert_share(stacks, state, part, whole, expected, margin)                                 \
    G_STMT_START                                                                                   \
    {                                                                                              \
        double share =                                                                             \
            100 * stacks_weight(stacks, state, part) / stacks_weight(stacks, state, whole);        \
        if (!(ABS(share - (expected)) <= (margin)))                                                \
            stacks_show(stacks);                                                                   \
        g_assert_cmpfloat(ABS(share - (expected)), <=, margin);                                    \
    }                                                                                              \
    G_STMT_END
