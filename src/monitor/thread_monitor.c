#include "monitor/thread_monitor.h"

#include <glib/gi18n-lib.h>

#include "host/exec_watch.h"
#include "monitor/thread_roll.h"

struct PmonThreadMonitor {
    PmonKernel *kernel;
    PmonRequest *request;
    PmonThreadRoll *roll;
    PmonExecWatch *exec_watch;
    PmonSchema *model; /* has the columns, as they are for one thread */
    PmonSchema *schema;
    PmonFrameFunc on_frame;
    GSourceOnceFunc after_poll;
    gpointer data;
    gint64 origin_ns, read_ns, asleep_ns;
    GSource *timer;
    gboolean has_warned;
};

static PmonRolledThread *thread_at(const PmonThreadMonitor *monitor, guint index)
{
    return monitor->roll->threads->pdata[index];
}

/* All get one time, so that a rate times the frame's length is the count. */
static void take_snapshots(PmonThreadMonitor *monitor)
{
    monitor->read_ns = monitor->kernel->now_ns(monitor->kernel);
    monitor->asleep_ns = MAX(monitor->asleep_ns, monitor->kernel->asleep_ns(monitor->kernel));
    for (guint i = 0; i < monitor->roll->threads->len; i++) {
        PmonRolledThread *thread = thread_at(monitor, i);
        if (!thread->meter)
            continue;
        pmon_meter_take_snapshot(thread->meter, thread->to);
        thread->to->time_ns = monitor->read_ns;
    }
}

static void keep_snapshots(PmonThreadMonitor *monitor)
{
    for (guint i = 0; i < monitor->roll->threads->len; i++) {
        PmonRolledThread *thread = thread_at(monitor, i);
        PmonSnapshot *spare = thread->from;
        thread->from = thread->to;
        thread->to = spare || !thread->meter ? spare : pmon_meter_new_snapshot(thread->meter);
    }
}

/* Only open counters tell what is denied, or narrowed to user mode. */
static PmonSchema *find_model(const PmonThreadMonitor *monitor, PmonCatalog *catalog,
                              const PmonSchema *earlier)
{
    for (guint i = 0; i < monitor->roll->threads->len; i++) {
        if (thread_at(monitor, i)->meter)
            return pmon_schema_copy(pmon_meter_schema(thread_at(monitor, i)->meter));
    }
    PmonSchema *preview = pmon_monitor_preview(catalog, monitor->request);
    for (guint i = 0; earlier && i < MIN(preview->n_columns, earlier->n_columns); i++) {
        if (g_str_equal(preview->columns[i].spec, earlier->columns[i].spec))
            preview->columns[i].user_only = earlier->columns[i].user_only;
    }
    return preview;
}

PmonThreadMonitor *pmon_thread_monitor_new(PmonCatalog *catalog, const PmonRequest *request,
                                           const PmonSchema *earlier, PmonFrameFunc on_frame,
                                           gpointer data)
{
    const PmonHost *host = pmon_catalog_machine(catalog)->host;
    PmonThreadMonitor *monitor = g_new(PmonThreadMonitor, 1);
    *monitor = (PmonThreadMonitor){.kernel = host->kernel,
                                   .request = pmon_request_copy(request),
                                   .on_frame = on_frame,
                                   .data = data};
    monitor->request->interval_ms = MAX(request->interval_ms, PMON_MIN_THREAD_INTERVAL_MS);
    monitor->roll = pmon_thread_roll_new(catalog, monitor->request, earlier);
    monitor->request->target.kind = PMON_TARGET_PROCESS;
    monitor->exec_watch = request->is_paused ? NULL : pmon_exec_watch_new(host, &request->target);
    monitor->model = find_model(monitor, catalog, earlier);
    for (guint i = 0; i < monitor->model->n_columns; i++) {
        PmonColumn *column = &monitor->model->columns[i];
        if (!column->verdict.reason && (column->not_own || column->unit_may_come))
            column->verdict = pmon_verdict(PMON_REASON_NOT_A_THREADS);
    }
    take_snapshots(monitor);
    keep_snapshots(monitor);
    monitor->origin_ns = monitor->read_ns;
    return monitor;
}

void pmon_thread_monitor_free(PmonThreadMonitor *monitor)
{
    if (monitor->timer) {
        g_source_destroy(monitor->timer);
        g_source_unref(monitor->timer);
    }
    g_clear_pointer(&monitor->exec_watch, pmon_exec_watch_free);
    pmon_thread_roll_free(monitor->roll);
    pmon_request_free(monitor->request);
    pmon_schema_unref(monitor->model);
    g_clear_pointer(&monitor->schema, pmon_schema_unref);
    g_free(monitor);
}

static gboolean is_refused_for_all(const PmonThreadMonitor *monitor, guint column)
{
    PmonStatus status = monitor->model->columns[column].verdict.status;
    return status == PMON_STATUS_UNSUPPORTED || status == PMON_STATUS_INVALID;
}

static PmonVerdict verdict_of(const PmonThreadMonitor *monitor, const PmonRolledThread *thread,
                              guint column)
{
    if (is_refused_for_all(monitor, column))
        return monitor->model->columns[column].verdict;
    if (!thread->meter)
        return thread->lack;
    PmonVerdict verdict = pmon_meter_schema(thread->meter)->columns[column].verdict;
    /* It ended before its counters were open. */
    return verdict.status == PMON_STATUS_OFFLINE ? pmon_verdict(PMON_REASON_THREAD_ABSENT)
                                                 : verdict;
}

