#include "session/channel.h"

#include <glib/gi18n-lib.h>

#include "recording/save.h"
#include "session/live_recording.h"

/* A feed that sends what it likes is kept whole, however many rows; this stops an endless one. */
#define UNREQUESTED_BYTES ((gsize)1 << 30)

struct PmonChannel {
    PmonSink inlet; /* the feed's only sink */
    PmonFeed *feed;
    PmonDataset *dataset;
    PmonLiveRecording *recording;
    PmonTrigger *trigger;
    PmonRequest *request;
    PmonOffer *offer;
    PmonChannelListener listener;
    char *label, *description;
    int sampled;
    gboolean is_started, is_stopping, has_ended, has_samples_file;
    gboolean has_new_rows, has_new_state; /* since the listener last heard */
};

static void tell(PmonChannel *channel, const char *text, gboolean is_error, const char *recording)
{
    PmonNotice notice = {
        .text = (char *)text, .recording = (char *)recording, .is_error = is_error};
    channel->listener.told(&notice, channel->listener.data);
}

static void take_schema(PmonSink *inlet, const PmonSchema *schema)
{
    PmonChannel *channel = (PmonChannel *)inlet;
    pmon_sink_schema(pmon_trigger_sink(channel->trigger), schema);
    pmon_sink_schema(pmon_dataset_sink(channel->dataset), schema);
    pmon_sink_schema(pmon_live_recording_sink(channel->recording), schema);
    channel->has_new_state = TRUE;
}

static void take_frame(PmonSink *inlet, const PmonFrame *frame)
{
    PmonChannel *channel = (PmonChannel *)inlet;
    pmon_sink_frame(pmon_live_recording_sink(channel->recording), frame);
    /* The sliver that a change cuts off would draw one event as a towering rate. */
    if (channel->is_stopping && channel->request && !channel->has_ended &&
        frame->end_ns - frame->start_ns < channel->request->interval_ms * PMON_NS_PER_MS / 4)
        return;
    pmon_sink_frame(pmon_trigger_sink(channel->trigger), frame);
    pmon_sink_frame(pmon_dataset_sink(channel->dataset), frame);
    channel->has_new_rows = TRUE;
}

static void take_samples(PmonSink *inlet, const PmonSampleBatch *batch)
{
    PmonChannel *channel = (PmonChannel *)inlet;
    PmonSampling before = pmon_channel_sampling(channel), now = batch->sampling;
    pmon_sink_samples(pmon_trigger_sink(channel->trigger), batch);
    pmon_sink_samples(pmon_dataset_sink(channel->dataset), batch);
    pmon_sink_samples(pmon_live_recording_sink(channel->recording), batch);
    channel->has_new_state |= before.started_ns != now.started_ns ||
                              before.fallback != now.fallback || before.slowed != now.slowed;
}

static void follow_flow(PmonChannel *channel)
{
    PmonFlow flow = channel->has_ended                    ? PMON_FLOW_ENDED
                    : pmon_feed_is_flowing(channel->feed) ? PMON_FLOW_RUNNING
                    : channel->request                    ? PMON_FLOW_PAUSED
                                                          : PMON_FLOW_STILL;
    channel->has_new_state |= flow != pmon_dataset_flow(channel->dataset);
    pmon_dataset_set_flow(channel->dataset, flow);
}

static void on_delivered(PmonFeed *feed, gpointer data)
{
    PmonChannel *channel = data;
    follow_flow(channel);
    pmon_live_recording_tend(channel->recording, !pmon_feed_is_flowing(feed));
    pmon_sink_flush(pmon_trigger_sink(channel->trigger), !pmon_feed_is_flowing(feed), NULL);
    gboolean is_new = channel->has_new_rows || channel->has_new_state,
             only_rows = !channel->has_new_state;
    channel->has_new_rows = channel->has_new_state = FALSE;
    if (is_new)
        channel->listener.changed(channel, only_rows, channel->listener.data);
}

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer channel)
{
    tell(channel, text, is_error, NULL);
}

static void on_recording_news(const char *text, gboolean is_error, const char *path, gpointer data)
{
    PmonChannel *channel = data;
    channel->has_new_state = TRUE;
    tell(channel, text, is_error, path);
}

static void on_trigger_changed(gpointer data)
{
    PmonChannel *channel = data;
    channel->listener.changed(channel, FALSE, channel->listener.data);
}

