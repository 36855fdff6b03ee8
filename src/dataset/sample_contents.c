#include "dataset/sample_contents.h"

#include "model/request.h"

#define MAX_SPANS 4096
#define MAX_LOSSES 4096
#define MAX_FRINGE_NS (100 * PMON_NS_PER_MS)
#define FRINGES_PER_PERIOD 10

PmonSampleContents pmon_sample_contents_new(gint64 from_ns)
{
    return (PmonSampleContents){
        .from_ns = from_ns,
        .spans = g_array_new(FALSE, FALSE, sizeof(PmonSampledSpan)),
        .losses = g_array_new(FALSE, FALSE, sizeof(PmonSampleLoss)),
        .store = pmon_sample_store_new(from_ns),
    };
}

void pmon_sample_contents_clear(PmonSampleContents *contents)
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
        old[1].spares_waits &= old[0].spares_waits;
        old[1].spares_running &= old[0].spares_running;
        g_array_remove_index(losses, 0);
    }
    g_array_append_vals(losses, loss, 1);
}

void pmon_sample_contents_add(PmonSampleContents *contents, const PmonSampleBatch *batch,
                              PmonSampleLimits limits)
{
    if (batch->sampling.started_ns != contents->sampling.started_ns) {
        pmon_sample_contents_clear(contents);
        *contents = pmon_sample_contents_new(batch->from_ns);
    }
    contents->sampling = batch->sampling;
    for (guint i = 0; i < batch->spans->len; i++)
        add_span(contents->spans, &g_array_index(batch->spans, PmonSampledSpan, i));
    for (guint i = 0; i < batch->losses->len; i++)
        add_loss(contents->losses, &g_array_index(batch->losses, PmonSampleLoss, i));
    pmon_sample_store_add(contents->store, batch, limits);
}

void pmon_sample_contents_forget_before(PmonSampleContents *contents, gint64 time_ns)
{
    PmonSampleLoss *losses = (PmonSampleLoss *)contents->losses->data;
    guint n_kept = 0;
    for (guint i = 0; i < contents->losses->len; i++) {
        if (losses[i].to_ns >= time_ns)
            losses[n_kept++] = losses[i];
    }
    g_array_set_size(contents->losses, n_kept);
    pmon_sample_store_forget_before(contents->store, time_ns);
}

static gint64 end_of_period(const PmonSampleContents *contents, gint64 from_ns, gint64 to_ns)
{
    if (!contents->spans->len)
        return to_ns;
    gint64 sampled_until_ns = last_span(contents->spans)->to_ns;
    /* While sampling goes on, the rest of a period is not missing but still to come. */
    gboolean goes_on = !contents->sampling.paused && from_ns < sampled_until_ns;
    return goes_on || to_ns == PMON_SAMPLES_END ? MIN(to_ns, sampled_until_ns) : to_ns;
}

/* Counting begins a moment before sampling does, and a program's last row ends after the program.
 * That much of a period is not missed. */
static gint64 fringes_of(const PmonSampleContents *contents, gint64 from_ns, gint64 to_ns)
{
    if (!contents->spans->len)
        return 0;
    gint64 most_ns = MIN(MAX_FRINGE_NS, to_ns / FRINGES_PER_PERIOD - from_ns / FRINGES_PER_PERIOD);
    gint64 first_ns =
               MAX(g_array_index(contents->spans, PmonSampledSpan, 0).from_ns, contents->from_ns),
           last_ns = last_span(contents->spans)->to_ns;
    return (from_ns < first_ns && first_ns - most_ns <= from_ns ? first_ns - from_ns : 0) +
           (last_ns < to_ns && to_ns - most_ns <= last_ns ? to_ns - last_ns : 0);
}

static PmonCoverage cover(const PmonSampleContents *contents, gint64 from_ns, gint64 to_ns)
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
        .from_ns = from_ns,
        .to_ns = to_ns,
        .by_cpu_time = by_cpu_time,
        .user_only = user_only[by_cpu_time],
        .mixed = by_time && by_event,
        .partial = from_ns < to_ns - by_time - by_event - fringes_of(contents, from_ns, to_ns),
    };
}

static void add_losses(PmonCoverage *coverage, const GArray *losses, const PmonSampleScan *scan)
{
    coverage->loss_reasons = g_ptr_array_new();
    for (guint i = 0; i < losses->len; i++) {
        const PmonSampleLoss *loss = &g_array_index(losses, PmonSampleLoss, i);
        if (!pmon_sample_loss_overlaps(loss, scan->from_ns, scan->to_ns) ||
            (scan->waits ? loss->spares_waits : loss->spares_running))
            continue;
        coverage->lost += loss->count;
        if (!g_ptr_array_find(coverage->loss_reasons, loss->reason, NULL))
            g_ptr_array_add(coverage->loss_reasons, (gpointer)loss->reason);
    }
}

void pmon_coverage_clear(PmonCoverage *coverage)
{
    g_clear_pointer(&coverage->loss_reasons, g_ptr_array_unref);
}

PmonCoverage pmon_sample_contents_scan(const PmonSampleContents *contents,
                                       const PmonSampleQuery *query, PmonStoredSampleFunc func,
                                       gpointer data)
{
    PmonSampleScan scan = {
        .from_ns = query->from_ns == PMON_SAMPLES_START ? contents->from_ns : query->from_ns,
        .to_ns = query->to_ns,
        .waits = query->waits,
    };
    PmonCoverage coverage =
        cover(contents, scan.from_ns, end_of_period(contents, scan.from_ns, scan.to_ns));
    coverage.mixed &= !query->waits;
    scan.by_cpu_time = coverage.by_cpu_time && !query->waits;
    add_losses(&coverage, contents->losses, &scan);
    coverage.forgotten =
        !pmon_sample_range_is_empty(pmon_sample_store_scan(contents->store, &scan, func, data));
    return coverage;
}
