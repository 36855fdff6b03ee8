#include "remote/remote_feed.h"

#include "feed/provider.h"
#include "recording/sample_decoder.h"
#include "remote/frame_coding.h"
#include "remote/remote_offer.h"
#include "remote/values.h"

#define MIN_GAP_ROW_MS 100

typedef struct {
    PmonFeed feed;
    PmonRemoteFeeds *feeds;
    guint number;
    PmonRequest *request;    /* the last one, or NULL */
    guint run;               /* counts the starts, so that an earlier one's rows are not taken */
    gboolean has_own_schema; /* the last one is the present agent's, for this run */
    gboolean is_running;     /* at the agent, or is to be */
    PmonVerdict refusal;     /* why the present agent would not start it */
    gboolean has_news;

    gint64 end_ns, wall_us; /* of the last frame */
    gboolean was_cut_off;   /* since then */
    guint gap_timer;

    PmonSampleDecoder *decoder; /* NULL until the present agent sends samples */
    PmonSampleRequest sampling;
    gboolean is_sampling_told;
} Remote;

static PmonLink *link_of(const Remote *remote)
{
    return remote->feeds->link;
}

static void pass_frame(Remote *remote, const PmonFrame *frame)
{
    remote->end_ns = frame->end_ns;
    remote->wall_us = frame->wall_us;
    remote->has_news = TRUE;
    pmon_sink_frame(&remote->feed.outlet, frame);
}

static PmonCell *absent_cells(const PmonSchema *schema, PmonVerdict verdict)
{
    guint n_cells = schema->n_entities * schema->n_columns;
    PmonCell *cells = g_new(PmonCell, n_cells);
    for (guint i = 0; i < n_cells; i++)
        cells[i] = pmon_cell_absent(verdict);
    return cells;
}

/* For a time in which no agent counted. */
static void pass_gap(Remote *remote, gint64 until_ns)
{
    if (until_ns <= remote->end_ns)
        return;
    const PmonSchema *schema = remote->feed.schema;
    g_autofree PmonCell *cells = absent_cells(
        schema, remote->refusal.reason ? remote->refusal
                                       : pmon_verdict(PMON_REASON_LINK_DOWN, remote->feeds->host));
    pass_frame(remote, &(PmonFrame){.start_ns = remote->end_ns,
                                    .end_ns = until_ns,
                                    .wall_us = remote->wall_us + (until_ns - remote->end_ns) / 1000,
                                    .n_entities = schema->n_entities,
                                    .n_columns = schema->n_columns,
                                    .cells = cells});
}

static void read_frame(Remote *remote, PmonCoder *fields)
{
    const PmonSchema *schema = remote->feed.schema;
    gboolean was_dropped = pmon_code_number(fields, 0, 1);
    g_autofree PmonCell *cells =
        was_dropped ? absent_cells(schema, pmon_verdict(PMON_REASON_LINK_SLOW, remote->feeds->host))
                    : g_new(PmonCell, (gsize)schema->n_entities * schema->n_columns);
    PmonFrame frame = {.n_entities = was_dropped ? 0 : schema->n_entities,
                       .n_columns = schema->n_columns};
    pmon_get_frame(fields, &frame, cells);
    if (!pmon_coder_is_sound(fields))
        return;
    frame.n_entities = schema->n_entities;
    frame.start_ns += pmon_link_offset_ns(link_of(remote));
    frame.end_ns += pmon_link_offset_ns(link_of(remote));
    if (remote->was_cut_off)
        pass_gap(remote, frame.start_ns);
    remote->was_cut_off = FALSE;
    if (frame.start_ns >= remote->end_ns && frame.end_ns > frame.start_ns)
        pass_frame(remote, &frame);
}

static void pass_schema(Remote *remote, PmonSchema *schema)
{
    g_free(schema->host);
    schema->host = g_strdup(remote->feeds->host);
    remote->has_news = TRUE;
    pmon_sink_schema(&remote->feed.outlet, schema);
}

static PmonEntityKind kind_for(const PmonRequest *request)
{
    if (request->split == PMON_SPLIT_PER_THREAD)
        return PMON_ENTITY_THREAD;
    if (request->split == PMON_SPLIT_NONE || !request->target.cpus)
        return PMON_ENTITY_WHOLE;
    return request->split == PMON_SPLIT_PER_CPU ? PMON_ENTITY_CPU : PMON_ENTITY_CORE;
}