static void on_caught(const PmonSpike *spike, const char *path, const char *summary, gpointer data)
{
    PmonChannel *channel = data;
    g_autofree char *text = g_strdup_printf(_("Caught at %s. It is saved as %s"), summary, path);
    PmonNotice notice = {
        .text = text, .recording = (char *)path, .is_catch = TRUE, .spike = *spike};
    channel->listener.told(&notice, channel->listener.data);
}

static void on_trigger_stopped(const char *why, gboolean is_error, gpointer channel)
{
    tell(channel, why, is_error, NULL);
}

PmonChannel *pmon_channel_new(PmonFeed *feed, const char *label, const char *description,
                              const PmonChannelListener *listener)
{
    static const PmonSinkOps inlet = {
        .schema = take_schema,
        .frame = take_frame,
        .samples = take_samples,
    };
    PmonChannel *channel = g_new(PmonChannel, 1);
    *channel = (PmonChannel){
        .inlet = {&inlet},
        .feed = feed,
        .dataset = pmon_dataset_new(pmon_feed_can(feed, PMON_FEED_TAKES_REQUESTS)),
        .listener = *listener,
        .label = g_strdup(label),
        .description = g_strdup(description),
        .sampled = PMON_SAMPLE_CPU_TIME,
    };
    if (!pmon_feed_can(feed, PMON_FEED_TAKES_REQUESTS))
        pmon_samples_set_limits(pmon_dataset_samples(channel->dataset), PMON_FILE_SAMPLE_LIMITS);
    PmonTriggerListener catches = {.changed = on_trigger_changed,
                                   .saved = on_caught,
                                   .stopped = on_trigger_stopped,
                                   .data = channel};
    channel->trigger = pmon_trigger_new(channel->dataset, feed, &catches);
    channel->recording =
        pmon_live_recording_new(feed, channel->dataset, on_recording_news, channel);
    pmon_feed_add_sink(feed, &channel->inlet);
    pmon_feed_listen(
        feed, &(PmonFeedListener){.delivered = on_delivered, .told = on_told, .data = channel});
    return channel;
}

void pmon_channel_free(PmonChannel *channel)
{
    pmon_channel_stop(channel);
    pmon_live_recording_finish(channel->recording);
    pmon_channel_forget_offer(channel);
    pmon_trigger_free(channel->trigger);
    pmon_feed_free(channel->feed);
    pmon_live_recording_free(channel->recording);
    pmon_dataset_free(channel->dataset);
    g_clear_pointer(&channel->request, pmon_request_free);
    g_free(channel->label);
    g_free(channel->description);
    g_free(channel);
}

const PmonDataset *pmon_channel_dataset(const PmonChannel *channel)
{
    return channel->dataset;
}

const char *pmon_channel_description(const PmonChannel *channel)
{
    return channel->description;
}

gboolean pmon_channel_can(const PmonChannel *channel, PmonFeedAbility ability)
{
    return pmon_feed_can(channel->feed, ability);
}

PmonOffer *pmon_channel_offer(PmonChannel *channel)
{
    if (!channel->offer && channel->request)
        channel->offer = pmon_feed_new_offer(channel->feed, &channel->request->target);
    return channel->offer;
}

void pmon_channel_forget_offer(PmonChannel *channel)
{
    g_clear_pointer(&channel->offer, pmon_offer_free);
}

void pmon_channel_set_request(PmonChannel *channel, const PmonRequest *request)
{
    g_clear_pointer(&channel->request, pmon_request_free);
    channel->request = pmon_request_copy(request);
}

gboolean pmon_channel_start(PmonChannel *channel, GError **error)
{
    pmon_channel_stop(channel);
    if (channel->request)
        channel->request->is_paused |= channel->has_ended;
    channel->is_started = pmon_feed_start(channel->feed, channel->request, error);
    if (!channel->request)
        pmon_dataset_limit_growth(channel->dataset, UNREQUESTED_BYTES);
    follow_flow(channel);
    pmon_live_recording_tend(channel->recording, TRUE);
    return channel->is_started;
}

void pmon_channel_stop(PmonChannel *channel)
{
    channel->is_stopping = TRUE;
    pmon_feed_stop(channel->feed);
    channel->is_started = channel->is_stopping = FALSE;
    pmon_sink_flush(pmon_trigger_sink(channel->trigger), TRUE, NULL);
    follow_flow(channel);
}

gboolean pmon_channel_is_started(const PmonChannel *channel)
{
    return channel->is_started;
}

