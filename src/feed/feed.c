#include "feed/provider.h"

static void pass_schema(PmonSink *outlet, const PmonSchema *schema)
{
    PmonFeed *feed = (PmonFeed *)outlet;
    pmon_schema_set(&feed->schema, schema);
    for (guint i = 0; i < feed->sinks->len; i++)
        pmon_sink_schema(feed->sinks->pdata[i], schema);
}

static void pass_frame(PmonSink *outlet, const PmonFrame *frame)
{
    const GPtrArray *sinks = ((PmonFeed *)outlet)->sinks;
    for (guint i = 0; i < sinks->len; i++)
        pmon_sink_frame(sinks->pdata[i], frame);
}

static void pass_samples(PmonSink *outlet, const PmonSampleBatch *batch)
{
    const GPtrArray *sinks = ((PmonFeed *)outlet)->sinks;
    for (guint i = 0; i < sinks->len; i++)
        pmon_sink_samples(sinks->pdata[i], batch);
}

gpointer pmon_feed_alloc(gsize size, const PmonFeedOps *ops)
{
    static const PmonSinkOps outlet = {
        .schema = pass_schema,
        .frame = pass_frame,
        .samples = pass_samples,
    };
    PmonFeed *feed = g_malloc0(size);
    *feed = (PmonFeed){.outlet = {&outlet}, .ops = ops, .sinks = g_ptr_array_new()};
    return feed;
}

void pmon_feed_free(PmonFeed *feed)
{
    feed->listener = (PmonFeedListener){0};
    g_ptr_array_set_size(feed->sinks, 0);
    pmon_feed_stop(feed);
    if (feed->ops->clear)
        feed->ops->clear(feed);
    g_clear_pointer(&feed->schema, pmon_schema_unref);
    g_ptr_array_unref(feed->sinks);
    g_free(feed);
}

gboolean pmon_feed_can(const PmonFeed *feed, PmonFeedAbility ability)
{
    return (feed->ops->abilities & ability) == ability;
}

void pmon_feed_listen(PmonFeed *feed, const PmonFeedListener *listener)
{
    feed->listener = *listener;
}

void pmon_feed_add_sink(PmonFeed *feed, PmonSink *sink)
{
    g_ptr_array_add(feed->sinks, sink);
    if (feed->schema)
        pmon_sink_schema(sink, feed->schema);
}

void pmon_feed_remove_sink(PmonFeed *feed, PmonSink *sink)
{
    g_ptr_array_remove(feed->sinks, sink);
}

gboolean pmon_feed_start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    pmon_feed_stop(feed);
    return feed->ops->start(feed, request, error);
}

void pmon_feed_catch_up(PmonFeed *feed)
{
    if (feed->ops->catch_up)
        feed->ops->catch_up(feed);
}

void pmon_feed_stop(PmonFeed *feed)
{
    feed->ops->stop(feed);
    feed->is_flowing = FALSE;
}

gboolean pmon_feed_is_flowing(const PmonFeed *feed)
{
    return feed->is_flowing;
}

gboolean pmon_feed_is_exhausted(const PmonFeed *feed)
{
    return feed->is_exhausted;
}

guint pmon_feed_merged_readings(const PmonFeed *feed)
{
    return feed->merged_readings;
}

const PmonSchema *pmon_feed_schema(const PmonFeed *feed)
{
    return feed->schema;
}

PmonOffer *pmon_feed_new_offer(PmonFeed *feed, const PmonTarget *target)
{
    return pmon_feed_can(feed, PMON_FEED_TAKES_REQUESTS) ? feed->ops->new_offer(feed, target)
                                                         : NULL;
}

void pmon_feed_sample(PmonFeed *feed, const PmonSampleRequest *request)
{
    if (pmon_feed_can(feed, PMON_FEED_SAMPLES))
        feed->ops->sample(feed, request);
}

void pmon_feed_settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data)
{
    if (pmon_feed_can(feed, PMON_FEED_SAMPLES)) {
        feed->ops->settle(feed, done, data);
    } else {
        pmon_feed_settle_now(feed);
        done(data);
    }
}

void pmon_feed_settle_now(PmonFeed *feed)
{
    if (feed->ops->settle_now)
        feed->ops->settle_now(feed);
}

void pmon_feed_end_delivery(PmonFeed *feed)
{
    if (feed->listener.delivered)
        feed->listener.delivered(feed, feed->listener.data);
}

void pmon_feed_tell(PmonFeed *feed, const char *text, gboolean is_error)
{
    if (feed->listener.told)
        feed->listener.told(feed, text, is_error, feed->listener.data);
}
