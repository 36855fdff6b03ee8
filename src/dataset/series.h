/* One cell's values over a history's rows, with summaries of ever longer runs of them. */
#pragma once

#include "dataset/row_times.h"
#include "model/frame.h"

#define PMON_SUMMARY_LEVELS 6

/* The rare part of a cell. Zero is the usual case, which takes no memory. */
typedef union {
    float counted;   /* with a value: the share, if below 1 */
    guint32 verdict; /* without: an index into the history's verdicts */
} PmonNote;

typedef struct {
    double min, max;
    double sum, weight; /* of dividend and of divisor, each times nanoseconds */
    double ns;          /* that have a value */
    guint32 rows;       /* those with a value; min and max mean nothing without any */
    PmonNote note;      /* the least share that was counted, or the last verdict */
} PmonSummary;

/* Starts as all zero. */
typedef struct {
    PmonPages values, notes, weights, excesses, summaries[PMON_SUMMARY_LEVELS];
    gboolean is_weighted, is_percentage; /* the second: a weighted mean is held within 0 and 100 */
    gint64 first_row;                    /* it has nothing in earlier ones */
    guint generation;
} PmonSeries;

/* Gives the newest of @rows its @cell, but for what @note holds. Its value is finite or NAN. */
void pmon_series_append(PmonSeries *series, const PmonRowTimes *rows, const PmonCell *cell,
                        PmonNote note);
/* Of whole blocks. */
PmonSummary pmon_series_summary(const PmonSeries *series, const PmonRowTimes *rows, gint64 from_row,
                                gint64 end_row);
/* Of a row that level 0 has. The cell lacks what the note holds. */
PmonCell pmon_series_cell(const PmonSeries *series, gint64 row);
PmonNote pmon_series_note(const PmonSeries *series, gint64 row);

gsize pmon_series_bytes(const PmonSeries *series, int level);
void pmon_series_drop_before(PmonSeries *series, int level, gint64 row);
void pmon_series_clear(PmonSeries *series);
