#include "remote/agent_feeds.h"

#include <glib/gi18n-lib.h>

#include "feed/questions.h"
#include "model/error.h"
#include "recording/sample_encoder.h"
#include "remote/frame_coding.h"

#define DROPPED_NEWS_NS PMON_NS_PER_S

struct PmonAgentFeeds {
    PmonAgentState *state;
    GPtrArray *all;
    GPtrArray *settlings; /* that are under way */
};

typedef struct {
    PmonSink sink;
    PmonAgentState *state;
    guint number, run;
    PmonFeed *feed;
    PmonTarget target;
    PmonSampleEncoder *encoder;
    guint merged_readings; /* that the client knows of */
    PmonFrame dropped; /* without cells: the period that the client has yet to hear of, or none */
    const PmonSchema *unsent; /* the feed's, if it came while rows were dropped */
} Sender;

typedef struct {
    PmonAgentFeeds *feeds; /* NULL once they are gone */
    guint serial;
} Settling;

static void send_schema(Sender *sender)
{
    g_auto(PmonCoder) message = pmon_agent_message(sender->state, PMON_SAY_SCHEMA, sender->number);
    pmon_code_number(&message, sender->run, G_MAXUINT);
    pmon_code_schema(&message, (PmonSchema **)&sender->unsent);
    pmon_connection_send(sender->state->connection, &message);
    sender->unsent = NULL;
}

/* Threads that come and go give a new one with every row, and only the last is needed. */
static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    ((Sender *)sink)->unsent = schema;
}

static void send_frame(Sender *sender, const PmonFrame *frame)
{
    g_auto(PmonCoder) message = pmon_agent_message(sender->state, PMON_SAY_FRAME, sender->number);
    pmon_code_number(&message, !frame->cells, 1);
    pmon_put_frame(&message, frame);
    pmon_connection_send(sender->state->connection, &message);
}

static void send_dropped(Sender *sender)
{
    if (sender->dropped.end_ns)
        send_frame(sender, &sender->dropped);
    sender->dropped = (PmonFrame){0};
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    Sender *sender = (Sender *)sink;
    PmonFrame *dropped = &sender->dropped;
    if (pmon_agent_is_congested(sender->state)) {
        *dropped = (PmonFrame){.start_ns = dropped->end_ns ? dropped->start_ns : frame->start_ns,
                               .end_ns = frame->end_ns,
                               .wall_us = frame->wall_us};
        /* Else the last values would go on passing for the present ones. */
        if (dropped->end_ns - dropped->start_ns >= DROPPED_NEWS_NS)
            send_dropped(sender);
        return;
    }
    send_dropped(sender);
    if (sender->unsent)
        send_schema(sender);
    send_frame(sender, frame);
}

static void send_samples(const GString *bytes, gpointer data)
{
    Sender *sender = data;
    g_auto(PmonCoder) message = pmon_agent_message(sender->state, PMON_SAY_SAMPLES, sender->number);
    pmon_code_bytes(&message, bytes->str, bytes->len);
    pmon_connection_send(sender->state->connection, &message);
}

/* The definitions still go, since they name earlier samples too. */
static void add_without_samples(Sender *sender, const PmonSampleBatch *batch)
{
    PmonSampleLoss loss = {.from_ns = batch->from_ns,
                           .to_ns = batch->from_ns,
                           .reason =
                               pmon_verdict(PMON_REASON_LINK_SLOW, sender->state->host).reason};
    for (guint i = 0; i < batch->samples->len; i++) {
        const PmonSample *sample = &g_array_index(batch->samples, PmonSample, i);
        gint64 length_ns = sample->state == PMON_RUNNING ? 0 : (gint64)sample->weight;
        loss.from_ns = MIN(loss.from_ns, sample->time_ns - length_ns);
        loss.to_ns = MAX(loss.to_ns, sample->time_ns);
    }
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(PmonSample));
    g_autoptr(GArray) losses = g_array_copy(batch->losses);
    PmonSampleBatch thin = *batch;
    thin.samples = none;
    thin.losses = g_array_append_val(losses, loss);
    pmon_sample_encoder_add(sender->encoder, &thin);
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    Sender *sender = (Sender *)sink;
    if (batch->samples->len && pmon_agent_is_congested(sender->state))
        add_without_samples(sender, batch);
    else
        pmon_sample_encoder_add(sender->encoder, batch);
    pmon_sample_encoder_flush(sender->encoder);
}

static void on_delivered(PmonFeed *feed, gpointer data)
{
    Sender *sender = data;
    if (sender->unsent && !pmon_agent_is_congested(sender->state))
        send_schema(sender);
    pmon_connection_flush(sender->state->connection);
}

static void on_told(PmonFeed *feed, const char *text, gboolean is_error, gpointer data)
{
    Sender *sender = data;
    g_auto(PmonCoder) message = pmon_agent_message(sender->state, PMON_SAY_NEWS, sender->number);
    pmon_put_text(&message, text, PMON_TEXT_NAME);
    pmon_code_number(&message, is_error, 1);
    pmon_connection_send(sender->state->connection, &message);
}

static Sender *sender_new(PmonAgentState *state, guint number)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples};
    Sender *sender = g_new(Sender, 1);
    *sender = (Sender){.sink = {&ops},
                       .state = state,
                       .number = number,
                       .feed = pmon_computer_new_feed(state->computer),
                       .encoder = pmon_sample_encoder_new(send_samples, sender)};
    pmon_feed_add_sink(sender->feed, &sender->sink);
    pmon_feed_listen(sender->feed, &(PmonFeedListener){
                                       .delivered = on_delivered, .told = on_told, .data = sender});
    return sender;
}

