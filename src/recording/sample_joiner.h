/* Sampling may start afresh many times in one recording, and a store keeps only the last start.
 * This makes one sampling of them all, with gaps between.
 *
 * That can hold CPU time and one event. The periods of other events become losses that say so. */
#pragma once

#include "model/sample.h"
#include "model/sink.h"

#define PMON_CPU_TIME_EVENT "cpu-clock"

typedef struct PmonSampleJoiner PmonSampleJoiner;

/* Keeps only @event; or for NULL, CPU time and the first event. Borrows @sink. */
PmonSampleJoiner *pmon_sample_joiner_new(const char *event, PmonSink *sink);
void pmon_sample_joiner_free(PmonSampleJoiner *joiner);

/* Changes @batch. FALSE if there are more threads or locations than IDs. */
gboolean pmon_sample_joiner_add(PmonSampleJoiner *joiner, PmonSampleBatch *batch);
/* Tells the sink that no more samples are to be expected. */
void pmon_sample_joiner_pause(PmonSampleJoiner *joiner);

/* The names of the first few events that were left out. */
const GPtrArray *pmon_sample_joiner_left_out(const PmonSampleJoiner *joiner);
gboolean pmon_sample_joiner_has_kept_any(const PmonSampleJoiner *joiner);
