#include "dataset/numbering.h"
#include "dataset/samples.h"
#include "model/request.h"

/* Each batch defines its stacks and names anew, so it pays to have few. But a file that is damaged
 * later loses a batch as a whole. */
#define BATCH_SAMPLES (1 << 18)
#define MIN_BATCH_NS (500 * PMON_NS_PER_MS)
#define MAX_BATCHES 32

typedef struct {
    const PmonSampleContents *contents;
    const PmonSampleStacks *stacks;
    gint64 from_ns, to_ns, batch_ns;
    GArray *waits; /* of PmonStoredSample, by time */
    guint n_waits_sent;
    PmonSink *sink;
    GError **error;
    gboolean has_failed;

    PmonSampleBatch *batch;
    PmonNumbering threads; /* that the batch defines */
    guint8 *defines_slot;
    guint32 *call_of; /* in the batch, for each stack */
    GArray *path;
} Replay;

static void begin_batch(Replay *replay, gint64 from_ns)
{
    replay->batch = pmon_sample_batch_new();
    replay->batch->sampling = replay->contents->sampling;
    replay->batch->from_ns = from_ns;
    replay->call_of = g_new0(guint32, replay->stacks->end);
    replay->defines_slot = g_new0(guint8, pmon_sample_names_n_slots(replay->stacks->names));
}

static void send_batch(Replay *replay, gint64 to_ns)
{
    g_autoptr(PmonSampleBatch) batch = g_steal_pointer(&replay->batch);
    const GArray *spans = replay->contents->spans;
    for (guint i = 0; i < spans->len; i++) {
        PmonSampledSpan span = g_array_index(spans, PmonSampledSpan, i);
        span.from_ns = MAX(span.from_ns, replay->from_ns);
        span.to_ns = MIN(span.to_ns, to_ns);
        if (span.from_ns < span.to_ns && span.to_ns > batch->from_ns)
            g_array_append_val(batch->spans, span);
    }
    if (!replay->has_failed) {
        pmon_sink_samples(replay->sink, batch);
        replay->has_failed = !pmon_sink_flush(replay->sink, FALSE, replay->error);
    }
    pmon_numbering_clear(&replay->threads);
    g_free(replay->defines_slot);
    g_free(replay->call_of);
}

/* Gives its ID. */
static guint32 define_location(Replay *replay, guint32 slot)
{
    const PmonLocation *location = pmon_sample_names_location(replay->stacks->names, slot);
    if (location->id != PMON_NO_LOCATION && !replay->defines_slot[slot])
        pmon_sample_batch_define_location(replay->batch, *location);
    replay->defines_slot[slot] = TRUE;
    return location->id;
}

static guint32 define_calls(Replay *replay, guint32 stack)
{
    g_array_set_size(replay->path, 0);
    for (guint32 link = stack; link && !replay->call_of[link];
         link = pmon_sample_stacks_call(replay->stacks, link).caller)
        g_array_append_val(replay->path, link);
    for (guint i = replay->path->len; i--;) {
        guint32 link = g_array_index(replay->path, guint32, i);
        PmonCall call = pmon_sample_stacks_call(replay->stacks, link);
        call.caller = replay->call_of[call.caller];
        call.location = define_location(replay, call.location);
        replay->call_of[link] = g_array_append_val(replay->batch->calls, call)->len;
    }
    return replay->call_of[stack];
}

static void add_sample(Replay *replay, const PmonStoredSample *stored)
{
    if (replay->batch->samples->len == BATCH_SAMPLES ||
        (replay->batch->samples->len &&
         stored->time_ns - replay->batch->from_ns > replay->batch_ns)) {
        gint64 until_ns = MAX(replay->batch->from_ns, stored->time_ns);
        send_batch(replay, until_ns);
        begin_batch(replay, until_ns);
    }
    guint32 number;
    if (pmon_numbering_add(&replay->threads, stored->thread, &number))
        pmon_sample_batch_define_thread(
            replay->batch, *pmon_sample_names_thread(replay->stacks->names, stored->thread));
    PmonCall innermost = pmon_sample_stacks_call(replay->stacks, stored->stack);
    PmonSample sample = {
        .time_ns = stored->time_ns,
        .thread = stored->thread,
        .location = define_location(replay, innermost.location),
        .callers = define_calls(replay, innermost.caller),
        .weight = stored->weight,
        .count = stored->count,
        .by_cpu_time = stored->by_cpu_time,
        .state = stored->state,
        .stack_end = stored->stack_end,
    };
    g_array_append_val(replay->batch->samples, sample);
}