const PmonSchema *pmon_thread_monitor_schema(PmonThreadMonitor *monitor)
{
    if (monitor->schema && !monitor->roll->has_changed)
        return monitor->schema;
    monitor->roll->has_changed = FALSE;
    const PmonSchema *model = monitor->model;
    g_autoptr(PmonSchema) outdated = monitor->schema;
    PmonSchema *schema = monitor->schema =
        pmon_schema_new(monitor->roll->threads->len, model->n_columns);
    for (guint i = 0; i < model->n_columns; i++)
        pmon_column_copy(&schema->columns[i], &model->columns[i]);
    for (guint i = 0; i < schema->n_entities; i++) {
        schema->entities[i] = thread_at(monitor, i)->entity;
        for (guint column = 0; column < model->n_columns; column++)
            schema->verdicts[i * model->n_columns + column] =
                verdict_of(monitor, thread_at(monitor, i), column);
    }
    schema->processor = g_strdup(model->processor);
    schema->interval_ms = monitor->request->interval_ms;
    schema->share = model->share;
    schema->origin_ns = monitor->origin_ns;
    schema->has_wall_time = TRUE;
    return schema;
}

static PmonCell cell_of(const PmonThreadMonitor *monitor, const PmonRolledThread *thread,
                        guint column, PmonVerdict escape)
{
    PmonVerdict verdict = verdict_of(monitor, thread, column);
    if (verdict.reason)
        return pmon_cell_absent(verdict);
    if (!thread->from)
        return pmon_cell_gap(PMON_REASON_THREAD_ABSENT);
    return escape.reason ? pmon_cell_absent(escape)
                         : pmon_meter_cell(thread->meter, 0, column, thread->from, thread->to);
}

/* Groups that do not fit together take turns, and then neither these nor the program's own would
 * have a value. These give way. */
static void give_way(PmonThreadMonitor *monitor, const PmonFrame *frame)
{
    for (guint i = 0; !monitor->request->share && i < frame->n_entities * frame->n_columns; i++) {
        PmonRolledThread *thread = thread_at(monitor, i / frame->n_columns);
        const PmonReason *reason = frame->cells[i].verdict.reason;
        if (thread->meter && reason && reason->code == PMON_REASON_COUNTERS_TAKEN_IN_PART) {
            pmon_rolled_thread_close(thread, pmon_verdict(PMON_REASON_COUNTERS_TAKEN_AND_USED));
            monitor->roll->has_changed = TRUE;
        }
    }
}

void pmon_thread_monitor_cut(PmonThreadMonitor *monitor)
{
    gint64 from_ns = monitor->read_ns, start_ns = from_ns + monitor->asleep_ns;
    pmon_thread_roll_call(monitor->roll);
    take_snapshots(monitor);
    pmon_exec_watch_look(monitor->exec_watch, FALSE);
    PmonVerdict escape = pmon_exec_watch_verdict(monitor->exec_watch, from_ns, monitor->read_ns);
    guint n_columns = monitor->model->n_columns, n_cells = monitor->roll->threads->len * n_columns;
    g_autofree PmonCell *cells = g_new(PmonCell, n_cells);
    for (guint i = 0; i < n_cells; i++)
        cells[i] = cell_of(monitor, thread_at(monitor, i / n_columns), i % n_columns, escape);
    PmonFrame frame = {
        .start_ns = start_ns,
        .end_ns = monitor->read_ns + monitor->asleep_ns,
        .wall_us = g_get_real_time(),
        .n_entities = monitor->roll->threads->len,
        .n_columns = n_columns,
        .cells = cells,
    };
    monitor->on_frame(&frame, monitor->data);
    give_way(monitor, &frame);
    keep_snapshots(monitor);
    pmon_thread_roll_drop_leavers(monitor->roll);
}

char *pmon_thread_monitor_take_warning(PmonThreadMonitor *monitor)
{
    if (!monitor->roll->is_overfull || monitor->has_warned)
        return NULL;
    monitor->has_warned = TRUE;
    return g_strdup_printf(_("Only %d threads are shown at a time, and the program has more."),
                           PMON_MAX_COUNTED_THREADS);
}

static void schedule(PmonThreadMonitor *monitor)
{
    gint64 step_ns = monitor->request->interval_ms * PMON_NS_PER_MS;
    gint64 passed_ns = monitor->kernel->now_ns(monitor->kernel) - monitor->origin_ns;
    g_source_set_ready_time(monitor->timer,
                            g_get_monotonic_time() + (step_ns - passed_ns % step_ns) / 1000 + 1);
}

static gboolean on_timer(GSource *source, GSourceFunc unused, gpointer data)
{
    PmonThreadMonitor *monitor = data;
    pmon_thread_monitor_cut(monitor);
    schedule(monitor);
    monitor->after_poll(monitor->data);
    return G_SOURCE_CONTINUE;
}

void pmon_thread_monitor_attach(PmonThreadMonitor *monitor, GSourceOnceFunc after_poll)
{
    static GSourceFuncs funcs = {.dispatch = on_timer};
    monitor->after_poll = after_poll;
    monitor->timer = g_source_new(&funcs, sizeof(GSource));
    g_source_set_callback(monitor->timer, NULL, monitor, NULL);
    schedule(monitor);
    g_source_attach(monitor->timer, NULL);
    pmon_exec_watch_attach(monitor->exec_watch);
}
