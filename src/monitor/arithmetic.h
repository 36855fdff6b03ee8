/* From readings to values: deltas, scaling, sums over CPUs and formulas. Allocates nothing. */
#pragma once

#include "monitor/plan.h"

/* A counter's rate over @seconds, or its level, between two readings of its stream. */
PmonCell pmon_counter_between(const PmonCounter *counter, const PmonReading *from,
                              const PmonReading *to, double seconds);

/* @cell, unless the @seconds that it covers are fewer than @min_ticks of the counter's. */
PmonCell pmon_counter_unless_coarse(const PmonCounter *counter, PmonCell cell, double seconds,
                                    guint min_ticks);

typedef PmonCell (*PmonCounterFunc)(const PmonCounter *counter, gconstpointer data);
/* One cell, from the values that @func gives for its counters over about @seconds. */
PmonCell pmon_binding_evaluate(const PmonPlan *plan, const PmonBinding *binding, double seconds,
                               PmonCounterFunc func, gconstpointer data);

/* Sets @part to what @stream had counted at @time_ns if it counted evenly from @from to @to. */
void pmon_reading_interpolate(const PmonStream *stream, PmonReading *part, const PmonReading *from,
                              const PmonReading *to, gint64 time_ns);
