#include "dataset/samples.h"

#include <pthread.h>

#define MAX_SPANS 4096
#define MAX_LOSSES 4096

typedef struct {
    PmonSampling sampling;
    gint64 from_ns;
    GArray *spans, *losses;
    PmonSampleStore *store;
} Contents;

struct PmonSamples {
    PmonSink sink;
    PmonSampleLimits limits;
    pthread_mutex_t reading; /* held while adding up, which is slow */

    pthread_mutex_t lock;
    PmonSampling sampling;
    gboolean is_lent; /* a reader has the contents to itself, without the lock */
    GQueue postponed; /* the batches that came meanwhile */
    Contents contents;
};

static Contents contents_new(PmonSampleLimits limits, gint64 from_ns)
{
    return (Contents){
        .from_ns = from_ns,
        .spans = g_array_new(FALSE, FALSE, sizeof(PmonSampledSpan)),
        .losses = g_array_new(FALSE, FALSE, sizeof(PmonSampleLoss)),
        .store = pmon_sample_store_new(limits),
    };
}

static void contents_clear(Contents *contents)
{
    g_array_unref(contents->spans);
    g_array_unref(contents->losses);
    pmon_sample_store_free(contents->store);
}

static const PmonSampledSpan *last_span(const GArray *spans)
{
    return &g_array_index(spans, PmonSampledSpan, spans->len - 1);
}

static void add_span(GArray *spans, const PmonSampledSpan *span)
{
    while (spans->len && last_span(spans)->from_ns >= span->from_ns)
        g_array_set_size(spans, spans->len - 1);
    if (spans->len == MAX_SPANS)
        g_array_remove_index(spans, 0);
    g_array_append_vals(spans, span, 1);
}

static void add_loss(GArray *losses, const PmonSampleLoss *loss)
{
    if (losses->len == MAX_LOSSES) {
        PmonSampleLoss *old = (PmonSampleLoss *)losses->data;
        old[1].from_ns = MIN(old[0].from_ns, old[1].from_ns);
        old[1].to_ns = MAX(old[0].to_ns, old[1].to_ns);
        old[1].count += old[0].count;
        g_array_remove_index(losses, 0);
    }
    g_array_append_vals(losses, loss, 1);
}

static void apply(PmonSamples *samples, const PmonSampleBatch *batch)
{
    Contents *contents = &samples->contents;
    if (batch->sampling.started_ns != contents->sampling.started_ns) {
        contents_clear(contents);
        *contents = contents_new(samples->limits, batch->from_ns);
    }
    contents->sampling = batch->sampling;
    for (guint i = 0; i < batch->spans->len; i++)
        add_span(contents->spans, &g_array_index(batch->spans, PmonSampledSpan, i));
    for (guint i = 0; i < batch->losses->len; i++)
        add_loss(contents->losses, &g_array_index(batch->losses, PmonSampleLoss, i));
    pmon_sample_store_add(contents->store, batch);
}

void pmon_samples_add(PmonSamples *samples, const PmonSampleBatch *batch)
{
    pthread_mutex_lock(&samples->lock);
    samples->sampling = batch->sampling;
    if (samples->is_lent)
        g_queue_push_tail(&samples->postponed, pmon_sample_batch_ref(batch));
    else
        apply(samples, batch);
    pthread_mutex_unlock(&samples->lock);
}

static void take_batch(PmonSink *sink, const PmonSampleBatch *batch)
{
    pmon_samples_add((PmonSamples *)sink, batch);
}

PmonSamples *pmon_samples_new_within(PmonSampleLimits limits)
{
    static const PmonSinkOps ops = {.samples = take_batch};
    PmonSamples *samples = g_atomic_rc_box_new(PmonSamples);
    *samples = (PmonSamples){
        .sink = {&ops},
        .limits = limits,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .contents = contents_new(limits, 0),
    };
    return samples;
}

PmonSamples *pmon_samples_new(void)
{
    return pmon_samples_new_within(PMON_SAMPLE_LIMITS);
}

PmonSamples *pmon_samples_ref(PmonSamples *samples)
{
    return g_atomic_rc_box_acquire(samples);
}

static void clear(gpointer samples)
{
    contents_clear(&((PmonSamples *)samples)->contents);
}

void pmon_samples_free(PmonSamples *samples)
{
    g_atomic_rc_box_release_full(samples, clear);
}

