/* One interval's results. */
#pragma once

#include <math.h>

#include "model/reason.h"

typedef struct {
    double value;   /* NAN when absent; the verdict then has the reason */
    double counted; /* the share of the time that was counted: see pmon_column_counted_note() */
    PmonVerdict verdict;
    /* For a ratio, so that a period's can be that of its totals. The dividend per second is value
     * times weight, plus excess. */
    float weight; /* the divisor per second; 0 where that is not known */
    float excess; /* 0 unless the value was held at a bound, or is absent for a zero divisor */
} PmonCell;

typedef struct {
    gint64 start_ns, end_ns; /* on a clock that also runs during suspend */
    gint64 wall_us;          /* the end, in Unix time */
    guint n_entities, n_columns;
    const PmonCell *cells; /* entity by entity, in the order of the schema */
} PmonFrame;

/* Estimates miss a little, so a top-down share may lie this many points beyond its range. */
#define PMON_SHARE_MARGIN 5

static inline gboolean pmon_share_is_possible(double percent)
{
    return percent >= -PMON_SHARE_MARGIN && percent <= 100 + PMON_SHARE_MARGIN;
}

static inline PmonCell pmon_cell_absent(PmonVerdict verdict)
{
    return (PmonCell){.value = NAN, .counted = NAN, .verdict = verdict};
}

/* For a @code without arguments. */
static inline PmonCell pmon_cell_gap(PmonReasonCode code)
{
    return pmon_cell_absent(pmon_verdict(code));
}
