/* The batch that the profiler's thread fills and its owner takes. No call does slow work. */
#pragma once

#include "model/sample.h"

/* Samples, calls, locations and losses that may wait to be taken. Later samples count as lost. */
#define PMON_MAX_OUTBOX_ENTRIES (1 << 20)

typedef struct PmonOutbox PmonOutbox;

/* A definition, with the number of the last batch that has it. That starts as 0. */
typedef struct {
    PmonSampledThread value;
    guint64 batch;
} PmonOutboxThread;

typedef struct {
    PmonLocation value;
    guint64 batch;
} PmonOutboxLocation;

PmonOutbox *pmon_outbox_new(gint64 started_ns, guint max_entries);
void pmon_outbox_free(PmonOutbox *outbox);

/* Fills in @sample's IDs. @location may be NULL. */
void pmon_outbox_add_sample(PmonOutbox *outbox, PmonSample sample, PmonOutboxThread *thread,
                            PmonOutboxLocation *location);
/* The same with a stack: @depth locations, innermost first, of which only the first may be NULL. */
void pmon_outbox_add_stack(PmonOutbox *outbox, PmonSample sample, PmonOutboxThread *thread,
                           PmonOutboxLocation *const *stack, guint depth);
/* Passes on new advice for @thread. */
void pmon_outbox_redefine_thread(PmonOutbox *outbox, PmonOutboxThread *thread);
/* Passes on a new name of @location's function. */
void pmon_outbox_rename(PmonOutbox *outbox, PmonOutboxLocation *location);
void pmon_outbox_add_loss(PmonOutbox *outbox, PmonSampleLoss loss);
/* All samples from before @until_ns have been added. */
void pmon_outbox_advance(PmonOutbox *outbox, gint64 until_ns);

/* The batch so far, which still lacks its spans and the state of sampling. */
PmonSampleBatch *pmon_outbox_take(PmonOutbox *outbox, gint64 *until_ns);
