/* Storing and ranking batches that are made by hand: no profiler, and no permission. */
#include <string.h>

#include "dataset/ranking.h"
#include "model/request.h"
#include "profile/outbox.h"
#include "profile/unsampled.h"

#define MS PMON_NS_PER_MS
#define PROCESS 1

static PmonSamples *samples_within(guint samples, guint folded, gsize name_bytes)
{
    return pmon_samples_new_within(
        (PmonSampleLimits){.samples = samples, .folded = folded, .name_bytes = name_bytes});
}

static void add_span(PmonSampleBatch *batch, gint64 from_ns, gint64 to_ns, gboolean by_cpu_time)
{
    PmonSampledSpan span = {.from_ns = from_ns, .to_ns = to_ns, .by_cpu_time = by_cpu_time};
    g_array_append_val(batch->spans, span);
}

static void add_process(PmonSampleBatch *batch, guint32 id, guint32 run, const char *name)
{
    pmon_sample_batch_define_thread(
        batch, (PmonSampledThread){.id = id, .run = run, .pid = 100 + run, .program = name});
}

static void add_location(PmonSampleBatch *batch, guint32 id, const char *function)
{
    pmon_sample_batch_define_location(
        batch, (PmonLocation){.id = id, .offset = 16 * id, .module = "app", .function = function});
}

/* Of sampling by CPU time that began at 1 ns. */
static PmonSampleBatch *batch_until(gint64 to_ns)
{
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->sampling = (PmonSampling){.started_ns = 1, .by_cpu_time = TRUE};
    batch->from_ns = 1;
    add_span(batch, 1, to_ns, TRUE);
    add_process(batch, PROCESS, PROCESS, "program");
    return batch;
}

static PmonSample sample_at(gint64 time_ns, guint32 process, guint32 location)
{
    return (PmonSample){.time_ns = time_ns,
                        .thread = process,
                        .location = location,
                        .weight = 10,
                        .count = 1,
                        .by_cpu_time = TRUE};
}

static void add_sample(PmonSampleBatch *batch, gint64 time_ns, guint32 process, guint32 location)
{
    PmonSample sample = sample_at(time_ns, process, location);
    pmon_sample_batch_add(batch, &sample);
}

/* Takes @batch. */
static void deliver(PmonSamples *samples, PmonSampleBatch *batch)
{
    pmon_sink_samples(pmon_samples_sink(samples), batch);
    pmon_sample_batch_unref(batch);
}

/* One sample each millisecond from 1 on, which go round @n_places. */
static PmonSamples *fill(PmonSamples *samples, int n_samples, int n_places)
{
    for (int i = 1; i <= n_samples; i++) {
        PmonSampleBatch *batch = batch_until(i * MS + 1);
        g_autofree char *name = g_strdup_printf("function_%04d", i % n_places);
        add_location(batch, 1 + i % n_places, name);
        add_sample(batch, i * MS, PROCESS, 1 + i % n_places);
        deliver(samples, batch);
    }
    return samples;
}

static PmonRanking *rank_all(PmonSamples *samples)
{
    return pmon_samples_rank(samples, PMON_SAMPLES_START, PMON_SAMPLES_END);
}

/* @caveat is a part of it, or NULL for none. */
static void check(PmonSamples *samples, gint64 from_ns, gint64 to_ns, guint64 count,
                  const char *caveat)
{
    g_autoptr(PmonRanking) ranking = pmon_samples_rank(samples, from_ns, to_ns);
    g_assert_cmpuint(ranking->samples, ==, count);
    g_assert_cmpfloat(ranking->weight, ==, 10 * count);
    g_assert_cmpint(ranking->incomplete, ==, caveat != NULL);
    if (caveat)
        g_assert_nonnull(strstr(ranking->caveat, caveat));
}

static void check_top(PmonSamples *samples, const char *name, const char *module, guint64 count)
{
    g_autoptr(PmonRanking) ranking = rank_all(samples);
    const PmonRankedFunction *top = ranking->functions->pdata[0];
    g_assert_cmpstr(top->name, ==, name);
    g_assert_cmpstr(top->module, ==, module);
    g_assert_cmpuint(top->samples, ==, count);
}

