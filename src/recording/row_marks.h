/* How a samples file knows its recording, which has no room for a name: by the times of the rows.
 * Their microseconds differ from run to run, and outlast most of what a spreadsheet does. */
#pragma once

#include "model/frame.h"
#include "model/wire.h"

#define PMON_ROWS_THAT_TELL_THE_RECORDING 16

typedef struct {
    gint64 end_us;  /* since the recording began */
    gint64 zero_ms; /* the row's time of day, less that; 0 in a recording that has none */
} PmonRowMark;

PmonRowMark pmon_row_mark(gint64 elapsed_ns, gint64 wall_us, gboolean has_wall_time);
/* Each is told against the @last, which is all zero at the start of a piece. */
void pmon_row_mark_put(GString *bytes, PmonRowMark *last, PmonRowMark mark);
gboolean pmon_row_mark_get(PmonWire *wire, PmonRowMark *last);

/* A recording's first rows, and what the marks of a samples file have shown about them. Starts as
 * all zero. */
typedef struct {
    PmonRowMark rows[PMON_ROWS_THAT_TELL_THE_RECORDING];
    guint n_rows;
    guint n_matched;
    gboolean is_refuted;
    gboolean is_certain; /* of a match; rounded times may fit by chance */
} PmonKinship;

/* Without effect once it has enough. */
void pmon_kinship_add_row(PmonKinship *kinship, PmonRowMark row);
/* Takes the marks in their order. */
void pmon_kinship_weigh(PmonKinship *kinship, PmonRowMark mark);
gboolean pmon_kinship_wants_marks(const PmonKinship *kinship);
