/* Opens the events that sample a target, with as much of what is wanted as is allowed. */
#pragma once

#include "profile/descriptors.h"
#include "profile/sampled_event.h"
#include "profile/unsampled.h"

/* Where switches come in floods, one in so many has its stack sampled. A prime. */
#define PMON_SPARSE_WAIT_PERIOD 17

typedef struct {
    /* The caller gives these, and leaves the rest zero. */
    const PmonMachine *machine;
    const PmonTarget *target;
    guint hertz;

    PmonSamplePlan plan;
    PmonDescriptors *descriptors; /* all are switched off */
    PmonAttachment attachment;
    gboolean has_event;
    gboolean is_scarce; /* the event needs a hardware counter, so CPU time is open too */
    gboolean user_only[PMON_N_ROLES];
    PmonUnsampled unsampled[PMON_N_ROLES];
    /* As in PmonSampling. */
    guint precise;          /* the precise_ip that the event has */
    PmonVerdict no_precise; /* why that is 0, though more was wanted */
    const PmonReason *fallback;
    PmonVerdict no_stacks, no_waits, no_wait_stacks;
} PmonSampleSetup;

/* Returns why not even CPU time can be sampled, if so. Close it either way. */
PmonVerdict pmon_sample_setup_open(PmonSampleSetup *setup, const PmonSampledEvent *event,
                                   PmonSampleDetail detail);
void pmon_sample_setup_close(PmonSampleSetup *setup);