static void test_long_run(void)
{
    g_autoptr(PmonSamples) samples = fill(samples_within(100, 50, G_MAXSIZE), 1000, 20);
    check(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, 1000, NULL);
    check(samples, 901 * MS, 911 * MS, 10, NULL);
    check(samples, 500 * MS, 911 * MS, 10, "no longer stored");
    check(samples, PMON_SAMPLES_START, 500 * MS, 0, "no longer stored");
}

static void test_too_many_places(void)
{
    g_autoptr(PmonSamples) samples = fill(samples_within(100, 50, G_MAXSIZE), 1000, 1000);
    check(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, 150, "no longer stored");
}

/* The room is for about 160 locations, so it lasts only if names go with their samples. */
static void test_names_go_with_samples(void)
{
    g_autoptr(PmonSamples) samples = fill(samples_within(100, 0, 20000), 5000, 5000);
    check(samples, 4901 * MS, PMON_SAMPLES_END, 100, NULL);
}

static void test_too_many_names(void)
{
    g_autoptr(PmonSamples) samples = fill(samples_within(100, 5000, 20000), 5000, 5000);
    check(samples, 4901 * MS, PMON_SAMPLES_END, 100, NULL);
    check(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, 100, "no longer stored");

    g_autoptr(PmonSamples) tight = fill(samples_within(5000, 5000, 2000), 5000, 5000);
    check(tight, 4991 * MS, PMON_SAMPLES_END, 10, NULL);
    g_autoptr(PmonRanking) ranking = rank_all(tight);
    g_assert_cmpuint(ranking->samples, <, 2000 / (sizeof(PmonLocation) + strlen("function_0000")));
    g_assert_true(ranking->incomplete);
}

static void test_burst_takes_one_entry(void)
{
    g_autoptr(PmonSamples) samples = samples_within(2, 0, G_MAXSIZE);
    PmonSampleBatch *batch = batch_until(2 * MS);
    add_location(batch, 1, "one");
    for (int i = 0; i < 1000; i++)
        add_sample(batch, MS + i, PROCESS, i % 2);
    deliver(samples, batch);
    check(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, 1000, NULL);
}

static void test_weights_decide(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    PmonSampleBatch *batch = batch_until(20 * MS);
    add_process(batch, 2, 2, "heavy");
    for (int i = 1; i <= 10; i++)
        add_sample(batch, i * MS, PROCESS, PMON_NO_LOCATION);
    PmonSample heavy = sample_at(11 * MS, 2, PMON_NO_LOCATION);
    heavy.weight = 300;
    pmon_sample_batch_add(batch, &heavy);
    pmon_sample_batch_add(
        batch, &(PmonSample){.time_ns = 12 * MS, .thread = PROCESS, .weight = 1e6, .count = 1});
    deliver(samples, batch);
    g_autoptr(PmonRanking) ranking = rank_all(samples);
    const PmonRankedGroup *first = ranking->processes->pdata[0];
    g_assert_cmpstr(first->name, ==, "heavy");
    g_assert_cmpfloat(first->share, ==, 75);
    check_top(samples, "heavy", "[unknown]", 1);
}

static void test_late_names(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    PmonSampleBatch *batch = batch_until(10 * MS);
    add_location(batch, 1, NULL);
    add_location(batch, 2, NULL);
    add_sample(batch, 1 * MS, PROCESS, 1);
    add_sample(batch, 3 * MS, PROCESS, 2);
    add_sample(batch, 5 * MS, PROCESS, 2);
    deliver(samples, batch);
    check_top(samples, "app+0x20", "app", 2);

    batch = batch_until(20 * MS);
    for (int id = 1; id <= 3; id++)
        add_location(batch, id, "work");
    deliver(samples, batch);
    check_top(samples, "work", "app", 3);
}

static void test_renamed_process(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    PmonSampleBatch *batch = batch_until(10 * MS);
    add_process(batch, 2, PROCESS, "worker");
    add_sample(batch, 1 * MS, PROCESS, PMON_NO_LOCATION);
    add_sample(batch, 5 * MS, 2, PMON_NO_LOCATION);
    deliver(samples, batch);
    const struct {
        gint64 to_ns;
        const char *name;
    } cases[] = {{3 * MS, "program"}, {10 * MS, "worker"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PmonRanking) ranking = pmon_samples_rank(samples, 1, cases[i].to_ns);
        g_assert_cmpuint(ranking->processes->len, ==, 1);
        g_assert_cmpstr(((PmonRankedGroup *)ranking->processes->pdata[0])->name, ==, cases[i].name);
    }
}