static void sender_free(gpointer data)
{
    Sender *sender = data;
    pmon_feed_free(sender->feed);
    pmon_sample_encoder_free(sender->encoder);
    pmon_target_clear(&sender->target);
    g_free(sender);
}

static Sender *find(const PmonAgentFeeds *feeds, guint number)
{
    for (guint i = 0; i < feeds->all->len; i++) {
        if (((Sender *)feeds->all->pdata[i])->number == number)
            return feeds->all->pdata[i];
    }
    return NULL;
}

gboolean pmon_agent_complete_target(const PmonAgentState *state, PmonTarget *target, GError **error)
{
    if (!target->cpus) {
        *target = state->followed ? pmon_target_copy(&state->followed->target) : *target;
        return TRUE;
    }
    /* CPUs may have gone offline between two agents. */
    int first = pmon_cpus_at(target->cpus, 0);
    for (guint i = target->cpus->len; i--;) {
        if (!pmon_cpus_has(state->computer->online, pmon_cpus_at(target->cpus, i)))
            g_array_remove_index(target->cpus, i);
    }
    return target->cpus->len ||
           pmon_fail(
               error, "%s",
               pmon_reason_text(pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(first)).reason));
}

static void start(PmonAgentFeeds *feeds, guint number, PmonAgentMessage *message)
{
    PmonAgentState *state = feeds->state;
    guint run = pmon_code_number(message->fields, 0, G_MAXUINT);
    PmonRequest *request = g_new0(PmonRequest, 1);
    pmon_code_request(message->fields, request);
    Sender *sender = find(feeds, number);
    if (pmon_coder_require(message->fields, sender || feeds->all->len < PMON_MAX_REMOTE_FEEDS) &&
        pmon_agent_complete_target(state, &request->target, &message->error)) {
        if (!sender)
            g_ptr_array_add(feeds->all, sender = sender_new(state, number));
        pmon_feed_stop(sender->feed);
        request->is_paused |= !request->target.cpus && !state->followed;
        if (!request->is_paused && (request->split == PMON_SPLIT_NONE || feeds->all->len == 1))
            pmon_computer_avoid(state->computer, request->target.cpus);
        pmon_target_clear(&sender->target);
        sender->target = pmon_target_copy(&request->target);
        sender->run = run;
        sender->dropped = (PmonFrame){0};
        if (pmon_feed_start(sender->feed, request, &message->error))
            send_schema(sender);
    }
    pmon_request_free(request);
}

static void sample(Sender *sender, PmonAgentMessage *message)
{
    PmonSampleRequest request = {.target = sender->target};
    pmon_code_sample_request(message->fields, &request);
    /* A command may have started since the feed did. */
    if (!request.target.cpus && sender->state->followed)
        request.target = sender->state->followed->target;
    if (pmon_coder_is_sound(message->fields))
        pmon_feed_sample(sender->feed, &request);
}

static void on_settled(gpointer data)
{
    g_autofree Settling *settling = data;
    PmonAgentFeeds *feeds = settling->feeds;
    if (!feeds)
        return;
    g_ptr_array_remove(feeds->settlings, settling);
    g_auto(PmonCoder) answer = pmon_agent_answer(feeds->state, settling->serial);
    pmon_connection_send(feeds->state->connection, &answer);
    pmon_connection_flush(feeds->state->connection);
}

/* Reading symbols can take longer than the client waits for an echo. */
static void settle(PmonAgentFeeds *feeds, Sender *sender, PmonAgentMessage *message)
{
    Settling *settling = g_new(Settling, 1);
    *settling = (Settling){.feeds = feeds, .serial = message->subject};
    g_ptr_array_add(feeds->settlings, settling);
    message->is_answered_later = TRUE;
    pmon_feed_settle(sender->feed, on_settled, settling);
}

void pmon_agent_feeds_handle(PmonAgentFeeds *feeds, PmonAgentMessage *message)
{
    guint number = message->kind == PMON_TELL_CLOSE
                       ? message->subject
                       : pmon_code_number(message->fields, 0, G_MAXUINT);
    Sender *sender = find(feeds, number);
    if (message->kind == PMON_ASK_START) {
        start(feeds, number, message);
    } else if (!sender) {
        pmon_fail(&message->error, _("Nothing is being counted."));
    } else if (message->kind == PMON_TELL_CLOSE) {
        g_ptr_array_remove(feeds->all, sender);
    } else if (message->kind == PMON_ASK_STOP) {
        pmon_feed_stop(sender->feed);
        send_dropped(sender);
        pmon_code_number(message->answer,
                         pmon_feed_merged_readings(sender->feed) - sender->merged_readings,
                         G_MAXUINT);
        sender->merged_readings = pmon_feed_merged_readings(sender->feed);
    } else if (message->kind == PMON_ASK_CATCH_UP) {
        pmon_feed_catch_up(sender->feed);
        send_dropped(sender);
    } else if (message->kind == PMON_ASK_SAMPLE) {
        sample(sender, message);
    } else {
        settle(feeds, sender, message);
    }
}

PmonAgentFeeds *pmon_agent_feeds_new(PmonAgentState *state)
{
    PmonAgentFeeds *feeds = g_new(PmonAgentFeeds, 1);
    *feeds = (PmonAgentFeeds){.state = state,
                              .all = g_ptr_array_new_with_free_func(sender_free),
                              .settlings = g_ptr_array_new()};
    return feeds;
}

void pmon_agent_feeds_free(PmonAgentFeeds *feeds)
{
    for (guint i = 0; i < feeds->settlings->len; i++)
        ((Settling *)feeds->settlings->pdata[i])->feeds = NULL;
    g_ptr_array_unref(feeds->all);
    g_ptr_array_unref(feeds->settlings);
    g_free(feeds);
}
