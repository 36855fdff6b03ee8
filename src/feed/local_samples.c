#include "feed/local_samples.h"

#include "profile/profiler.h"

/* A recording that is killed should lack no more than its last second's names. */
#define TAKES_BETWEEN_NAMINGS (800 / PMON_PROFILER_TAKE_MS)
#define NAMINGS_BETWEEN_SHEDDINGS 20

struct PmonLocalSamples {
    PmonFeed *feed;
    PmonContext *context;
    PmonProfiler *profiler;
    GCancellable *profiler_life;
    char *spec; /* what the profiler was made for */
    PmonSampleDetail detail;
    guint timer;       /* 0 unless it samples */
    gboolean has_told; /* the sinks know of samples or a refusal */
    gboolean is_recorded, is_kept_briefly, is_naming;
    guint takes_since_naming, n_namings;
};

typedef struct {
    PmonLocalSamples *samples;
    GSourceOnceFunc done;
    gpointer data;
} Settling;

PmonLocalSamples *pmon_local_samples_new(PmonFeed *feed, PmonContext *context)
{
    PmonLocalSamples *samples = g_new(PmonLocalSamples, 1);
    *samples = (PmonLocalSamples){.feed = feed, .context = context};
    return samples;
}

static void drop_profiler(PmonLocalSamples *samples)
{
    g_cancellable_cancel(samples->profiler_life);
    g_clear_object(&samples->profiler_life);
    g_clear_handle_id(&samples->timer, g_source_remove);
    g_clear_pointer(&samples->profiler, pmon_profiler_free);
    g_clear_pointer(&samples->spec, g_free);
    samples->is_naming = FALSE;
}

void pmon_local_samples_free(PmonLocalSamples *samples)
{
    drop_profiler(samples);
    g_free(samples);
}

static void take(PmonLocalSamples *samples)
{
    samples->has_told = TRUE;
    pmon_profiler_take(samples->profiler, &samples->feed->outlet);
}

static void on_named(GObject *source, GAsyncResult *result, gpointer samples)
{
    if (pmon_profiler_settle_finish(result, NULL))
        ((PmonLocalSamples *)samples)->is_naming = FALSE;
}

/* The map of generated code is read only for those who ask. */
static void keep_names_coming(PmonLocalSamples *samples)
{
    if (++samples->takes_since_naming < TAKES_BETWEEN_NAMINGS || samples->is_naming)
        return;
    samples->takes_since_naming = 0;
    samples->is_naming = TRUE;
    if (samples->is_kept_briefly && ++samples->n_namings % NAMINGS_BETWEEN_SHEDDINGS == 0)
        pmon_profiler_shed(samples->profiler);
    pmon_profiler_settle_async(samples->profiler, samples->profiler_life, on_named, samples);
}

static gboolean on_timer(gpointer data)
{
    PmonLocalSamples *samples = data;
    take(samples);
    if (samples->is_recorded)
        keep_names_coming(samples);
    pmon_feed_end_delivery(samples->feed);
    return G_SOURCE_CONTINUE;
}

/* Takes the place of all earlier samples. */
static void tell_none(PmonLocalSamples *samples, PmonVerdict refusal)
{
    g_autoptr(PmonSampleBatch) batch = pmon_sample_batch_new();
    batch->sampling.verdict = refusal;
    if (samples->has_told || refusal.reason)
        pmon_sink_samples(&samples->feed->outlet, batch);
    samples->has_told = refusal.reason != NULL;
}

static void start_profiler(PmonLocalSamples *samples, const char *spec, const PmonTarget *target)
{
    PmonVerdict refusal = PMON_VERDICT_OK;
    g_autoptr(PmonSampledEvent) event =
        spec ? pmon_sampled_event_new(samples->context->catalog, target, spec) : NULL;
    samples->profiler =
        pmon_profiler_new(samples->context->machine, target, event, samples->detail, &refusal);
    if (!samples->profiler) {
        tell_none(samples, refusal);
        return;
    }
    samples->spec = g_strdup(spec);
    samples->profiler_life = g_cancellable_new();
}

void pmon_local_samples_pause(PmonLocalSamples *samples)
{
    if (!samples->timer)
        return;
    g_clear_handle_id(&samples->timer, g_source_remove);
    pmon_profiler_pause(samples->profiler);
    take(samples);
}

void pmon_local_samples_request(PmonLocalSamples *samples, const PmonSampleRequest *request)
{
    gboolean differs =
        g_strcmp0(request->spec, samples->spec) || request->detail != samples->detail;
    samples->detail = request->detail;
    samples->is_recorded = request->is_recorded;
    samples->is_kept_briefly = request->is_kept_briefly;
    if (!request->is_on || (samples->profiler && differs)) {
        if (samples->is_recorded)
            pmon_local_samples_settle_now(samples);
        drop_profiler(samples);
        tell_none(samples, PMON_VERDICT_OK);
    }
    if (!request->is_on || !samples->feed->is_flowing || samples->timer)
        return;
    if (samples->profiler)
        pmon_profiler_resume(samples->profiler);
    else
        start_profiler(samples, request->spec, &request->target);
    if (samples->profiler) {
        samples->timer = g_timeout_add(PMON_PROFILER_TAKE_MS, on_timer, samples);
        take(samples);
    }
}

static void on_settled(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Settling *settling = data;
    if (pmon_profiler_settle_finish(result, NULL))
        take(settling->samples);
    settling->done(settling->data);
}

void pmon_local_samples_settle(PmonLocalSamples *samples, GSourceOnceFunc done, gpointer data)
{
    Settling settling = {.samples = samples, .done = done, .data = data};
    if (samples->profiler)
        pmon_profiler_settle_async(samples->profiler, samples->profiler_life, on_settled,
                                   g_memdup2(&settling, sizeof settling));
    else
        done(data);
}

void pmon_local_samples_settle_now(PmonLocalSamples *samples)
{
    if (!samples->profiler)
        return;
    pmon_profiler_settle(samples->profiler);
    take(samples);
}