static void test_undefined_ids(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    PmonSampleBatch *batch = batch_until(10 * MS);
    add_location(batch, PMON_NO_LOCATION, "nowhere");
    add_sample(batch, 1 * MS, PROCESS, 9);
    add_sample(batch, 2 * MS, 9, PMON_NO_LOCATION);
    add_sample(batch, 3 * MS, PROCESS, PMON_NO_LOCATION);
    deliver(samples, batch);
    check_top(samples, "program", "[unknown]", 1);
}

static void test_losses(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    PmonSampleBatch *batch = batch_until(MS);
    for (int i = 0; i < 10000; i++) {
        PmonSampleLoss loss = {.from_ns = 10 * i,
                               .to_ns = 10 * i + 2,
                               .count = 3,
                               .reason = pmon_verdict(PMON_REASON_SAMPLES_LOST).reason};
        g_array_append_val(batch->losses, loss);
    }
    deliver(samples, batch);
    const struct {
        gint64 from_ns, to_ns, lost;
    } cases[] = {{0, G_MAXINT64, 30000}, {99991, 99992, 3}, {99985, 99990, 0}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PmonRanking) ranking =
            pmon_samples_rank(samples, cases[i].from_ns, cases[i].to_ns);
        g_assert_cmpint(ranking->lost, ==, cases[i].lost);
        g_assert_cmpstr(ranking->caveat, ==,
                        cases[i].lost ? "The kernel did not deliver all of this period's samples."
                                      : NULL);
    }
}

static void test_spans(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    check(samples, MS, 2 * MS, 0, "was off");
    fill(samples, 10, 1);
    check(samples, 5 * MS, 99 * MS, 6, NULL);
    check(samples, 50 * MS, 99 * MS, 0, "was off");

    PmonSampleBatch *batch = batch_until(8 * MS);
    add_span(batch, 20 * MS, 22 * MS, FALSE);
    batch->sampling.paused = TRUE;
    deliver(samples, batch);
    check(samples, MS, 8 * MS, 7, NULL);
    check(samples, MS, 9 * MS, 8, "was off");
    check(samples, MS, 22 * MS, 10, "sampled by the event is left out");
    check(samples, 21 * MS, PMON_SAMPLES_END, 0, NULL);
    check(samples, 21 * MS, 99 * MS, 0, "was off");
}

static void test_new_start(void)
{
    g_autoptr(PmonSamples) samples = fill(pmon_samples_new(), 10, 1);
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->sampling.verdict = pmon_verdict(PMON_REASON_SAMPLING_LOCKED);
    deliver(samples, batch);
    g_assert_true(pmon_samples_sampling(samples).verdict.unlockable);
    check(samples, MS, 10 * MS, 0, "was off");
}

/* It would never end if adding waited for the reader. */
static void test_adding_never_waits(void)
{
    g_autoptr(PmonSamples) samples = fill(pmon_samples_new(), 10, 1);
    const PmonSampleNames *names =
        pmon_sample_store_stacks(pmon_samples_borrow(samples)->store)->names;
    PmonSampleBatch *batch = batch_until(20 * MS);
    batch->sampling.paused = TRUE;
    add_location(batch, 1, "renamed");
    add_sample(batch, 15 * MS, PROCESS, 1);
    deliver(samples, batch);
    pmon_samples_forget_before(samples, 3 * MS);
    g_assert_true(pmon_samples_sampling(samples).paused);
    guint32 slot;
    g_assert_true(pmon_sample_names_find_slot(names, 1, &slot));
    g_assert_cmpstr(pmon_sample_names_location(names, slot)->function, ==, "function_0000");
    pmon_samples_return(samples);
    check_top(samples, "renamed", "app", 9);
}

static void keep_result(GObject *source, GAsyncResult *result, gpointer kept)
{
    *(GAsyncResult **)kept = g_object_ref(result);
}