static void add_waits_until(Replay *replay, gint64 time_ns)
{
    for (; replay->n_waits_sent < replay->waits->len; replay->n_waits_sent++) {
        const PmonStoredSample *wait =
            &g_array_index(replay->waits, PmonStoredSample, replay->n_waits_sent);
        if (wait->time_ns > time_ns)
            break;
        add_sample(replay, wait);
    }
}

static void add_running(const PmonStoredSample *sample, gpointer data)
{
    Replay *replay = data;
    if (replay->has_failed)
        return;
    add_waits_until(replay, sample->time_ns);
    add_sample(replay, sample);
}

static void keep_wait(const PmonStoredSample *wait, gpointer waits)
{
    g_array_append_vals(waits, wait, 1);
}

static int compare_times(gconstpointer left, gconstpointer right)
{
    const PmonStoredSample *a = left, *b = right;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static void add_losses(Replay *replay)
{
    const GArray *losses = replay->contents->losses;
    for (guint i = 0; i < losses->len; i++) {
        PmonSampleLoss loss = g_array_index(losses, PmonSampleLoss, i);
        if (!pmon_sample_loss_overlaps(&loss, replay->from_ns, replay->to_ns))
            continue;
        loss.from_ns = MAX(loss.from_ns, replay->from_ns);
        loss.to_ns = MIN(loss.to_ns, replay->to_ns);
        g_array_append_val(replay->batch->losses, loss);
    }
}

static void add_missing(Replay *replay, PmonSampleRange missing, gboolean of_waits)
{
    if (pmon_sample_range_is_empty(missing))
        return;
    PmonSampleLoss loss = {
        .from_ns = missing.first_ns,
        .to_ns = missing.last_ns,
        .reason =
            pmon_verdict(of_waits ? PMON_REASON_WAITS_FORGOTTEN : PMON_REASON_SAMPLES_FORGOTTEN)
                .reason,
        .spares_waits = !of_waits,
        .spares_running = of_waits,
    };
    g_array_append_val(replay->batch->losses, loss);
}

gboolean pmon_samples_replay(PmonSamples *samples, gint64 from_ns, gint64 to_ns, PmonSink *sink,
                             GError **error)
{
    const PmonSampleContents *contents = pmon_samples_borrow(samples);
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(PmonStoredSample));
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(guint32));
    Replay replay = {
        .contents = contents,
        .stacks = pmon_sample_store_stacks(contents->store),
        .from_ns = MAX(from_ns, contents->from_ns),
        .to_ns = to_ns,
        .waits = waits,
        .sink = sink,
        .error = error,
        .path = path,
    };
    if (contents->spans->len) {
        gint64 end_ns =
            g_array_index(contents->spans, PmonSampledSpan, contents->spans->len - 1).to_ns;
        replay.batch_ns = MAX((MIN(end_ns, to_ns) - replay.from_ns) / MAX_BATCHES, MIN_BATCH_NS);
        PmonSampleScan scan = {
            .from_ns = replay.from_ns, .to_ns = to_ns, .waits = TRUE, .is_replay = TRUE};
        begin_batch(&replay, replay.from_ns);
        add_losses(&replay);
        add_missing(&replay, pmon_sample_store_scan(contents->store, &scan, keep_wait, waits),
                    TRUE);
        g_array_sort(waits, compare_times);
        scan.waits = FALSE;
        add_missing(&replay, pmon_sample_store_scan(contents->store, &scan, add_running, &replay),
                    FALSE);
        add_waits_until(&replay, G_MAXINT64);
        send_batch(&replay, to_ns);
    }
    pmon_samples_return(samples);
    return !replay.has_failed;
}
