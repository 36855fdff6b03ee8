/* Adds up samples by stack, apart for each of the caller's groups. */
#pragma once

#include "dataset/function.h"
#include "dataset/sample_log.h"

typedef struct {
    guint32 group, stack;
    PmonAmount amount;
} PmonStackSum;

typedef struct PmonStackSums PmonStackSums;

PmonStackSums *pmon_stack_sums_new(const PmonSampleStacks *stacks);
void pmon_stack_sums_add(PmonStackSums *sums, guint32 group, const PmonStoredSample *sample);
/* Frees @sums, and gives an array of PmonStackSum in the order of their first samples. */
GArray *pmon_stack_sums_finish(PmonStackSums *sums);
