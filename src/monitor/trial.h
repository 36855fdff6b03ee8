/* Whether a group would get its counters on a program. While that sleeps or has yet to start, the
 * calling thread stands in: it goes where the program would run, and carries the same counters. */
#pragma once

#include "monitor/plan.h"
#include "source/perf_group.h"

typedef struct PmonTrial PmonTrial;

/* Takes the plan's present streams as given. Only with @goes_to_program does it disturb the very
 * CPUs on which the program runs; else any of the same type will do. */
PmonTrial *pmon_trial_new(const PmonPlan *plan, gboolean goes_to_program);
/* Gives the calling thread its own CPUs back. */
void pmon_trial_free(PmonTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonTrial, pmon_trial_free)

/* Whether @group, which is on the calling thread and for the core PMU @pmu, runs beside those
 * streams. With a NULL @group, whether they do by themselves. */
gboolean pmon_trial_runs(PmonTrial *trial, const char *pmu, PmonPerfGroup *group);
