/* The interval files of “perf stat -I”, which have a line for each event, as rows of rates. */
#pragma once

#include "recording/rows.h"

typedef struct PmonPerfRows PmonPerfRows;

/* Borrows @lines and @sink. @started is the line "# started on …" above, or NULL. */
PmonPerfRows *pmon_perf_rows_new(PmonLines *lines, PmonSink *sink, char separator,
                                 const char *started);
void pmon_perf_rows_free(PmonPerfRows *perf);

/* Takes the current line, skips it, or puts it back. Makes @rows once the first interval has told
 * which events there are. */
gboolean pmon_perf_rows_read(PmonPerfRows *perf, PmonRows **rows, GError **error);
/* After the lines that have arrived: gives up waiting for the rest of an interval, if it is due. */
gboolean pmon_perf_rows_catch_up(PmonPerfRows *perf, PmonRows **rows, GError **error);
