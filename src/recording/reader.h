/* Opens a recording, also one that went through a spreadsheet. */
#pragma once

#include "dataset/history.h"
#include "model/column.h"

typedef struct {
    PmonColumn *columns; /* with --per-cpu, one for each event and CPU */
    guint n_columns;
    PmonHistory *history;   /* its time is the file's elapsed time */
    guint64 n_rows;         /* rows of data in the file */
    char *warning;          /* what was left out, such as a cut-off last line; or NULL */
    gboolean has_wall_time; /* if not, the history's wall time is its elapsed time */
} PmonRecording;

/* Shares nothing, so any thread may call it. An error names the file, the line and the cause. */
PmonRecording *pmon_recording_open(const char *path, GError **error);
void pmon_recording_free(PmonRecording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRecording, pmon_recording_free)
