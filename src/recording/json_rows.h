/* The rows of a recording in JSON Lines. */
#pragma once

#include "recording/rows.h"

typedef struct PmonJsonRows PmonJsonRows;

PmonJsonRows *pmon_json_rows_new(const PmonSchema *header, PmonLines *lines);
void pmon_json_rows_free(PmonJsonRows *json);
/* Adds the current line to @rows, skips it, or puts it back. */
gboolean pmon_json_rows_read(PmonJsonRows *json, PmonRows *rows, GError **error);