PmonSink *pmon_samples_sink(PmonSamples *samples)
{
    return &samples->sink;
}

PmonSampling pmon_samples_sampling(PmonSamples *samples)
{
    pthread_mutex_lock(&samples->lock);
    PmonSampling sampling = samples->sampling;
    pthread_mutex_unlock(&samples->lock);
    return sampling;
}

static const Contents *borrow_contents(PmonSamples *samples)
{
    pthread_mutex_lock(&samples->reading);
    pthread_mutex_lock(&samples->lock);
    samples->is_lent = TRUE;
    pthread_mutex_unlock(&samples->lock);
    return &samples->contents;
}

static void return_contents(PmonSamples *samples)
{
    pthread_mutex_lock(&samples->lock);
    for (PmonSampleBatch *batch; (batch = g_queue_pop_head(&samples->postponed));) {
        pthread_mutex_unlock(&samples->lock);
        apply(samples, batch);
        pmon_sample_batch_unref(batch);
        pthread_mutex_lock(&samples->lock);
    }
    samples->is_lent = FALSE;
    pthread_mutex_unlock(&samples->lock);
    pthread_mutex_unlock(&samples->reading);
}

static PmonCoverage cover(const Contents *contents, gint64 from_ns, gint64 to_ns)
{
    const PmonSampling *sampling = &contents->sampling;
    /* Both go by by_cpu_time. */
    gint64 sampled_ns[2] = {0};
    gboolean user_only[2] = {sampling->user_only, sampling->user_only};
    for (guint i = 0; i < contents->spans->len; i++) {
        const PmonSampledSpan *span = &g_array_index(contents->spans, PmonSampledSpan, i);
        gint64 start_ns = MAX(MAX(span->from_ns, contents->from_ns), from_ns);
        if (MIN(span->to_ns, to_ns) <= start_ns)
            continue;
        sampled_ns[!!span->by_cpu_time] += MIN(span->to_ns, to_ns) - start_ns;
        user_only[!!span->by_cpu_time] = span->user_only;
    }
    gint64 by_time = sampled_ns[TRUE], by_event = sampled_ns[FALSE];
    gboolean by_cpu_time =
        by_time == by_event ? sampling->by_cpu_time || !sampling->event : by_time > by_event;
    return (PmonCoverage){
        .event = sampling->event,
        .by_cpu_time = by_cpu_time,
        .user_only = user_only[by_cpu_time],
        .mixed = by_time && by_event,
        .partial = from_ns < to_ns - by_time - by_event,
    };
}

static void add_losses(PmonCoverage *coverage, const GArray *losses, gint64 from_ns, gint64 to_ns)
{
    coverage->loss_reasons = g_ptr_array_new();
    for (guint i = 0; i < losses->len; i++) {
        const PmonSampleLoss *loss = &g_array_index(losses, PmonSampleLoss, i);
        if (loss->from_ns >= to_ns || loss->to_ns < from_ns)
            continue;
        coverage->lost += loss->count;
        if (!g_ptr_array_find(coverage->loss_reasons, loss->reason, NULL))
            g_ptr_array_add(coverage->loss_reasons, (gpointer)loss->reason);
    }
}

PmonCoverage pmon_samples_add_up(PmonSamples *samples, gint64 from_ns, gint64 to_ns,
                                 PmonSampleTotalFunc func, gpointer data)
{
    const Contents *contents = borrow_contents(samples);
    if (from_ns == PMON_SAMPLES_START)
        from_ns = contents->from_ns;
    gint64 end_ns = to_ns;
    if (contents->spans->len) {
        gint64 sampled_until_ns = last_span(contents->spans)->to_ns;
        /* While sampling goes on, the rest of a period is not missing but still to come. */
        gboolean goes_on = !contents->sampling.paused && from_ns < sampled_until_ns;
        if (goes_on || to_ns == PMON_SAMPLES_END)
            end_ns = MIN(to_ns, sampled_until_ns);
    }

    PmonCoverage coverage = cover(contents, from_ns, end_ns);
    add_losses(&coverage, contents->losses, from_ns, to_ns);
    coverage.forgotten = !pmon_sample_store_add_up(contents->store, from_ns, to_ns,
                                                   coverage.by_cpu_time, func, data);
    return_contents(samples);
    return coverage;
}
