#include "monitor/snapshot.h"

#include <glib/gi18n-lib.h>

#include "monitor/arithmetic.h"
#include "source/perf_group.h"

#define SHORTEST_SUSPEND_NS (50 * PMON_NS_PER_MS)
/* A group that was enabled for less of a period is asked whether its CPU went offline. */
#define ALWAYS_ENABLED 0.9999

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
    PmonSnapshot *snapshot = g_malloc0(size);
    snapshot->lone_fd = -1;
    if (plan->streams->len == 1) {
        const PmonSource *source = ((PmonStream *)plan->streams->pdata[0])->source;
        snapshot->lone_fd = pmon_perf_group_lone_fd(source);
        snapshot->lone_size =
            sizeof(PmonReading) - offsetof(PmonReading, n_read) + source->n_slots * sizeof(guint64);
    }
    return snapshot;
}

void pmon_plan_take_snapshot(const PmonPlan *plan, PmonSnapshot *snapshot)
{
    PmonKernel *kernel = plan->machine->host->kernel;
    /* A preemption can make one answer too small. */
    gint64 first_ns = kernel->asleep_ns(kernel), second_ns = kernel->asleep_ns(kernel);
    snapshot->asleep_ns = MAX(first_ns, second_ns);
    snapshot->time_ns = snapshot->asleep_checked_ns = kernel->now_ns(kernel);
    for (guint i = 0; i < plan->streams->len; i++) {
        const PmonStream *stream = plan->streams->pdata[i];
        stream->source->ops->read(stream->source, reading_in(snapshot, stream));
    }
}

/* A group's own clock stops for good with its CPU, even if the CPU comes back. A shortfall alone
 * proves nothing, since the two clocks drift and are not read at the same moment. */
static gboolean went_offline(const PmonStream *stream, const Period *period)
{
    const PmonReading *from = reading_in(period->from, stream),
                      *to = reading_in(period->to, stream);
    if (stream->cpu < 0 || from->state != PMON_READING_OK || to->state != PMON_READING_OK ||
        (double)(to->enabled_ns - from->enabled_ns) >=
            ALWAYS_ENABLED * (double)(period->to->time_ns - period->from->time_ns))
        return FALSE;
    PmonReading *now = g_alloca0(pmon_source_reading_size(stream->source));
    stream->source->ops->read(stream->source, now);
    return now->enabled_ns == to->enabled_ns;
}

static PmonCell counter_in_period(const PmonCounter *counter, gconstpointer data)
{
    const Period *period = data;
    if (went_offline(counter->stream, period))
        return pmon_cell_absent(pmon_verdict(PMON_REASON_CPU_WENT_OFFLINE));
    return pmon_counter_between(counter, reading_in(period->from, counter->stream),
                                reading_in(period->to, counter->stream),
                                pmon_seconds_between(period->from, period->to));
}

PmonCell pmon_plan_cell_between(const PmonPlan *plan, guint column, const PmonSnapshot *from,
                                const PmonSnapshot *to)
{
    const PmonBinding *binding = pmon_plan_binding(plan, 0, column);
    if (binding->verdict.reason)
        return pmon_cell_absent(binding->verdict);
    if (to->time_ns <= from->time_ns)
        return pmon_cell_gap(PMON_REASON_NO_TIME);
    if (to->asleep_ns - from->asleep_ns > SHORTEST_SUSPEND_NS)
        return pmon_cell_gap(PMON_REASON_SUSPENDED);
    return pmon_binding_evaluate(plan, binding, pmon_seconds_between(from, to), counter_in_period,
                                 &(Period){from, to});
}

double pmon_total_of(double rate, double seconds)
{
    /* Dividing and multiplying by the time leaves a whole count a hair off. */
    double total = rate * seconds;
    return fabs(total - round(total)) <= fabs(total) * 1e-12 ? round(total) : total;
}
