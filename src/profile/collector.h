/* A thread that turns the kernel's records into samples with names, and puts them in an outbox. */
#pragma once

#include "profile/outbox.h"
#include "profile/sampler.h"

typedef struct PmonCollector PmonCollector;

/* All is borrowed. */
typedef struct {
    const PmonMachine *machine;
    const PmonTarget *target;
    PmonSampler *sampler;
    PmonOutbox *outbox;
    int wake;    /* an eventfd: the thread starts a round when it is written to */
    int settled; /* another: the thread writes to it when pmon_collector_has_settled() may change */
} PmonCollectorParts;

/* NULL if there are no threads to be had. */
PmonCollector *pmon_collector_new(const PmonCollectorParts *parts, PmonVerdict *refusal);
void pmon_collector_free(PmonCollector *collector);

/* As pmon_profiler_shed(). */
void pmon_collector_shed(PmonCollector *collector);
/* Asks for all that was sampled so far to be put in the outbox, with its names. Returns a ticket.
 */
guint pmon_collector_settle(PmonCollector *collector);
gboolean pmon_collector_has_settled(PmonCollector *collector, guint ticket);
