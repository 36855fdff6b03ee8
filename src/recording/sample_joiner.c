#include "recording/sample_joiner.h"

#include "model/request.h"

#define MAX_EVENTS_NAMED 8
#define JOINED_START_NS 1
/* Sampling starts a moment after counting. A later start is a gap that rankings must tell of. */
#define USUAL_DELAY_NS (250 * PMON_NS_PER_MS)

/* Each start numbers its things anew, so later ones are moved past the largest so far. */
typedef struct {
    guint64 base, largest;
} Numbering;

struct PmonSampleJoiner {
    const char *wanted; /* interned, or NULL */
    PmonSink *sink;
    PmonSampling joined;
    gboolean has_kept_any;
    GPtrArray *left_out;

    /* Of the present start. */
    gint64 started_ns;
    gboolean is_kept;
    Numbering threads, runs, locations;
    gint64 kept_from_ns, kept_to_ns; /* all that was kept so far */
};

PmonSampleJoiner *pmon_sample_joiner_new(const char *event, PmonSink *sink)
{
    PmonSampleJoiner *joiner = g_new(PmonSampleJoiner, 1);
    *joiner = (PmonSampleJoiner){.wanted = g_intern_string(event),
                                 .sink = sink,
                                 .left_out = g_ptr_array_new(),
                                 .kept_from_ns = G_MAXINT64};
    return joiner;
}

void pmon_sample_joiner_free(PmonSampleJoiner *joiner)
{
    g_ptr_array_unref(joiner->left_out);
    g_free(joiner);
}

static const char *event_name(const PmonSampling *sampling)
{
    return sampling->event ? sampling->event : g_intern_static_string(PMON_CPU_TIME_EVENT);
}

static void follow_start(PmonSampleJoiner *joiner, const PmonSampling *sampling)
{
    if (sampling->started_ns == joiner->started_ns)
        return;
    joiner->started_ns = sampling->started_ns;
    joiner->threads.base = joiner->threads.largest;
    joiner->runs.base = joiner->runs.largest;
    joiner->locations.base = joiner->locations.largest;
    const char *name = event_name(sampling), *first = joiner->joined.event;
    joiner->is_kept = joiner->wanted ? !g_ascii_strcasecmp(name, joiner->wanted)
                                     : !sampling->event || !first || sampling->event == first;
    if (sampling->started_ns && !joiner->is_kept && joiner->left_out->len < MAX_EVENTS_NAMED &&
        !g_ptr_array_find(joiner->left_out, name, NULL))
        g_ptr_array_add(joiner->left_out, (gpointer)name);
}

static void move_definition(Numbering *numbering, guint32 *id)
{
    numbering->largest = MAX(numbering->largest, numbering->base + *id + 1);
    *id += numbering->base;
}

static void move_location(const PmonSampleJoiner *joiner, guint32 *id)
{
    if (*id != PMON_NO_LOCATION)
        *id += joiner->locations.base;
}

static gboolean renumber(PmonSampleJoiner *joiner, PmonSampleBatch *batch)
{
    for (guint i = 0; i < batch->threads->len; i++) {
        PmonSampledThread *thread = &g_array_index(batch->threads, PmonSampledThread, i);
        move_definition(&joiner->threads, &thread->id);
        move_definition(&joiner->runs, &thread->run);
    }
    for (guint i = 0; i < batch->locations->len; i++)
        move_definition(&joiner->locations, &g_array_index(batch->locations, PmonLocation, i).id);
    for (guint i = 0; i < batch->calls->len; i++)
        move_location(joiner, &g_array_index(batch->calls, PmonCall, i).location);
    for (guint i = 0; i < batch->samples->len; i++) {
        PmonSample *sample = &g_array_index(batch->samples, PmonSample, i);
        sample->thread += joiner->threads.base;
        move_location(joiner, &sample->location);
    }
    guint64 largest = MAX(joiner->threads.largest, joiner->runs.largest);
    return MAX(largest, joiner->locations.largest) <= (guint64)G_MAXUINT32 + 1;
}

static void note_no_waits(PmonSampleBatch *batch, gint64 from_ns, gint64 to_ns)
{
    PmonSampleLoss loss = {.from_ns = from_ns,
                           .to_ns = to_ns,
                           .reason = pmon_verdict(PMON_REASON_SAMPLES_WITHOUT_WAITS).reason,
                           .spares_running = TRUE};
    if (from_ns < to_ns)
        g_array_append_val(batch->losses, loss);
}

