/* One counter, as the kernel is asked for it. */
#pragma once

#include "model/cpus.h"

typedef enum {
    PMON_PMU_SOFTWARE, /* counted by the kernel itself; never scarce */
    PMON_PMU_CORE,     /* a core's hardware counters */
    PMON_PMU_OTHER,    /* uncore, power and the like: no user or kernel mode, no processes */
} PmonPmuClass;

typedef struct {
    const char *pmu; /* interned */
    PmonPmuClass pmu_class;
    guint32 type;
    guint64 config[3];
    gboolean exclude_user, exclude_kernel;
    gboolean kernel_only; /* happens in kernel mode, so user mode alone would read a false 0 */
    gboolean needs_slots; /* opens only in a group that Intel's top-down slots event leads */
    guint precise;  /* for its samples: perf's precise_ip, or as near to it as the processor gets */
    guint64 period; /* events between its samples; 0 leaves that to the sampler */
    const PmonCpus *domains; /* one CPU for each domain of an uncore PMU, else NULL; borrowed */
} PmonCode;

#define PMON_MOST_PRECISE 3
#define PMON_TOPDOWN_SLOTS_CONFIG 0x400

/* The leader that a code with needs_slots must have. */
static inline PmonCode pmon_code_slots_leader(const PmonCode *code)
{
    PmonCode slots = *code;
    slots.config[0] = PMON_TOPDOWN_SLOTS_CONFIG;
    slots.config[1] = slots.config[2] = 0;
    return slots;
}
