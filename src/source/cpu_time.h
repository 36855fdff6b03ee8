/* A CPU's time by mode. Most kernels sample the busy modes at their timer ticks, and so miss or
 * inflate work that keeps step with those; but they time idleness with a clock. So what a line of
 * /proc/stat lacks of the elapsed time, or has too much, is an error of its busy modes. */
#pragma once

#include <glib.h>

#include "catalog/os_counters.h"

typedef struct {
    guint64 ticks[PMON_CPU_FIELDS]; /* by PmonCpuField */
    gint64 before_ns, after_ns;     /* the line was written between the two */
} PmonCpuSample;

typedef struct {
    guint fields; /* a bit for each one that is added up */
    PmonCpuSample last;
    double ticks;
    double least_lead,
        most_lead; /* in ticks: of the line's sum over the clock, if nothing is amiss */
} PmonCpuTime;

void pmon_cpu_time_start(PmonCpuTime *time, guint fields, const PmonCpuSample *sample);
/* The corrected ticks in the fields, from an arbitrary start. */
guint64 pmon_cpu_time_advance(PmonCpuTime *time, const PmonCpuSample *sample);
