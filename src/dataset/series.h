/* One cell's values over a history's rows, with summaries of ever longer runs of them. */
#pragma once

#include <math.h>

#include "dataset/rows.h"

#define PMON_SUMMARY_LEVELS 6

/* The rare part of a cell. Zero is the usual case, which takes no memory. */
typedef union {
    float counted;   /* with a value: the share, if below 1 */
    guint32 verdict; /* without: an index into the history's verdicts */
} PmonNote;

typedef struct {
    double min, max;
    double sum, ns; /* of value times nanoseconds, and of nanoseconds */
    guint32 rows;   /* those with a value; the rest means nothing without any */
    PmonNote note;  /* the least share that was counted, or the last verdict */
} PmonSummary;

/* Starts as all zero. */
typedef struct {
    PmonPages values, notes, summaries[PMON_SUMMARY_LEVELS];
    gint64 first_row; /* it has nothing in earlier ones */
    guint generation;
} PmonSeries;

/* Gives the newest of @rows its @value, which is NAN for none. */
void pmon_series_append(PmonSeries *series, const PmonRows *rows, double value, PmonNote note);
/* Of whole blocks. */
PmonSummary pmon_series_summary(const PmonSeries *series, const PmonRows *rows, gint64 from_row,
                                gint64 end_row);
/* Of a row that level 0 has. */
double pmon_series_value(const PmonSeries *series, gint64 row);
PmonNote pmon_series_note(const PmonSeries *series, gint64 row);

gsize pmon_series_bytes(const PmonSeries *series, int level);
void pmon_series_drop_before(PmonSeries *series, int level, gint64 row);
void pmon_series_clear(PmonSeries *series);
