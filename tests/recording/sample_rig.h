/* Batches for the tests of samples in files, and a sink that says in words what it was given. */
#pragma once

#include "model/sample.h"
#include "model/sink.h"

/* Random, with everything that a batch can hold. It defines some IDs of earlier ones anew. */
PmonSampleBatch *invent_batch(GRand *dice, gint64 started_ns, gint64 from_ns, gint64 to_ns);
/* One sample at @to_ns, in @function called from main, with the same IDs whatever the names. */
PmonSampleBatch *plain_batch(gint64 started_ns, gint64 from_ns, gint64 to_ns, const char *function);

/* Checks each batch against the promises of model/sample.h. */
typedef struct {
    PmonSink sink;
    gint64 origin_ns; /* is taken off all times */
    PmonSampling sampling;
    guint n_batches;
    GHashTable *names;  /* by their keys */
    GPtrArray *samples; /* their words, with keys for names */
    GString *losses;
    GArray *spans;
} Ledger;

Ledger *ledger_new(gint64 origin_ns);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

/* A line for each sample, with the last names that came for it. */
char *ledger_samples(const Ledger *ledger);
/* That, and the spans, the losses and the last state. */
char *ledger_all(const Ledger *ledger);
