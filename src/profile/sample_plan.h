/* What samples carry, and how large their rings are. */
#pragma once

#include "host/machine.h"
#include "model/sample.h"

typedef struct {
    PmonStackKind stacks;
    gboolean has_waits;
    gsize ring_bytes, wait_ring_bytes; /* for each CPU; the kernel may grant less */
} PmonSamplePlan;

/* With @is_frugal, the rings are no larger for stack bytes than without them. */
PmonSamplePlan pmon_sample_plan(const PmonMachine *machine, PmonStackKind stacks,
                                gboolean has_waits, gboolean is_frugal);
/* Has @attr, which is complete otherwise, take stacks into a ring of @ring_bytes. @is_steady says
 * that its rate is ours to choose, and not the workload's. */
void pmon_sample_plan_extend(const PmonSamplePlan *plan, gsize ring_bytes, gboolean is_steady,
                             struct perf_event_attr *attr);
