/* The processes and locations that stored samples refer to. Each goes with the last use of it.
 * Not thread-safe. */
#pragma once

#include "model/sample.h"

typedef struct PmonSampleNames PmonSampleNames;

PmonSampleNames *pmon_sample_names_new(void);
void pmon_sample_names_free(PmonSampleNames *names);
/* With an estimate of the allocator's share. */
gsize pmon_sample_names_bytes(const PmonSampleNames *names);

/* Takes in @batch's definitions. They count as used until the batch is closed. */
void pmon_sample_names_open(PmonSampleNames *names, const PmonSampleBatch *batch);
void pmon_sample_names_close(PmonSampleNames *names, const PmonSampleBatch *batch);

/* FALSE, and nothing is held, if @sample refers to what is not defined. */
gboolean pmon_sample_names_hold(PmonSampleNames *names, const PmonSample *sample);
void pmon_sample_names_release(PmonSampleNames *names, const PmonSample *sample);

/* NULL for an ID that is not defined. */
const PmonSampledThread *pmon_sample_names_process(const PmonSampleNames *names, guint32 id);
const PmonLocation *pmon_sample_names_location(const PmonSampleNames *names, guint32 id);
