#include "feed/local.h"

#include "feed/provider.h"
#include "monitor/monitor.h"

typedef struct {
    PmonFeed feed;
    PmonContext *context;
    PmonMonitor *monitor;  /* NULL while nothing is counted */
    PmonSchema *described; /* the monitor's, as last passed on */
    char *command;
} Local;

static void pass_on(Local *local, const PmonSchema *described)
{
    pmon_schema_set(&local->described, described);
    g_autoptr(PmonSchema) schema = pmon_schema_copy(described);
    schema->command = g_strdup(local->command);
    pmon_sink_schema(&local->feed.outlet, schema);
}

static void follow_schema(Local *local)
{
    const PmonSchema *described = pmon_monitor_schema(local->monitor);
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
    pmon_feed_end_delivery(&local->feed);
}

static gboolean start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    Local *local = (Local *)feed;
    g_free(local->command);
    local->command = g_strdup(request->command);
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
    if (!local->monitor)
        return;
    feed->merged_readings += pmon_monitor_drops(local->monitor);
    pmon_monitor_finish(local->monitor);
    g_clear_pointer(&local->monitor, pmon_monitor_free);
}

static void clear(PmonFeed *feed)
{
    Local *local = (Local *)feed;
    g_clear_pointer(&local->described, pmon_schema_unref);
    g_free(local->command);
}

PmonFeed *pmon_local_feed_new(PmonContext *context)
{
    static const PmonFeedOps ops = {
        .abilities = PMON_FEED_TAKES_REQUESTS,
        .start = start,
        .stop = stop,
        .clear = clear,
    };
    Local *local = pmon_feed_alloc(sizeof(Local), &ops);
    local->context = context;
    return &local->feed;
}
