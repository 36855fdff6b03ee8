/* The cells of a table, as spreadsheets spell them. */
#pragma once

#include <glib.h>

typedef enum {
    PMON_NUMBER_OK, /* NAN for an empty cell */
    PMON_NUMBER_BAD,
    PMON_NUMBER_AMBIGUOUS, /* "1,234" while the decimal mark is not known */
} PmonNumberResult;

/* Ends @cell before the space at its end, and returns what follows the space at its start. */
char *pmon_cell_trim(char *cell);
/* Cuts @line up in place, without quotes and surrounding space. FALSE if a quote stays open. */
gboolean pmon_cells_split(char *line, char separator, GPtrArray *cells);
/* The place of @title in any letter case, or else the number of cells. */
guint pmon_cells_find(const GPtrArray *cells, const char *title);
/* How many there are up to the last that is not empty. */
guint pmon_cells_count_filled(const GPtrArray *cells);

static inline gboolean pmon_cells_have(const GPtrArray *cells, const char *title)
{
    return pmon_cells_find(cells, title) < cells->len;
}

/* @mark is the file's decimal mark, or 0 until a cell that can be read only one way sets it. */
PmonNumberResult pmon_cell_number(const char *cell, char *mark, double *value);
/* Sets @mark, if it is 0, from the first of @cells, from @first on, that tells. */
void pmon_cells_find_mark(const GPtrArray *cells, guint first, char *mark);
/* Microseconds since the Unix epoch. FALSE if it is no date, or day and month could be swapped. */
gboolean pmon_cell_time(const char *cell, gint64 *wall_us);
