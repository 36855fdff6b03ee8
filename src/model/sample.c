#include "model/sample.h"

#include "model/request.h"

#define MERGE_NS PMON_NS_PER_MS
/* How many of the latest entries a sample may be merged into. */
#define MERGE_DEPTH 8

PmonSampleBatch *pmon_sample_batch_new(void)
{
    PmonSampleBatch *batch = g_atomic_rc_box_new(PmonSampleBatch);
    *batch = (PmonSampleBatch){
        .spans = g_array_new(FALSE, FALSE, sizeof(PmonSampledSpan)),
        .losses = g_array_new(FALSE, FALSE, sizeof(PmonSampleLoss)),
        .processes = g_array_new(FALSE, FALSE, sizeof(PmonSampledProcess)),
        .locations = g_array_new(FALSE, FALSE, sizeof(PmonLocation)),
        .samples = g_array_new(FALSE, FALSE, sizeof(PmonSample)),
        .text = g_string_chunk_new(4096),
    };
    return batch;
}

PmonSampleBatch *pmon_sample_batch_ref(const PmonSampleBatch *batch)
{
    return g_atomic_rc_box_acquire((PmonSampleBatch *)batch);
}

static void clear(gpointer data)
{
    PmonSampleBatch *batch = data;
    g_array_unref(batch->spans);
    g_array_unref(batch->losses);
    g_array_unref(batch->processes);
    g_array_unref(batch->locations);
    g_array_unref(batch->samples);
    g_string_chunk_free(batch->text);
}

void pmon_sample_batch_unref(PmonSampleBatch *batch)
{
    g_atomic_rc_box_release_full(batch, clear);
}

void pmon_sample_batch_define_process(PmonSampleBatch *batch, PmonSampledProcess process)
{
    process.name = g_string_chunk_insert_const(batch->text, process.name);
    g_array_append_val(batch->processes, process);
}

void pmon_sample_batch_define_location(PmonSampleBatch *batch, PmonLocation location)
{
    location.module = g_string_chunk_insert_const(batch->text, location.module);
    if (location.function)
        location.function = g_string_chunk_insert_const(batch->text, location.function);
    g_array_append_val(batch->locations, location);
}

void pmon_sample_batch_add(PmonSampleBatch *batch, const PmonSample *sample)
{
    GArray *samples = batch->samples;
    for (guint back = 1; back <= MIN(MERGE_DEPTH, samples->len); back++) {
        PmonSample *recent = &g_array_index(samples, PmonSample, samples->len - back);
        if (sample->time_ns - recent->time_ns < MERGE_NS &&
            pmon_sample_same_place(recent, sample)) {
            pmon_sample_merge(recent, sample);
            return;
        }
    }
    g_array_append_vals(samples, sample, 1);
}
