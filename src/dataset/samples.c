#include "dataset/samples.h"

#include <pthread.h>

struct PmonSamples {
    PmonSink sink;
    pthread_mutex_t reading; /* held while the contents are lent, which can be long */

    pthread_mutex_t lock;
    PmonSampleLimits limits;
    PmonSampling sampling;
    gboolean is_lent;  /* a reader has the contents to itself, without the lock */
    GQueue postponed;  /* the batches that came meanwhile */
    gint64 horizon_ns; /* what was to be forgotten meanwhile */
    PmonSampleContents contents;
};

void pmon_samples_add(PmonSamples *samples, const PmonSampleBatch *batch)
{
    pthread_mutex_lock(&samples->lock);
    samples->sampling = batch->sampling;
    if (samples->is_lent)
        g_queue_push_tail(&samples->postponed, pmon_sample_batch_ref(batch));
    else
        pmon_sample_contents_add(&samples->contents, batch, samples->limits);
    pthread_mutex_unlock(&samples->lock);
}

void pmon_samples_set_limits(PmonSamples *samples, PmonSampleLimits limits)
{
    pthread_mutex_lock(&samples->lock);
    samples->limits = limits;
    pthread_mutex_unlock(&samples->lock);
}

void pmon_samples_forget_before(PmonSamples *samples, gint64 time_ns)
{
    pthread_mutex_lock(&samples->lock);
    if (samples->is_lent)
        samples->horizon_ns = MAX(samples->horizon_ns, time_ns);
    else
        pmon_sample_contents_forget_before(&samples->contents, time_ns);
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
        .contents = pmon_sample_contents_new(0),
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
    pmon_sample_contents_clear(&((PmonSamples *)samples)->contents);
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

const PmonSampleContents *pmon_samples_borrow(PmonSamples *samples)
{
    pthread_mutex_lock(&samples->reading);
    pthread_mutex_lock(&samples->lock);
    samples->is_lent = TRUE;
    samples->horizon_ns = G_MININT64;
    pthread_mutex_unlock(&samples->lock);
    return &samples->contents;
}

void pmon_samples_return(PmonSamples *samples)
{
    pthread_mutex_lock(&samples->lock);
    for (PmonSampleBatch *batch; (batch = g_queue_pop_head(&samples->postponed));) {
        PmonSampleLimits limits = samples->limits;
        pthread_mutex_unlock(&samples->lock);
        pmon_sample_contents_add(&samples->contents, batch, limits);
        pmon_sample_batch_unref(batch);
        pthread_mutex_lock(&samples->lock);
    }
    if (samples->horizon_ns > G_MININT64)
        pmon_sample_contents_forget_before(&samples->contents, samples->horizon_ns);
    samples->is_lent = FALSE;
    pthread_mutex_unlock(&samples->lock);
    pthread_mutex_unlock(&samples->reading);
}
