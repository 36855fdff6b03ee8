#include "monitor/monitor.h"

#include "host/cgroup.h"
#include "monitor/allocate.h"
#include "monitor/assembler.h"
#include "monitor/backend.h"
#include "monitor/crowding.h"
#include "monitor/describe.h"
#include "monitor/planner.h"

#define RETRY_NS (500 * PMON_NS_PER_MS)
/* What a cgroup does between its restart and the next poll is not counted. */
#define CGROUP_LATENCY_MS 100
/* The main loop looks this long after a deadline, when the backends are done. */
#define POLL_DELAY_NS (3 * PMON_NS_PER_MS)

struct PmonMonitor {
    PmonPlan *plan;
    PmonSchema *schema; /* NULL until it is asked for */
    PmonFrameFunc on_frame;
    GSourceOnceFunc after_poll;
    gpointer data;
    gint64 interval_ns, os_interval_ns, origin_ns, retry_ns;
    guint batch;
    GHashTable *backends; /* by attach point; NULL once finished */
    PmonAssembler assembler;
    PmonCrowding *crowding;
    GSource *timer;
};

static PmonStream *stream_at(const PmonMonitor *monitor, guint index)
{
    return monitor->plan->streams->pdata[index];
}

static gint64 now_ns(const PmonMonitor *monitor)
{
    return pmon_host_now(monitor->plan->machine->host);
}

static PmonBackend *backend_of(PmonMonitor *monitor, const PmonStream *stream, PmonVerdict *refusal)
{
    PmonAttachPoint at = pmon_attach_stand_in(stream->at);
    at = at.kind == PMON_ATTACH_CPU ? at : PMON_AT_SYSTEM;
    g_autofree char *key = pmon_attach_key(at);
    PmonBackend *backend = g_hash_table_lookup(monitor->backends, key);
    if (backend)
        return backend;
    backend = pmon_backend_new(monitor->plan, at, monitor->origin_ns, refusal);
    if (backend)
        g_hash_table_insert(monitor->backends, g_steal_pointer(&key), backend);
    return backend;
}

/* The first readings come one after another, with no slower work between them. */
static void start_tracks(PmonMonitor *monitor, guint first, gboolean may_use_timer)
{
    const PmonPlan *plan = monitor->plan;
    for (guint i = first; i < plan->streams->len; i++) {
        PmonSource *source = stream_at(monitor, i)->source;
        if (source->min_period_ns)
            source->min_period_ns = MAX(source->min_period_ns, monitor->os_interval_ns);
        pmon_track_new(stream_at(monitor, i), plan->machine->host, monitor->interval_ns,
                       monitor->batch);
    }
    for (guint i = first; i < plan->streams->len; i++)
        pmon_track_start(stream_at(monitor, i)->reader, may_use_timer);
}

static void add_to_backends(PmonMonitor *monitor, guint first)
{
    for (guint i = first; i < monitor->plan->streams->len;) {
        PmonStream *stream = stream_at(monitor, i);
        PmonVerdict refusal = PMON_VERDICT_OK;
        PmonBackend *backend = backend_of(monitor, stream, &refusal);
        if (backend) {
            pmon_backend_add(backend, stream->reader);
            i++;
        } else {
            pmon_track_free(stream->reader);
            pmon_plan_refuse(monitor->plan, stream, refusal);
        }
    }
}

static GHashTable *new_backends(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)pmon_backend_free);
}

