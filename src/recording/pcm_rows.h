/* The CSV of Intel PCM's tools: a line of groups such as "Socket 0", a line of titles, and rows
 * with a date and a time. Figures keep PCM's units. */
#pragma once

#include "recording/rows.h"

typedef struct PmonPcmRows PmonPcmRows;

/* 0 unless @line has the titles. */
char pmon_pcm_separator(const char *line);
/* Reads those, which are the current line, and makes @rows. @above is the line before, or NULL. */
PmonPcmRows *pmon_pcm_rows_new(PmonLines *lines, PmonSink *sink, char separator, const char *above,
                               PmonRows **rows, GError **error);
void pmon_pcm_rows_free(PmonPcmRows *pcm);
/* Adds the current line to @rows, skips it, or puts it back. */
gboolean pmon_pcm_rows_read(PmonPcmRows *pcm, PmonRows *rows, GError **error);