static void read_schema(Remote *remote, PmonCoder *fields)
{
    if (pmon_code_number(fields, 0, G_MAXUINT) != remote->run || !remote->request)
        return;
    g_autoptr(PmonSchema) schema = NULL;
    pmon_code_schema(fields, &schema);
    if (!pmon_coder_require(
            fields, schema && schema->entities[0].kind == kind_for(remote->request) &&
                        schema->n_columns == g_strv_length((char **)remote->request->specs)) ||
        !schema)
        return;
    schema->origin_ns += pmon_link_offset_ns(link_of(remote));
    remote->has_own_schema = TRUE;
    pass_schema(remote, schema);
}

static void pass_samples(PmonSampleBatch *batch, gpointer data)
{
    Remote *remote = data;
    gint64 *started_ns = &batch->sampling.started_ns;
    if (*started_ns)
        *started_ns = MAX(
            CLAMP(*started_ns, 0, PMON_MAX_REMOTE_NS) + pmon_link_offset_ns(link_of(remote)), 1);
    remote->has_news = TRUE;
    pmon_sink_samples(&remote->feed.outlet, batch);
}

static void read_samples(Remote *remote, PmonCoder *fields)
{
    if (!remote->decoder)
        remote->decoder =
            pmon_sample_decoder_new(-pmon_link_offset_ns(link_of(remote)), pass_samples, remote);
    PmonWire bytes = pmon_code_bytes(fields, NULL, 0);
    if (pmon_coder_require(
            fields, pmon_sample_decoder_add(remote->decoder, bytes.at, bytes.end - bytes.at)))
        pmon_sample_decoder_flush(remote->decoder);
    else
        g_clear_pointer(&remote->decoder, pmon_sample_decoder_free);
}

static void read_news(Remote *remote, PmonCoder *fields)
{
    g_autofree char *text = pmon_get_text(fields, PMON_TEXT_NAME);
    gboolean is_error = pmon_code_number(fields, 0, 1);
    if (pmon_coder_is_sound(fields))
        pmon_feed_tell(&remote->feed, text, is_error);
}

void pmon_remote_feeds_receive(PmonRemoteFeeds *feeds, guint kind, guint subject, PmonCoder *fields)
{
    for (guint i = 0; i < feeds->all->len; i++) {
        Remote *remote = feeds->all->pdata[i];
        if (remote->number != subject)
            continue;
        if (kind == PMON_SAY_SCHEMA)
            read_schema(remote, fields);
        else if (kind == PMON_SAY_FRAME && remote->has_own_schema && remote->is_running)
            read_frame(remote, fields);
        else if (kind == PMON_SAY_SAMPLES)
            read_samples(remote, fields);
        else if (kind == PMON_SAY_NEWS)
            read_news(remote, fields);
        return;
    }
}

void pmon_remote_feeds_end_delivery(PmonRemoteFeeds *feeds)
{
    for (guint i = 0; i < feeds->all->len; i++) {
        Remote *remote = feeds->all->pdata[i];
        if (!remote->has_news)
            continue;
        remote->has_news = FALSE;
        pmon_feed_end_delivery(&remote->feed);
    }
}

static PmonQuestion begin(Remote *remote, PmonMessageKind kind)
{
    PmonQuestion call = pmon_question_begin(link_of(remote), kind);
    pmon_code_number(&call.fields, remote->number, G_MAXUINT);
    return call;
}

/* As with a local feed, the sinks then have what the question brought about. */
static gboolean ask(Remote *remote, PmonQuestion *call, GError **error)
{
    gboolean is_answered = pmon_question_ask(call, error);
    pmon_link_deliver(link_of(remote), PMON_SAY_SCHEMA, PMON_SAY_SAMPLES, remote->number);
    return is_answered;
}