PmonMonitor *pmon_monitor_new(PmonCatalog *catalog, const PmonRequest *request,
                              PmonFrameFunc on_frame, gpointer data)
{
    guint latency_ms =
        request->target.cgroup ? MIN(request->latency_ms, CGROUP_LATENCY_MS) : request->latency_ms;
    PmonMonitor *monitor = g_new(PmonMonitor, 1);
    *monitor = (PmonMonitor){
        .plan = pmon_plan_new(catalog, request),
        .on_frame = on_frame,
        .data = data,
        .interval_ns = request->interval_ms * PMON_NS_PER_MS,
        .os_interval_ns = request->os_interval_ms * PMON_NS_PER_MS,
        .batch = MAX(1, latency_ms / request->interval_ms),
        .backends = new_backends(),
    };
    monitor->crowding = pmon_crowding_new(monitor->plan);
    pmon_plan_allocate(monitor->plan, G_MAXUINT);
    pmon_plan_watch_execs(monitor->plan, &request->target);
    start_tracks(monitor, 0, TRUE);
    monitor->origin_ns = now_ns(monitor);
    for (guint i = 0; i < monitor->plan->streams->len; i++) {
        PmonTrack *track = stream_at(monitor, i)->reader;
        monitor->origin_ns = MIN(monitor->origin_ns, track->to->time_ns);
        track->has_joined = TRUE;
    }
    monitor->retry_ns = monitor->origin_ns + RETRY_NS;
    pmon_assembler_init(&monitor->assembler, monitor->plan, monitor->interval_ns,
                        monitor->origin_ns);
    add_to_backends(monitor, 0);
    return monitor;
}

void pmon_monitor_free(PmonMonitor *monitor)
{
    if (monitor->timer) {
        g_source_destroy(monitor->timer);
        g_source_unref(monitor->timer);
    }
    g_clear_pointer(&monitor->backends, g_hash_table_unref);
    for (guint i = 0; i < monitor->plan->streams->len; i++)
        pmon_track_free(stream_at(monitor, i)->reader);
    pmon_assembler_clear(&monitor->assembler);
    pmon_crowding_free(monitor->crowding);
    g_clear_pointer(&monitor->schema, pmon_schema_unref);
    pmon_plan_free(monitor->plan);
    g_free(monitor);
}

const PmonPlan *pmon_monitor_plan(const PmonMonitor *monitor)
{
    return monitor->plan;
}

const PmonSchema *pmon_monitor_schema(PmonMonitor *monitor)
{
    if (monitor->schema && pmon_plan_is_described(monitor->plan, monitor->schema))
        return monitor->schema;
    g_autoptr(PmonSchema) outdated = monitor->schema;
    monitor->schema = pmon_plan_describe(monitor->plan);
    monitor->schema->interval_ms = monitor->interval_ns / PMON_NS_PER_MS;
    monitor->schema->origin_ns = monitor->origin_ns;
    return monitor->schema;
}

PmonSchema *pmon_monitor_preview(PmonCatalog *catalog, const PmonRequest *request)
{
    g_autoptr(PmonPlan) plan = pmon_plan_new(catalog, request);
    PmonSchema *schema = pmon_plan_describe(plan);
    schema->interval_ms = request->interval_ms;
    return schema;
}

static void drop_stream(PmonMonitor *monitor, PmonStream *stream, PmonReadingState state)
{
    if (monitor->backends)
        pmon_backend_remove(backend_of(monitor, stream, &(PmonVerdict){0}), stream->reader);
    pmon_track_free(stream->reader);
    pmon_plan_drop(monitor->plan, stream, state);
}

static void drop_ended_streams(PmonMonitor *monitor)
{
    for (guint i = monitor->plan->streams->len; i-- > 0;) {
        PmonStream *stream = stream_at(monitor, i);
        const PmonReading *front = pmon_track_peek(stream->reader, 0);
        PmonReadingState state = front ? front->state : PMON_READING_OK;
        if (state == PMON_READING_OK)
            continue;
        drop_stream(monitor, stream, state);
        /* Let the gap show before its counters are opened again. */
        monitor->retry_ns = G_MAXINT64;
    }
}

static void deliver_frames(PmonMonitor *monitor, gboolean is_closing)
{
    for (PmonFrame frame;;) {
        drop_ended_streams(monitor);
        if (!pmon_assembler_next(&monitor->assembler, is_closing, &frame))
            return;
        if (monitor->retry_ns == G_MAXINT64)
            monitor->retry_ns = 0;
        if (pmon_plan_learn_columns(monitor->plan))
            g_clear_pointer(&monitor->schema, pmon_schema_unref);
        pmon_crowding_note(monitor->crowding, &frame);
        monitor->on_frame(&frame, monitor->data);
    }
}

