#include "source/cpu_time.h"

#include <math.h>

#include "model/request.h"

/* Each field is rounded down to a tick, so their sum wanders this far with nothing amiss. */
#define ROUNDING_TICKS 2

static double sum_of(const PmonCpuSample *sample, guint fields)
{
    guint64 sum = 0;
    for (guint field = 0; field < PMON_CPU_FIELDS; field++)
        sum += fields >> field & 1 ? sample->ticks[field] : 0;
    return sum;
}

static double gain_of(const PmonCpuTime *time, const PmonCpuSample *sample, guint fields)
{
    return sum_of(sample, fields) - sum_of(&time->last, fields);
}

static double lead_at(const PmonCpuSample *sample, gint64 time_ns)
{
    return sum_of(sample, PMON_CPU_ALL) - (double)time_ns / (PMON_OS_TICK_MS * PMON_NS_PER_MS);
}

void pmon_cpu_time_start(PmonCpuTime *time, guint fields, const PmonCpuSample *sample)
{
    *time = (PmonCpuTime){
        .fields = fields,
        .last = *sample,
        .ticks = sum_of(sample, fields),
        .least_lead = lead_at(sample, sample->after_ns) - ROUNDING_TICKS,
        .most_lead = lead_at(sample, sample->before_ns) + ROUNDING_TICKS,
    };
}

/* The whole ticks that the busy modes lack since the last sample; negative if they have too many.
 * What cannot be set right in this period is forgotten, and never moved to a later one. */
static double take_error(PmonCpuTime *time, const PmonCpuSample *sample)
{
    double lack = MAX(0, floor(time->least_lead - lead_at(sample, sample->before_ns)));
    double excess = MAX(0, floor(lead_at(sample, sample->after_ns) - time->most_lead));
    time->least_lead += excess - lack;
    time->most_lead += excess - lack;
    /* Some sandboxes show numbers that never move. */
    if (gain_of(time, sample, PMON_CPU_ALL) <= 0)
        return 0;
    /* Time that is stolen from an idle CPU may count as idle too. */
    excess -= gain_of(time, sample, 1U << PMON_CPU_STEAL);
    return lack - MAX(0, MIN(excess, gain_of(time, sample, PMON_CPU_BUSY)));
}

guint64 pmon_cpu_time_advance(PmonCpuTime *time, const PmonCpuSample *sample)
{
    guint own = time->fields & PMON_CPU_BUSY;
    double error = take_error(time, sample), busy = gain_of(time, sample, PMON_CPU_BUSY);
    /* The mode of work that no tick met is not known. */
    if (own != PMON_CPU_BUSY)
        error = busy > 0 ? error * gain_of(time, sample, own) / busy : 0;
    time->ticks += gain_of(time, sample, time->fields) + error;
    time->last = *sample;
    return (guint64)CLAMP(round(time->ticks), 0, 0x1p63);
}
