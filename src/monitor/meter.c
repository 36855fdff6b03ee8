#include "monitor/meter.h"

#include "monitor/allocate.h"
#include "monitor/arithmetic.h"
#include "monitor/describe.h"
#include "monitor/planner.h"
#include "source/perf_group.h"

/* A group that was enabled for less of a period is asked whether its CPU went offline. */
#define ALWAYS_ENABLED 0.9999

struct PmonMeter {
    PmonPlan *plan;
    PmonSchema *schema; /* NULL until it is asked for */
    gsize snapshot_size;
};

typedef struct {
    const PmonSnapshot *from, *to;
} Period;

static PmonReading *reading_in(const PmonSnapshot *snapshot, const PmonStream *stream)
{
    return (PmonReading *)((char *)snapshot + stream->snapshot_offset);
}

PmonMeter *pmon_meter_new_blind_to_execs(PmonCatalog *catalog, const PmonRequest *request)
{
    PmonMeter *meter = g_new(PmonMeter, 1);
    *meter =
        (PmonMeter){.plan = pmon_plan_new(catalog, request), .snapshot_size = sizeof(PmonSnapshot)};
    pmon_plan_allocate(meter->plan, G_MAXUINT);
    for (guint i = 0; i < meter->plan->streams->len; i++) {
        PmonStream *stream = meter->plan->streams->pdata[i];
        stream->snapshot_offset = meter->snapshot_size;
        meter->snapshot_size += pmon_source_reading_size(stream->source);
    }
    return meter;
}

PmonMeter *pmon_meter_new(PmonCatalog *catalog, const PmonRequest *request)
{
    PmonMeter *meter = pmon_meter_new_blind_to_execs(catalog, request);
    pmon_plan_watch_execs(meter->plan, &request->target);
    return meter;
}

void pmon_meter_free(PmonMeter *meter)
{
    g_clear_pointer(&meter->schema, pmon_schema_unref);
    pmon_plan_free(meter->plan);
    g_free(meter);
}

const PmonSchema *pmon_meter_schema(PmonMeter *meter)
{
    if (pmon_plan_learn_columns(meter->plan))
        g_clear_pointer(&meter->schema, pmon_schema_unref);
    if (!meter->schema)
        meter->schema = pmon_plan_describe(meter->plan);
    return meter->schema;
}

void pmon_meter_attach(PmonMeter *meter)
{
    if (meter->plan->exec_watch)
        pmon_exec_watch_attach(meter->plan->exec_watch);
}

void pmon_meter_look_at_program(PmonMeter *meter)
{
    if (meter->plan->exec_watch)
        pmon_exec_watch_look(meter->plan->exec_watch, TRUE);
}

PmonSnapshot *pmon_meter_new_snapshot(const PmonMeter *meter)
{
    const PmonPlan *plan = meter->plan;
    PmonSnapshot *snapshot = g_malloc0(meter->snapshot_size);
    snapshot->lone_fd = -1;
    if (plan->streams->len == 1) {
        const PmonSource *source = ((PmonStream *)plan->streams->pdata[0])->source;
        snapshot->lone_fd = pmon_perf_group_lone_fd(source);
        snapshot->lone_size =
            sizeof(PmonReading) - offsetof(PmonReading, n_read) + source->n_slots * sizeof(guint64);
    }
    return snapshot;
}

void pmon_meter_take_snapshot(const PmonMeter *meter, PmonSnapshot *snapshot)
{
    const PmonPlan *plan = meter->plan;
    PmonKernel *kernel = plan->machine->host->kernel;
    if (plan->exec_watch)
        pmon_exec_watch_drain(plan->exec_watch);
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
    if (stream->at.kind != PMON_ATTACH_CPU || from->state != PMON_READING_OK ||
        to->state != PMON_READING_OK ||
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
    double seconds = pmon_seconds_between(period->from, period->to);
    PmonCell cell = pmon_counter_between(counter, reading_in(period->from, counter->stream),
                                         reading_in(period->to, counter->stream), seconds);
    return pmon_counter_unless_coarse(counter, cell, seconds, PMON_TICKS_IN_RUN);
}

PmonCell pmon_meter_cell(const PmonMeter *meter, guint entity, guint column,
                         const PmonSnapshot *from, const PmonSnapshot *to)
{
    const PmonPlan *plan = meter->plan;
    const PmonBinding *binding = pmon_plan_binding(plan, entity, column);
    if (binding->verdict.reason)
        return pmon_cell_absent(binding->verdict);
    if (to->time_ns <= from->time_ns)
        return pmon_cell_gap(PMON_REASON_NO_TIME);
    if (to->asleep_ns - from->asleep_ns > PMON_SHORTEST_SUSPEND_NS)
        return pmon_cell_gap(PMON_REASON_SUSPENDED);
    if (plan->exec_watch)
        pmon_exec_watch_look(plan->exec_watch, FALSE);
    PmonCell cell = pmon_binding_evaluate(plan, binding, pmon_seconds_between(from, to),
                                          counter_in_period, &(Period){from, to});
    return pmon_plan_unless_escaped(plan, binding, cell, from->time_ns, to->time_ns);
}

double pmon_meter_running_ns(const PmonMeter *meter, guint entity, guint column,
                             const PmonSnapshot *from, const PmonSnapshot *to)
{
    const PmonBinding *binding = pmon_plan_binding(meter->plan, entity, column);
    double sum = 0;
    for (const PmonPart *part = binding->parts; part < binding->parts + binding->n_parts; part++) {
        for (guint i = 0; i < part->inputs->len; i++) {
            const PmonInput *input = pmon_part_input(part, i);
            const PmonStream *stream = input->counter->stream;
            if (!stream || input->event || (input->is_common && part != binding->parts))
                continue;
            sum += stream->group ? (double)(reading_in(to, stream)->running_ns -
                                            reading_in(from, stream)->running_ns)
                                 : (double)(to->time_ns - from->time_ns);
        }
    }
    return sum;
}

PmonFrame pmon_meter_frame(const PmonMeter *meter, const PmonSnapshot *from, const PmonSnapshot *to,
                           PmonCell *cells)
{
    const PmonPlan *plan = meter->plan;
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++)
        cells[i] = pmon_meter_cell(meter, i / plan->n_columns, i % plan->n_columns, from, to);
    PmonKernel *kernel = plan->machine->host->kernel;
    gint64 end_ns = to->time_ns + to->asleep_ns;
    gint64 age_ns = pmon_kernel_frame_time_ns(kernel) - end_ns;
    return (PmonFrame){
        .start_ns = from->time_ns + from->asleep_ns,
        .end_ns = end_ns,
        .wall_us = g_get_real_time() - age_ns / 1000,
        .n_entities = plan->n_entities,
        .n_columns = plan->n_columns,
        .cells = cells,
    };
}

double pmon_total_of(double rate, double seconds)
{
    /* Dividing and multiplying by the time leaves a whole count a hair off. */
    double total = rate * seconds;
    return fabs(total - round(total)) <= fabs(total) * 1e-12 ? round(total) : total;
}