static gboolean has_new_cgroup(const PmonMonitor *monitor)
{
    const PmonPlan *plan = monitor->plan;
    if (!plan->target.cgroup || monitor->retry_ns == G_MAXINT64)
        return FALSE;
    for (guint i = 0; i < plan->n_entities * plan->n_columns; i++) {
        const PmonReason *reason = plan->bindings[i].verdict.reason;
        if (reason && reason->code == PMON_REASON_CGROUP_REMOVED)
            return pmon_cgroup_identity(plan->machine->host, plan->target.cgroup) != 0;
    }
    return FALSE;
}

void pmon_monitor_poll(PmonMonitor *monitor)
{
    if (!monitor->backends)
        return;
    deliver_frames(monitor, FALSE);
    if (now_ns(monitor) < monitor->retry_ns && !has_new_cgroup(monitor))
        return;
    g_autoptr(GPtrArray) crowded = pmon_crowding_take_streams(monitor->crowding);
    for (guint i = 0; i < crowded->len; i++)
        drop_stream(monitor, crowded->pdata[i], PMON_READING_EVICTED);
    guint first = monitor->plan->streams->len;
    pmon_plan_retry(monitor->plan);
    /* A kernel timer started now would be out of step with the deadlines. */
    start_tracks(monitor, first, FALSE);
    add_to_backends(monitor, first);
    monitor->retry_ns = now_ns(monitor) + RETRY_NS * 9 / 10;
}

void pmon_monitor_finish(PmonMonitor *monitor)
{
    if (!monitor->backends)
        return;
    g_clear_pointer(&monitor->backends, g_hash_table_unref);
    /* First make room in the rings. */
    deliver_frames(monitor, FALSE);
    for (guint i = 0; i < monitor->plan->streams->len; i++)
        pmon_track_collect(stream_at(monitor, i)->reader, TRUE);
    deliver_frames(monitor, TRUE);
}

void pmon_monitor_cut(PmonMonitor *monitor)
{
    if (!monitor->backends)
        return;
    pmon_monitor_finish(monitor);
    monitor->backends = new_backends();
    add_to_backends(monitor, 0);
}

guint pmon_monitor_drops(const PmonMonitor *monitor)
{
    guint drops = 0;
    for (guint i = 0; i < monitor->plan->streams->len; i++)
        drops += g_atomic_int_get(&((PmonTrack *)stream_at(monitor, i)->reader)->drops);
    return drops;
}

static void schedule_poll(PmonMonitor *monitor)
{
    gint64 step_ns = monitor->interval_ns * monitor->batch, now = now_ns(monitor);
    gint64 deadline_ns = now - (now - monitor->origin_ns) % step_ns;
    gint64 next_ns = deadline_ns + POLL_DELAY_NS > now ? deadline_ns + POLL_DELAY_NS
                                                       : deadline_ns + step_ns + POLL_DELAY_NS;
    /* While nothing is counted, the rows are all gaps, and can wait for the next try. */
    if (next_ns - now > RETRY_NS * 11 / 10 ||
        (!monitor->plan->streams->len && !monitor->plan->target.cgroup))
        next_ns = now + RETRY_NS;
    g_source_set_ready_time(monitor->timer, g_get_monotonic_time() + (next_ns - now) / 1000 + 1);
}

static gboolean on_timer(gpointer data)
{
    PmonMonitor *monitor = data;
    pmon_monitor_poll(monitor);
    schedule_poll(monitor);
    if (monitor->after_poll)
        monitor->after_poll(monitor->data);
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch_timer(GSource *source, GSourceFunc callback, gpointer data)
{
    return callback(data);
}

void pmon_monitor_attach(PmonMonitor *monitor, GSourceOnceFunc after_poll)
{
    static GSourceFuncs funcs = {.dispatch = dispatch_timer};
    monitor->after_poll = after_poll;
    monitor->timer = g_source_new(&funcs, sizeof(GSource));
    g_source_set_callback(monitor->timer, on_timer, monitor, NULL);
    schedule_poll(monitor);
    g_source_attach(monitor->timer, NULL);
    if (monitor->plan->exec_watch)
        pmon_exec_watch_attach(monitor->plan->exec_watch);
}
