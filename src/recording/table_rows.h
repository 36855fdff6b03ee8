/* The rows of a recording in TSV or CSV, as written or as a spreadsheet saved them again. */
#pragma once

#include "recording/rows.h"
#include "recording/table_header.h"

typedef struct PmonTableRows PmonTableRows;

/* Takes @header, which is the current one of @lines. */
PmonTableRows *pmon_table_rows_new(PmonTableHeader *header, PmonLines *lines);
void pmon_table_rows_free(PmonTableRows *table);
/* Adds the current line to @rows, skips it, or puts it back. */
gboolean pmon_table_rows_read(PmonTableRows *table, PmonRows *rows, GError **error);