/* For a start that the agent has not answered: what is known of the columns from before. */
static void pass_stand_in(Remote *remote)
{
    const PmonRequest *request = remote->request;
    const PmonSchema *earlier = remote->feed.schema;
    PmonVerdict lack =
        remote->refusal.reason ? remote->refusal : pmon_link_verdict(link_of(remote));
    g_autoptr(PmonSchema) schema =
        pmon_schema_new(earlier ? earlier->n_entities : 1, g_strv_length((char **)request->specs));
    for (guint i = 0; i < schema->n_columns; i++) {
        if (earlier && i < earlier->n_columns &&
            g_str_equal(earlier->columns[i].spec, request->specs[i]))
            pmon_column_copy(&schema->columns[i], &earlier->columns[i]);
        else
            pmon_column_init_bare(&schema->columns[i], request->specs[i]);
        schema->columns[i].verdict = request->is_paused ? schema->columns[i].verdict : lack;
    }
    for (guint i = 0; i < schema->n_entities; i++) {
        schema->entities[i] = earlier
                                  ? earlier->entities[i]
                                  : (PmonEntity){.kind = kind_for(request), .core = PMON_NO_CORE};
        schema->entities[i].cpus =
            schema->entities[i].cpus ? g_array_ref(schema->entities[i].cpus) : NULL;
    }
    for (guint i = 0; i < schema->n_entities * schema->n_columns; i++)
        schema->verdicts[i] = schema->columns[i % schema->n_columns].verdict;
    schema->cpus = request->target.cpus ? g_array_ref(request->target.cpus) : NULL;
    schema->interval_ms = request->interval_ms;
    schema->share = request->share;
    schema->origin_ns = pmon_link_now_ns(link_of(remote));
    schema->has_wall_time = TRUE;
    pass_schema(remote, schema);
}

static void ask_to_start(Remote *remote)
{
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_START);
    pmon_code_number(&call.fields, ++remote->run, G_MAXUINT);
    pmon_code_request(&call.fields, remote->request);
    remote->has_own_schema = FALSE;
    g_autoptr(GError) error = NULL;
    gboolean is_refused = !ask(remote, &call, &error) && call.was_answered;
    remote->refusal =
        is_refused ? pmon_verdict(PMON_REASON_REFUSED_THERE, remote->feeds->host, error->message)
                   : PMON_VERDICT_OK;
}

static void ask_to_sample(Remote *remote)
{
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_SAMPLE);
    pmon_code_sample_request(&call.fields, &remote->sampling);
    remote->is_sampling_told = TRUE;
    ask(remote, &call, NULL);
}

static gboolean on_gap_timer(gpointer data)
{
    Remote *remote = data;
    pass_gap(remote, pmon_link_now_ns(link_of(remote)));
    remote->has_news = FALSE;
    pmon_feed_end_delivery(&remote->feed);
    return G_SOURCE_CONTINUE;
}

static void begin_gaps(Remote *remote)
{
    remote->was_cut_off = TRUE;
    if (!remote->gap_timer)
        remote->gap_timer =
            g_timeout_add(MAX(remote->request->interval_ms, MIN_GAP_ROW_MS), on_gap_timer, remote);
}

static gboolean start(PmonFeed *feed, const PmonRequest *request, GError **error)
{
    Remote *remote = (Remote *)feed;
    g_clear_pointer(&remote->request, pmon_request_free);
    remote->request = pmon_request_copy(request);
    remote->is_running = feed->is_flowing = !request->is_paused;
    remote->was_cut_off = FALSE;
    ask_to_start(remote);
    if (!remote->has_own_schema)
        pass_stand_in(remote);
    if (remote->is_running && !pmon_link_is_up(link_of(remote))) {
        remote->end_ns = MAX(remote->end_ns, feed->schema->origin_ns);
        remote->wall_us = g_get_real_time();
        begin_gaps(remote);
    }
    return TRUE;
}

static void stop(PmonFeed *feed)
{
    Remote *remote = (Remote *)feed;
    if (!remote->is_running)
        return;
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_STOP);
    ask(remote, &call, NULL);
    feed->merged_readings += pmon_code_number(&call.fields, 0, G_MAXUINT);
    if (!pmon_link_is_up(link_of(remote)) && remote->end_ns)
        pass_gap(remote, pmon_link_now_ns(link_of(remote)));
    g_clear_handle_id(&remote->gap_timer, g_source_remove);
    remote->is_running = FALSE;
    remote->is_sampling_told &= !remote->sampling.is_on;
}

static void catch_up(PmonFeed *feed)
{
    Remote *remote = (Remote *)feed;
    if (!remote->is_running)
        return;
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_CATCH_UP);
    ask(remote, &call, NULL);
}

