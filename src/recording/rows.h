/* Gathers the rows of a file, whatever its format, into a recording. */
#pragma once

#include "recording/lines.h"
#include "recording/reader.h"

typedef struct {
    PmonLines *lines;
    GArray *events; /* of PmonColumn; complete before the first row */
    PmonRecording *recording;

    GArray *cpus;  /* in the file's order; empty without a cpu column */
    GArray *cells; /* of the frame in hand, CPU by CPU */
    GArray *given; /* the frame in which each CPU last had a row, plus 1 */
    guint next_cpu;
    guint64 n_frames;
    gint64 end_ns, wall_zero_us;
} PmonRows;

typedef struct {
    const char *time; /* or NULL */
    double elapsed_s;
    gboolean has_cpu;
    double cpu;
    const PmonCell *cells; /* one for each event */
} PmonRow;

/* The column stays valid until the next is added. NULL if there are too many. */
PmonColumn *pmon_rows_add_event(PmonRows *rows, const char *name, const char *unit, GError **error);
gboolean pmon_rows_add(PmonRows *rows, const PmonRow *row, GError **error);
void pmon_rows_warn(PmonRows *rows, const char *format, ...) G_GNUC_PRINTF(2, 3);
void pmon_rows_warn_cut_off(PmonRows *rows);

/* Each starts at the current line and reads to the end of the file. */
gboolean pmon_read_table(PmonRows *rows, GError **error);
gboolean pmon_read_json_lines(PmonRows *rows, GError **error);
