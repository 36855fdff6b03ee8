#include "feed/local.h"

#include "feed/local_offer.h"
#include "feed/local_samples.h"
#include "model/printable.h"
#include "monitor/thread_monitor.h"

typedef struct {
    PmonFeed feed;
    PmonContext *context;
    PmonMonitor *monitor;       /* NULL while nothing is counted */
    PmonThreadMonitor *threads; /* in its place, with an entity for each thread */
    PmonSchema *described;      /* the monitor's, as last passed on */
    PmonRequest *request;       /* the last one, or NULL */
    PmonLocalSamples *samples;
} Local;

/* What only open counters or a running publisher can tell is kept while there are none. */
static void keep_known_columns(PmonSchema *schema, const PmonSchema *earlier, gboolean is_preview)
{
    if (!earlier || earlier->n_entities != schema->n_entities)
        return;
    for (guint i = 0; i < MIN(schema->n_columns, earlier->n_columns); i++) {
        PmonColumn *column = &schema->columns[i];
        PmonVerdict verdict = is_preview ? earlier->columns[i].verdict : column->verdict;
        if (!g_str_equal(column->spec, earlier->columns[i].spec) ||
            !(is_preview || (column->unit_may_come && verdict.reason)))
            continue;
        pmon_column_clear(column);
        pmon_column_copy(column, &earlier->columns[i]);
        column->verdict = verdict;
        for (guint entity = 0; is_preview && entity < schema->n_entities; entity++)
            schema->verdicts[entity * schema->n_columns + i] =
                pmon_schema_verdict(earlier, entity, i);
    }
}

static void pass_on(Local *local, const PmonSchema *described)
{
    pmon_schema_set(&local->described, described);
    g_autoptr(PmonSchema) schema = pmon_schema_copy(described);
    schema->command = pmon_printable(local->request->command);
    if (!pmon_schema_has_threads(schema))
        keep_known_columns(schema, local->feed.schema, local->request->is_paused);
    pmon_sink_schema(&local->feed.outlet, schema);
}

static void follow_schema(Local *local)
{
    const PmonSchema *described = local->threads ? pmon_thread_monitor_schema(local->threads)
                                                 : pmon_monitor_schema(local->monitor);
    if (described != local->described)
        pass_on(local, described);
}

static void on_frame(const PmonFrame *frame, gpointer data)
{
    Local *local = data;
    follow_schema(local);
    pmon_sink_frame(&local->feed.outlet, frame);
}

/* At a long interval, a graph should not wait for the next frame to turn grey or live. */
static void after_poll(gpointer data)
{
    Local *local = data;
    follow_schema(local);
    g_autofree char *warning =
        local->threads ? pmon_thread_monitor_take_warning(local->threads) : NULL;
    if (warning)
        pmon_feed_tell(&local->feed, warning, FALSE);
    pmon_feed_end_delivery(&local->feed);
}

static void start_threads(Local *local)
{
    local->threads = pmon_thread_monitor_new(local->context->catalog, local->request,
                                             local->feed.schema, on_frame, local);
    follow_schema(local);
    local->feed.is_flowing = !local->request->is_paused;
    if (local->feed.is_flowing)
        pmon_thread_monitor_attach(local->threads, after_poll);
    else
        g_clear_pointer(&local->threads, pmon_thread_monitor_free);
}

static gboolean start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    Local *local = (Local *)feed;
    g_clear_pointer(&local->request, pmon_request_free);
    local->request = pmon_request_copy(request);
    if (request->split == PMON_SPLIT_PER_THREAD) {
        start_threads(local);
        return TRUE;
    }
    if (request->is_paused) {
        g_autoptr(PmonSchema) preview = pmon_monitor_preview(local->context->catalog, request);
        pass_on(local, preview);
        return TRUE;
    }
    local->monitor = pmon_monitor_new(local->context->catalog, request, on_frame, local);
    pmon_monitor_attach(local->monitor, after_poll);
    feed->is_flowing = TRUE;
    follow_schema(local);
    return TRUE;
}

static void stop(PmonFeed *feed)
{
    Local *local = (Local *)feed;
    if (local->monitor) {
        feed->merged_readings += pmon_monitor_drops(local->monitor);
        pmon_monitor_finish(local->monitor);
    }
    if (local->threads)
        pmon_thread_monitor_cut(local->threads);
    /* Only now, so that the last row is sampled to its end. */
    pmon_local_samples_pause(local->samples);
    g_clear_pointer(&local->monitor, pmon_monitor_free);
    g_clear_pointer(&local->threads, pmon_thread_monitor_free);
}

static void catch_up(PmonFeed *feed)
{
    Local *local = (Local *)feed;
    if (local->monitor)
        pmon_monitor_cut(local->monitor);
    if (local->threads)
        pmon_thread_monitor_cut(local->threads);
}

static void clear(PmonFeed *feed)
{
    Local *local = (Local *)feed;
    g_clear_pointer(&local->described, pmon_schema_unref);
    g_clear_pointer(&local->request, pmon_request_free);
    pmon_local_samples_free(local->samples);
}

static PmonOffer *new_offer(PmonFeed *feed, const PmonTarget *target)
{
    return pmon_local_offer_new(((Local *)feed)->context->catalog, target);
}

static void sample(PmonFeed *feed, const PmonSampleRequest *request)
{
    pmon_local_samples_request(((Local *)feed)->samples, request);
}

static void settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data)
{
    pmon_local_samples_settle(((Local *)feed)->samples, done, data);
}

static void settle_now(PmonFeed *feed)
{
    pmon_local_samples_settle_now(((Local *)feed)->samples);
}

PmonFeed *pmon_local_feed_new(PmonContext *context)
{
    static const PmonFeedOps ops = {
        .abilities = PMON_FEED_TAKES_REQUESTS | PMON_FEED_SAMPLES,
        .start = start,
        .stop = stop,
        .catch_up = catch_up,
        .clear = clear,
        .new_offer = new_offer,
        .sample = sample,
        .settle = settle,
        .settle_now = settle_now,
    };
    Local *local = pmon_feed_alloc(sizeof(Local), &ops);
    local->context = context;
    local->samples = pmon_local_samples_new(&local->feed, context);
    return &local->feed;
}
