/* A recording to a file with a name of its own making, as F5 starts it. */
#pragma once

#include "model/sink.h"

typedef struct PmonRecorder PmonRecorder;

/* An absolute path. A NULL @folder is the executable's when it runs uninstalled, else Documents,
 * else home. */
char *pmon_recorder_folder(const char *folder);
/* Creates pmon_LABEL_MM_DD_HH_NN.txt in that folder, or with _2, _3 … if that exists, and writes
 * the header of @schema. */
PmonRecorder *pmon_recorder_start(const char *folder, const char *label, const PmonSchema *schema,
                                  GError **error);
/* Drops what was not flushed. */
void pmon_recorder_free(PmonRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRecorder, pmon_recorder_free)

/* A flush that is not urgent writes only if the last one that did is a while ago. */
PmonSink *pmon_recorder_sink(PmonRecorder *recorder);
/* Samples that the sink is given go to PATH.samples. This ends it, after the last names. */
gboolean pmon_recorder_finish_samples(PmonRecorder *recorder, GError **error);
const char *pmon_recorder_path(const PmonRecorder *recorder);
/* Whether a schema came that does not continue the file's. No frame is taken after that; those from
 * before still go out with the next flush. */
gboolean pmon_recorder_is_outdated(const PmonRecorder *recorder);
