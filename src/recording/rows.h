/* Gathers the rows of a file, whatever its format, into schemas and frames for a sink. */
#pragma once

#include "model/request.h"
#include "model/sink.h"
#include "recording/lines.h"

typedef struct PmonRows PmonRows;

typedef struct {
    const char *time; /* or NULL */
    double elapsed_s;
    const char *elapsed_text; /* begins with its spelling */
    PmonEntityKind kind;      /* the same in every row */
    double id;                /* of the CPU, core or thread */
    const char *name;         /* a thread's, or NULL */
    gboolean has_counted;     /* the row tells how much of the time was counted */
    const PmonCell *cells;    /* one for each column */
} PmonRow;

/* Borrows @lines and @sink. */
PmonRows *pmon_rows_new(PmonLines *lines, const PmonSchema *header, PmonSink *sink);
void pmon_rows_free(PmonRows *rows);

gboolean pmon_rows_add(PmonRows *rows, const PmonRow *row, GError **error);
/* These columns hold what was counted in their row, and are to become rates. */
void pmon_rows_take_amounts(PmonRows *rows, const gboolean is_amount[PMON_MAX_COLUMNS]);
/* Holds from the next row on. */
void pmon_rows_set_unit(PmonRows *rows, guint column, const char *unit);
/* The rows lack what the header promised: no column's mean can go by weights. */
void pmon_rows_forgo_weights(PmonRows *rows);
/* After the rows that have arrived: sends what should not wait for @more. */
void pmon_rows_catch_up(PmonRows *rows, PmonMore more);
guint64 pmon_rows_count(const PmonRows *rows);
