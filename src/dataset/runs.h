/* What repeated runs tell of a figure, and of its change.
 *
 * The interval is Fieller's for a ratio of means, with the smaller side's degrees of freedom. It
 * assumes independent runs, but not that both sides are equally noisy. */
#pragma once

#include <glib.h>

#define PMON_CONFIDENCE 95 /* per cent, for each figure on its own */

typedef struct {
    guint n;
    double mean;      /* NAN if any run lacks its value */
    double deviation; /* of one run; NAN with fewer than two */
    double min, max;
    gboolean is_whole; /* all are whole numbers, and so may differ by less than shows */
} PmonRuns;

PmonRuns pmon_runs_of(const double *values, guint n);

typedef enum {
    PMON_CHANGE_UNKNOWN,  /* a side has no value */
    PMON_CHANGE_UNTESTED, /* a side has one run, so the noise is not known */
    PMON_CHANGE_NOISE,
    PMON_CHANGE_RISE,
    PMON_CHANGE_FALL,
} PmonChangeKind;

typedef struct {
    PmonChangeKind kind;
    /* Per cent of the size of the mean before. NAN where that is, or for the interval may be, 0. */
    double percent, low, high;
} PmonChange;

PmonChange pmon_change_between(PmonRuns before, PmonRuns after);

typedef enum { PMON_LIMIT_KEPT, PMON_LIMIT_UNDECIDED, PMON_LIMIT_EXCEEDED } PmonLimitResult;

/* Whether the change is above @percent; or without @is_upper, below it. */
PmonLimitResult pmon_change_check(PmonRuns before, PmonRuns after, double percent,
                                  gboolean is_upper);