void pmon_channel_end(PmonChannel *channel)
{
    channel->has_ended = TRUE;
    pmon_channel_stop(channel);
    pmon_channel_set_recording(channel, NULL, FALSE);
    pmon_trigger_disarm(channel->trigger);
}

void pmon_channel_set_recording(PmonChannel *channel, const char *folder, gboolean recording)
{
    if (recording)
        pmon_live_recording_start(channel->recording, folder, channel->label);
    else
        pmon_live_recording_stop(channel->recording);
}

gboolean pmon_channel_is_recording(const PmonChannel *channel)
{
    return pmon_live_recording_is_on(channel->recording);
}

gboolean pmon_channel_save(PmonChannel *channel, const char *path, gint64 from_ns, gint64 to_ns,
                           GError **error)
{
    pmon_feed_settle_now(channel->feed);
    return pmon_recording_save(channel->dataset, from_ns, to_ns, path, error);
}

PmonDataset *pmon_channel_copy(PmonChannel *channel, gint64 from_ns, gint64 to_ns)
{
    PmonDataset *copy = pmon_dataset_new(FALSE);
    pmon_samples_set_limits(pmon_dataset_samples(copy), PMON_FILE_SAMPLE_LIMITS);
    pmon_feed_settle_now(channel->feed);
    pmon_dataset_replay(channel->dataset, from_ns, to_ns, pmon_dataset_sink(copy), NULL);
    return copy;
}

PmonTrigger *pmon_channel_trigger(const PmonChannel *channel)
{
    return channel->trigger;
}

void pmon_channel_set_sampled(PmonChannel *channel, int sampled)
{
    channel->sampled = sampled;
}

int pmon_channel_sampled(const PmonChannel *channel)
{
    return channel->sampled;
}

void pmon_channel_sample(PmonChannel *channel, gboolean sampling)
{
    const PmonSchema *schema = pmon_dataset_schema(channel->dataset);
    gboolean has_column =
        schema && channel->sampled >= 0 && channel->sampled < (int)schema->n_columns;
    /* A recording that has just stopped still waits for its last samples. */
    if (!sampling && channel->request && pmon_channel_sampling(channel).started_ns &&
        pmon_live_recording_takes_samples(channel->recording))
        pmon_feed_settle_now(channel->feed);
    if (channel->request)
        pmon_feed_sample(channel->feed,
                         &(PmonSampleRequest){
                             .is_on = sampling,
                             .spec = has_column ? schema->columns[channel->sampled].spec : NULL,
                             .target = channel->request->target,
                             /* A stall is asked about only when it has passed. */
                             .detail = PMON_SAMPLE_WAITS,
                             .is_recorded = pmon_live_recording_takes_samples(channel->recording) ||
                                            pmon_trigger_is_busy(channel->trigger),
                         });
}

PmonSampling pmon_channel_sampling(const PmonChannel *channel)
{
    return pmon_samples_sampling(pmon_dataset_samples(channel->dataset));
}

void pmon_channel_note_samples_file(PmonChannel *channel)
{
    channel->has_samples_file = TRUE;
}

gboolean pmon_channel_has_samples_file(const PmonChannel *channel)
{
    return channel->has_samples_file;
}

gboolean pmon_channel_samples_in_part(const PmonChannel *channel)
{
    PmonSampling sampling = pmon_channel_sampling(channel);
    return sampling.user_only || sampling.no_stacks.unlockable || sampling.no_waits.unlockable ||
           sampling.no_wait_stacks.unlockable;
}

typedef struct {
    PmonSamples *samples;
    PmonSampleQuery *query;
    GCancellable *cancellable;
    GAsyncReadyCallback callback;
    gpointer data;
} Ranking;

static void rank(gpointer data)
{
    g_autofree Ranking *ranking = data;
    pmon_samples_query_async(ranking->samples, ranking->query, ranking->cancellable,
                             ranking->callback, ranking->data);
    pmon_samples_free(ranking->samples);
    pmon_sample_query_free(ranking->query);
    g_clear_object(&ranking->cancellable);
}

void pmon_channel_query_async(PmonChannel *channel, const PmonSampleQuery *query,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data)
{
    Ranking ranking = {
        .samples = pmon_samples_ref(pmon_dataset_samples(channel->dataset)),
        .query = pmon_sample_query_copy(query),
        .cancellable = cancellable ? g_object_ref(cancellable) : NULL,
        .callback = callback,
        .data = data,
    };
    pmon_feed_settle(channel->feed, rank, g_memdup2(&ranking, sizeof ranking));
}
