/* Writes RECORDING.samples. A PmonWriter feeds it: see pmon_writer_keep_samples().
 *
 * There is no file until something has been sampled and the recording has a row. It is always a new
 * one that only its owner can read, and takes the place of whatever had its name. */
#pragma once

#include "model/sample.h"
#include "recording/writer.h"

typedef struct PmonSampleWriter PmonSampleWriter;

typedef enum {
    PMON_SAMPLES_GROW_IN_PLACE,
    PMON_SAMPLES_APPEAR_WHOLE, /* an earlier file stays until this one is finished */
} PmonSampleWriting;

/* @recording is the path of the table. */
PmonSampleWriter *pmon_sample_writer_new(const char *recording, PmonSampleWriting writing);
/* Drops what was not flushed. */
void pmon_sample_writer_free(PmonSampleWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleWriter, pmon_sample_writer_free)

/* Fails now if the file could not be made then. Changes nothing. */
gboolean pmon_sample_writer_check(const PmonSampleWriter *writer, GError **error);

/* NULL for a NULL @writer. Unless a flush is urgent, it writes only if the last was a while ago.
 * After a failure, which has a code of G_FILE_ERROR, nothing more is written. */
PmonSampleInlet *pmon_sample_writer_inlet(PmonSampleWriter *writer);
/* Flushes, and marks the file as whole. Nothing may be added after that. */
gboolean pmon_sample_writer_finish(PmonSampleWriter *writer, GError **error);