static void test_async(void)
{
    PmonSamples *samples = fill(pmon_samples_new(), 1000, 100);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GAsyncResult) wanted = NULL;
    g_autoptr(GAsyncResult) unwanted = NULL;
    PmonSampleQuery query = {.from_ns = MS, .to_ns = 501 * MS};
    pmon_samples_query_async(samples, &query, NULL, keep_result, &wanted);
    pmon_samples_query_async(samples, &query, cancellable, keep_result, &unwanted);
    g_cancellable_cancel(cancellable);
    for (int i = 0; i < 100; i++) {
        PmonSampleBatch *batch = batch_until((2001 + i) * MS);
        add_sample(batch, (2000 + i) * MS, PROCESS, PMON_NO_LOCATION);
        deliver(samples, batch);
    }
    pmon_samples_free(samples);
    while (!wanted || !unwanted)
        g_main_context_iteration(NULL, TRUE);

    g_autoptr(PmonRanking) ranking = pmon_samples_rank_finish(wanted, NULL);
    g_assert_cmpuint(ranking->samples, ==, 500);
    g_autoptr(GError) error = NULL;
    g_assert_null(pmon_samples_rank_finish(unwanted, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Ten tasks end in the first millisecond, and thirty a second later. */
static void test_unsampled_keeps_its_time(void)
{
    PmonUnsampled unsampled = {.period = 10};
    for (int i = 0; i < 40; i++)
        pmon_unsampled_note(&unsampled, &(PmonRecord){.kind = PMON_RECORD_EXIT,
                                                      .time_ns = i < 10 ? MS : 1001 * MS});
    g_autoptr(GArray) records = pmon_records_new();
    pmon_unsampled_take(&unsampled, 200, 1, TRUE, records);
    g_assert_cmpuint(records->len, ==, 2);
    const PmonRecord *parts = (const PmonRecord *)records->data;
    g_assert_cmpint(parts[0].time_ns, ==, MS);
    g_assert_cmpuint(parts[0].sample.period, ==, 50);
    g_assert_cmpint(parts[1].time_ns, ==, 1001 * MS);
    g_assert_cmpuint(parts[1].sample.period, ==, 150);
}

static void test_full_outbox(void)
{
    PmonOutbox *outbox = pmon_outbox_new(1, 11);
    PmonOutboxThread process = {.value = {.id = PROCESS, .program = "program"}};
    PmonOutboxLocation location = {.value = {.id = 1, .module = "app"}};
    for (int i = 1; i <= 100; i++)
        pmon_outbox_add_sample(outbox, sample_at(i * MS, 0, 0), &process, &location);
    location.value.function = "work";
    pmon_outbox_rename(outbox, &location);
    gint64 until_ns;
    PmonSampleBatch *batch = pmon_outbox_take(outbox, &until_ns);
    pmon_outbox_free(outbox);
    add_span(batch, 1, 101 * MS, TRUE);

    g_autoptr(PmonSamples) samples = pmon_samples_new();
    deliver(samples, batch);
    check(samples, MS, 11 * MS, 10, NULL);
    check(samples, MS, 12 * MS, 10, "came faster");
    check_top(samples, "work", "app", 10);
    g_autoptr(PmonRanking) ranking = rank_all(samples);
    g_assert_cmpuint(ranking->lost, ==, 90);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/samples/long-run", test_long_run);
    g_test_add_func("/samples/too-many-places", test_too_many_places);
    g_test_add_func("/samples/names-go-with-samples", test_names_go_with_samples);
    g_test_add_func("/samples/too-many-names", test_too_many_names);
    g_test_add_func("/samples/burst-takes-one-entry", test_burst_takes_one_entry);
    g_test_add_func("/samples/weights-decide", test_weights_decide);
    g_test_add_func("/samples/late-names", test_late_names);
    g_test_add_func("/samples/renamed-process", test_renamed_process);
    g_test_add_func("/samples/undefined-ids", test_undefined_ids);
    g_test_add_func("/samples/losses", test_losses);
    g_test_add_func("/samples/spans", test_spans);
    g_test_add_func("/samples/new-start", test_new_start);
    g_test_add_func("/samples/adding-never-waits", test_adding_never_waits);
    g_test_add_func("/samples/async", test_async);
    g_test_add_func("/samples/unsampled-keeps-its-time", test_unsampled_keeps_its_time);
    g_test_add_func("/samples/full-outbox", test_full_outbox);
    return g_test_run();
}
