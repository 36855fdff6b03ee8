/* Turns an encoder's messages into batches again. It trusts nothing in them: its memory is bounded,
 * its text is clean, and its batches keep every promise of model/sample.h. */
#pragma once

#include "model/sample.h"

typedef struct PmonSampleDecoder PmonSampleDecoder;

/* Nobody else has @batch yet, so this may change it. */
typedef void (*PmonBatchFunc)(PmonSampleBatch *batch, gpointer data);

/* The batches' times count from @origin_ns of the encoder's clock, and what came before that is
 * left out. started_ns stays as it was, since it only tells one sampling from another. */
PmonSampleDecoder *pmon_sample_decoder_new(gint64 origin_ns, PmonBatchFunc deliver, gpointer data);
/* Drops what was not flushed. */
void pmon_sample_decoder_free(PmonSampleDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleDecoder, pmon_sample_decoder_free)

/* Gathers messages into large batches. FALSE for one that is wrong or beyond the limits: no more
 * may then be added, but what came before the fault can still be flushed. */
gboolean pmon_sample_decoder_add(PmonSampleDecoder *decoder, const void *message, gsize size);
void pmon_sample_decoder_flush(PmonSampleDecoder *decoder);
