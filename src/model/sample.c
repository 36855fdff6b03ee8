#include "model/sample.h"

#include <glib/gi18n-lib.h>

#include "model/request.h"

#define MERGE_NS PMON_NS_PER_MS
/* How many of the latest entries a sample may be merged into. */
#define MERGE_DEPTH 8
#define MIN_INDEX_SIZE 256

static const struct {
    const char *name, *text;
} cuts[PMON_N_STACK_ENDS] = {
    [PMON_CUT_NO_FRAME_POINTER] = {"no-frame-pointer",
                                   N_("The code keeps no frame pointers, and stacks are read "
                                      "without them only for a process that is followed.")},
    [PMON_CUT_TOO_DEEP] = {"too-deep",
                           N_("The stack goes on beyond the part that the sample holds.")},
    [PMON_CUT_NO_UNWIND_TABLE] =
        {"no-unwind-table",
         N_("The code has no unwind table that leads further, or its file was out of reach.")},
    [PMON_CUT_GENERATED_CODE] = {"generated-code",
                                 N_("The frame pointers of generated code lead no further.")},
    [PMON_CUT_FOREIGN] = {"other-user", N_("The process is another user's.")},
    [PMON_CUT_WAIT_UNSEEN] = {"wait-unseen",
                              N_("The stack was not sampled when the wait began, and could not be "
                                 "read while it lasted.")},
};

const char *pmon_cut_name(PmonStackEnd end)
{
    return cuts[end].name;
}

const char *pmon_cut_text(PmonStackEnd end)
{
    return _(cuts[end].text);
}

PmonSampleBatch *pmon_sample_batch_new(void)
{
    PmonSampleBatch *batch = g_atomic_rc_box_new(PmonSampleBatch);
    *batch = (PmonSampleBatch){
        .spans = g_array_new(FALSE, FALSE, sizeof(PmonSampledSpan)),
        .losses = g_array_new(FALSE, FALSE, sizeof(PmonSampleLoss)),
        .threads = g_array_new(FALSE, FALSE, sizeof(PmonSampledThread)),
        .locations = g_array_new(FALSE, FALSE, sizeof(PmonLocation)),
        .calls = g_array_new(FALSE, FALSE, sizeof(PmonCall)),
        .samples = g_array_new(FALSE, FALSE, sizeof(PmonSample)),
        .text = g_string_chunk_new(4096),
        .lines = g_ptr_array_new_with_free_func(g_free),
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
    g_array_unref(batch->threads);
    g_array_unref(batch->locations);
    g_array_unref(batch->calls);
    g_array_unref(batch->samples);
    g_ptr_array_unref(batch->lines);
    g_free(batch->call_index.numbers);
    g_string_chunk_free(batch->text);
}

void pmon_sample_batch_unref(PmonSampleBatch *batch)
{
    g_atomic_rc_box_release_full(batch, clear);
}

static const char *keep_text(PmonSampleBatch *batch, const char *text)
{
    return text ? g_string_chunk_insert_const(batch->text, text) : NULL;
}

void pmon_sample_batch_define_thread(PmonSampleBatch *batch, PmonSampledThread thread)
{
    thread.program = keep_text(batch, thread.program);
    thread.name = keep_text(batch, thread.name);
    g_array_append_val(batch->threads, thread);
}

void pmon_sample_batch_define_location(PmonSampleBatch *batch, PmonLocation location)
{
    location.module = keep_text(batch, location.module);
    location.function = keep_text(batch, location.function);
    PmonSourceLine *lines = g_memdup2(location.lines, location.n_lines * sizeof *lines);
    for (guint i = 0; i < location.n_lines; i++) {
        lines[i].function = keep_text(batch, lines[i].function);
        lines[i].file = keep_text(batch, lines[i].file);
    }
    if (lines)
        g_ptr_array_add(batch->lines, lines);
    location.lines = lines;
    g_array_append_val(batch->locations, location);
}

/* Open addressing, since each frame of each sample comes through here. */
static guint32 *find_call(PmonSampleBatch *batch, PmonCall call)
{
    guint64 key = (guint64)call.caller << 32 | call.location;
    for (guint slot = key * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32;; slot++) {
        guint32 *number = &batch->call_index.numbers[slot & (batch->call_index.size - 1)];
        const PmonCall *known = *number ? pmon_sample_batch_call(batch, *number) : &call;
        if (known->caller == call.caller && known->location == call.location)
            return number;
    }
}

guint32 pmon_sample_batch_define_call(PmonSampleBatch *batch, PmonCall call)
{
    if (2 * batch->calls->len >= batch->call_index.size) {
        g_free(batch->call_index.numbers);
        batch->call_index.size = MAX(MIN_INDEX_SIZE, 2U << g_bit_storage(batch->calls->len));
        batch->call_index.numbers = g_new0(guint32, batch->call_index.size);
        for (guint32 number = 1; number <= batch->calls->len; number++)
            *find_call(batch, *pmon_sample_batch_call(batch, number)) = number;
    }
    guint32 *number = find_call(batch, call);
    if (!*number)
        *number = g_array_append_val(batch->calls, call)->len;
    return *number;
}

/* Whether two of one batch can be added up. */
static gboolean same_place(const PmonSample *left, const PmonSample *right)
{
    return left->location == right->location && left->thread == right->thread &&
           left->callers == right->callers && left->by_cpu_time == right->by_cpu_time &&
           left->state == right->state && left->stack_end == right->stack_end;
}

void pmon_sample_batch_add(PmonSampleBatch *batch, const PmonSample *sample)
{
    GArray *samples = batch->samples;
    guint depth = sample->state == PMON_RUNNING ? MIN(MERGE_DEPTH, samples->len) : 0;
    for (guint back = 1; back <= depth; back++) {
        PmonSample *recent = &g_array_index(samples, PmonSample, samples->len - back);
        if (sample->time_ns - recent->time_ns < MERGE_NS && same_place(recent, sample)) {
            pmon_sample_merge(recent, sample);
            return;
        }
    }
    g_array_append_vals(samples, sample, 1);
}
