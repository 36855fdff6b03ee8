/* What a feed has sampled, in bounded memory. Any thread may call, and only reading ever waits
 * for another call. */
#pragma once

#include "dataset/sample_contents.h"
#include "model/sink.h"

#define PMON_SAMPLE_LIMITS                                                                         \
    ((PmonSampleLimits){.samples = 7 << 19, .folded = 1 << 17, .name_bytes = 64 << 20})

/* For a file, which is to open whole. */
#define PMON_FILE_SAMPLE_LIMITS                                                                    \
    ((PmonSampleLimits){.samples = 1 << 25, .folded = 1 << 20, .name_bytes = 1 << 30})

typedef struct PmonSamples PmonSamples;

/* With PMON_SAMPLE_LIMITS. It takes next to no memory until samples come. */
PmonSamples *pmon_samples_new(void);
PmonSamples *pmon_samples_new_within(PmonSampleLimits limits);
/* Keeps @samples for another pmon_samples_free(), as a ranking under way does. */
PmonSamples *pmon_samples_ref(PmonSamples *samples);
void pmon_samples_free(PmonSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSamples, pmon_samples_free)

/* A batch whose sampling started at another time replaces all that was there. */
void pmon_samples_add(PmonSamples *samples, const PmonSampleBatch *batch);
/* Adds the batches that it is given. */
PmonSink *pmon_samples_sink(PmonSamples *samples);
/* As the last batch told it. */
PmonSampling pmon_samples_sampling(PmonSamples *samples);

/* For the batches from now on. */
void pmon_samples_set_limits(PmonSamples *samples, PmonSampleLimits limits);
/* Drops what ended before @time_ns, with the stacks and names that only it had. */
void pmon_samples_forget_before(PmonSamples *samples, gint64 time_ns);

/* Sends a period to @sink as batches, with a flush that is not urgent after each; none if nothing
 * was ever sampled. Waits are clipped to the period, and what has lost its time is told as a loss.
 * The sink may add to @samples, but not read them. */
gboolean pmon_samples_replay(PmonSamples *samples, gint64 from_ns, gint64 to_ns, PmonSink *sink,
                             GError **error);

/* For one reader at a time. The contents stand still until they are returned. */
const PmonSampleContents *pmon_samples_borrow(PmonSamples *samples);
void pmon_samples_return(PmonSamples *samples);