static void sample(PmonFeed *feed, const PmonSampleRequest *request)
{
    Remote *remote = (Remote *)feed;
    const PmonSampleRequest before = remote->sampling;
    remote->sampling = *request;
    remote->sampling.spec = g_intern_string(request->spec);
    remote->sampling.target = (PmonTarget){0};
    gboolean is_same = before.is_on == request->is_on && before.spec == remote->sampling.spec &&
                       before.detail == request->detail &&
                       before.is_recorded == request->is_recorded &&
                       before.is_kept_briefly == request->is_kept_briefly;
    if ((before.is_on || request->is_on) && remote->request &&
        !(is_same && remote->is_sampling_told))
        ask_to_sample(remote);
    /* An agent that is gone cannot say that its samples no longer count. */
    if (before.is_on && !request->is_on && !remote->decoder) {
        g_autoptr(PmonSampleBatch) none = pmon_sample_batch_new();
        pmon_sink_samples(&feed->outlet, none);
    }
}

static void settle(PmonFeed *feed, GSourceOnceFunc done, gpointer data)
{
    Remote *remote = (Remote *)feed;
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_SETTLE);
    if (remote->sampling.is_on)
        pmon_question_ask_async(&call, done, data);
    else
        done(data);
}

static void settle_now(PmonFeed *feed)
{
    Remote *remote = (Remote *)feed;
    g_auto(PmonQuestion) call = begin(remote, PMON_ASK_SETTLE);
    call.is_patient = TRUE;
    if (remote->sampling.is_on)
        ask(remote, &call, NULL);
}

static PmonOffer *new_offer(PmonFeed *feed, const PmonTarget *target)
{
    return pmon_remote_offer_new(link_of((Remote *)feed), target);
}

static void clear(PmonFeed *feed)
{
    Remote *remote = (Remote *)feed;
    g_auto(PmonCoder) message = pmon_link_message(link_of(remote), PMON_TELL_CLOSE, remote->number);
    if (remote->request)
        pmon_link_tell(link_of(remote), &message);
    g_ptr_array_remove(remote->feeds->all, remote);
    g_clear_pointer(&remote->request, pmon_request_free);
    g_clear_pointer(&remote->decoder, pmon_sample_decoder_free);
}

PmonFeed *pmon_remote_feed_new(PmonRemoteFeeds *feeds)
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
    Remote *remote = pmon_feed_alloc(sizeof(Remote), &ops);
    remote->feeds = feeds;
    remote->number = ++feeds->last_number;
    g_ptr_array_add(feeds->all, remote);
    return &remote->feed;
}

void pmon_remote_feeds_lose(PmonRemoteFeeds *feeds)
{
    for (guint i = 0; i < feeds->all->len; i++) {
        Remote *remote = feeds->all->pdata[i];
        g_clear_pointer(&remote->decoder, pmon_sample_decoder_free);
        remote->has_own_schema = remote->is_sampling_told = FALSE;
        remote->refusal = PMON_VERDICT_OK;
        if (!remote->is_running)
            continue;
        if (remote->end_ns < remote->feed.schema->origin_ns) {
            remote->end_ns = remote->feed.schema->origin_ns;
            remote->wall_us =
                g_get_real_time() - (pmon_link_now_ns(feeds->link) - remote->end_ns) / 1000;
        }
        begin_gaps(remote);
    }
}

/* Graphs have the first pick of the counters, then maps, and sampling the last. */
void pmon_remote_feeds_resume(PmonRemoteFeeds *feeds)
{
    for (int is_split = FALSE; is_split <= TRUE; is_split++) {
        for (guint i = 0; i < feeds->all->len; i++) {
            Remote *remote = feeds->all->pdata[i];
            if (!remote->is_running || (remote->request->split != PMON_SPLIT_NONE) != is_split)
                continue;
            ask_to_start(remote);
            if (remote->has_own_schema)
                g_clear_handle_id(&remote->gap_timer, g_source_remove);
        }
    }
    for (guint i = 0; i < feeds->all->len; i++) {
        Remote *remote = feeds->all->pdata[i];
        if (remote->is_running && remote->sampling.is_on)
            ask_to_sample(remote);
    }
}