/* The whole has waits if any part has, so the other parts must say that they lack them. */
static void mark_lack_of_waits(PmonSampleJoiner *joiner, PmonSampleBatch *batch)
{
    if (batch->sampling.has_waits && !joiner->joined.has_waits)
        note_no_waits(batch, joiner->kept_from_ns, joiner->kept_to_ns);
    for (guint i = 0; i < batch->spans->len; i++) {
        const PmonSampledSpan *span = &g_array_index(batch->spans, PmonSampledSpan, i);
        if (joiner->joined.has_waits && !batch->sampling.has_waits)
            note_no_waits(batch, span->from_ns, span->to_ns);
        joiner->kept_from_ns = MIN(joiner->kept_from_ns, span->from_ns);
        joiner->kept_to_ns = span->to_ns;
    }
}

static void join_state(PmonSampling *joined, PmonSampling latest)
{
    if (!latest.event)
        latest.event = joined->event;
    if (joined->stacks > latest.stacks) {
        latest.stacks = joined->stacks;
        latest.no_stacks = joined->no_stacks;
    }
    if (joined->has_waits && !latest.has_waits) {
        latest.has_waits = TRUE;
        latest.no_waits = joined->no_waits;
        latest.no_wait_stacks = joined->no_wait_stacks;
    }
    /* No password gives samples of the past. */
    latest.no_stacks.unlockable = latest.no_waits.unlockable = FALSE;
    latest.no_wait_stacks.unlockable = FALSE;
    latest.verdict = PMON_VERDICT_OK;
    latest.started_ns = joined->started_ns;
    *joined = latest;
}

static void send(PmonSampleJoiner *joiner, PmonSampleBatch *batch)
{
    if (!joiner->joined.started_ns && batch->from_ns > USUAL_DELAY_NS)
        batch->from_ns = 0;
    joiner->joined.started_ns = JOINED_START_NS;
    batch->sampling = joiner->joined;
    pmon_sink_samples(joiner->sink, batch);
}

static void send_as_losses(PmonSampleJoiner *joiner, const PmonSampleBatch *batch)
{
    g_autoptr(PmonSampleBatch) note = pmon_sample_batch_new();
    PmonVerdict why =
        pmon_verdict(PMON_REASON_SAMPLES_OF_OTHER_EVENT, event_name(&batch->sampling));
    for (guint i = 0; i < batch->spans->len; i++) {
        const PmonSampledSpan *span = &g_array_index(batch->spans, PmonSampledSpan, i);
        PmonSampleLoss loss = {
            .from_ns = span->from_ns, .to_ns = span->to_ns, .reason = why.reason};
        g_array_append_val(note->losses, loss);
    }
    note->from_ns = batch->from_ns;
    joiner->joined.paused = TRUE;
    send(joiner, note);
}

gboolean pmon_sample_joiner_add(PmonSampleJoiner *joiner, PmonSampleBatch *batch)
{
    follow_start(joiner, &batch->sampling);
    if (!joiner->started_ns) {
        pmon_sample_joiner_pause(joiner);
    } else if (!joiner->is_kept) {
        send_as_losses(joiner, batch);
    } else if (renumber(joiner, batch)) {
        mark_lack_of_waits(joiner, batch);
        join_state(&joiner->joined, batch->sampling);
        joiner->has_kept_any = TRUE;
        send(joiner, batch);
    } else {
        return FALSE;
    }
    return TRUE;
}

void pmon_sample_joiner_pause(PmonSampleJoiner *joiner)
{
    if (!joiner->joined.started_ns || joiner->joined.paused)
        return;
    g_autoptr(PmonSampleBatch) batch = pmon_sample_batch_new();
    batch->from_ns = joiner->kept_to_ns;
    joiner->joined.paused = TRUE;
    send(joiner, batch);
}

const GPtrArray *pmon_sample_joiner_left_out(const PmonSampleJoiner *joiner)
{
    return joiner->left_out;
}

gboolean pmon_sample_joiner_has_kept_any(const PmonSampleJoiner *joiner)
{
    return joiner->has_kept_any;
}
