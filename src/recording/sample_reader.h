/* Reads RECORDING.samples into a sink, also while it grows. The batches are of one sampling, and
 * their clock is the recording's elapsed time. */
#pragma once

#include "model/sink.h"
#include "recording/lines.h"

typedef struct PmonSampleReader PmonSampleReader;

/* The recording that @path stands for: itself, or X for the samples file X.samples. NULL for a
 * samples file by another name. X need not exist. */
char *pmon_recording_path(const char *path, GError **error);

/* @recording is the table's path. @event is as for pmon_sample_joiner_new(). Borrows @sink. */
PmonSampleReader *pmon_sample_reader_new(const char *recording, const char *event, PmonSink *sink);
void pmon_sample_reader_free(PmonSampleReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSampleReader, pmon_sample_reader_free)

/* For the recording's schemas and frames. No samples are read until those have shown whose they
 * are. */
PmonSink *pmon_sample_reader_rows(PmonSampleReader *reader);
/* For where the recording is gone. */
void pmon_sample_reader_forgo_rows(PmonSampleReader *reader);

/* Sends what the file has gained, if there is one. What is wrong with it becomes a warning; with
 * PMON_MORE_NEVER, so does a missing end. */
void pmon_sample_reader_read(PmonSampleReader *reader, PmonMore more);
/* The sentences since the last call, or NULL. */
char *pmon_sample_reader_take_warnings(PmonSampleReader *reader);

/* For people. */
const char *pmon_sample_reader_name(const PmonSampleReader *reader);
gboolean pmon_sample_reader_has_samples(const PmonSampleReader *reader);
/* Where the last row ends that the file knows of. */
gint64 pmon_sample_reader_last_row_ns(const PmonSampleReader *reader);
