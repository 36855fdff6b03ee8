/* A recording to a file with a name of its own making, as F5 starts it. */
#pragma once

#include "recording/writer.h"

typedef struct PmonRecorder PmonRecorder;

/* Creates pmon_SUBJECT_MM_DD_HH_NN.txt, or with _2, _3 … if that exists. A NULL @folder is the
 * executable's when it runs uninstalled, else Documents, else home. */
PmonRecorder *pmon_recorder_start(const char *folder, const char *subject, const PmonLayout *layout,
                                  GError **error);
/* Drops what was not flushed. */
void pmon_recorder_free(PmonRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRecorder, pmon_recorder_free)

const char *pmon_recorder_path(const PmonRecorder *recorder);
void pmon_recorder_add(PmonRecorder *recorder, const PmonFrame *frame);
/* Without @now, writes only if the last time is a while ago. */
gboolean pmon_recorder_flush(PmonRecorder *recorder, gboolean now, GError **error);
