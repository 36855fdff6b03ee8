#include "monitor/snapshot.h"

#include <glib/gi18n-lib.h>

#include "monitor/arithmetic.h"

typedef struct {
    const PmonSnapshot *from, *to;
} Period;

static PmonReading *reading_in(const PmonSnapshot *snapshot, const PmonStream *stream)
{
    return (PmonReading *)((char *)snapshot + stream->snapshot_offset);
}

PmonSnapshot *pmon_plan_new_snapshot(PmonPlan *plan)
{
    gsize size = sizeof(PmonSnapshot);
    for (guint i = 0; i < plan->streams->len; i++) {
        PmonStream *stream = plan->streams->pdata[i];
        stream->snapshot_offset = size;
        size += pmon_source_reading_size(stream->source);
    }
    return g_malloc0(size);
}

void pmon_plan_take_snapshot(const PmonPlan *plan, PmonSnapshot *snapshot)
{
    for (guint i = 0; i < plan->streams->len; i++) {
        const PmonStream *stream = plan->streams->pdata[i];
        stream->source->ops->read(stream->source, reading_in(snapshot, stream));
    }
    snapshot->time_ns = pmon_host_now(plan->machine->host);
}

static PmonCell counter_in_period(const PmonCounter *counter, gconstpointer data)
{
    const Period *period = data;
    return pmon_counter_between(counter, reading_in(period->from, counter->stream),
                                reading_in(period->to, counter->stream),
                                pmon_seconds_between(period->from, period->to));
}

PmonCell pmon_plan_cell_between(const PmonPlan *plan, guint column, const PmonSnapshot *from,
                                const PmonSnapshot *to)
{
    if (to->time_ns <= from->time_ns)
        return pmon_cell_gap(_("No time passed between the two readings."));
    return pmon_binding_evaluate(plan, pmon_plan_binding(plan, 0, column), counter_in_period,
                                 &(Period){from, to});
}

double pmon_total_of(double rate, double seconds)
{
    /* Dividing and multiplying by the time leaves a whole count a hair off. */
    double total = rate * seconds;
    return fabs(total - round(total)) <= fabs(total) * 1e-12 ? round(total) : total;
}
