/* Keeping, forgetting and replaying stacks and waits. */
#include <math.h>

#include "stack_rig.h"

static void add_wait(PmonSampleBatch *batch, guint32 thread, const char *stack,
                     PmonThreadState state, gint64 from_ms, gint64 to_ms, gboolean is_first)
{
    rig_add(batch, stack,
            (PmonSample){.time_ns = to_ms * MS,
                         .thread = thread,
                         .weight = (double)(to_ms - from_ms) * MS,
                         .count = is_first,
                         .state = state});
}

static void assert_period(PmonSamples *samples, gint64 from_ms, gint64 to_ms, gboolean waits,
                          const char *tree, const char *caveat)
{
    g_autoptr(PmonRanking) ranking = rig_query(samples, from_ms * MS, to_ms * MS, waits);
    rig_assert_tree(ranking, FALSE, waits ? MS : 1, tree);
    g_assert_cmpstr(ranking->caveat, ==, caveat);
}

static PmonSamples *samples_with_waits(void)
{
    PmonSampleBatch *batch = rig_batch(100 * MS);
    add_wait(batch, 1, "main;read", PMON_BLOCKED, 10, 30, TRUE);
    add_wait(batch, 1, "main;read", PMON_BLOCKED, 30, 40, FALSE);
    rig_add(batch, "main:3;work:7>part:9",
            (PmonSample){.time_ns = 45 * MS, .weight = 5, .count = 1});
    add_wait(batch, 1, "main;work", PMON_PREEMPTED, 50, 60, TRUE);
    return rig_deliver(pmon_samples_new(), batch);
}

static void test_waits_are_clipped(void)
{
    g_autoptr(PmonSamples) samples = samples_with_waits();
    assert_period(samples, 20, 55, TRUE,
                  "app 25(main 25(read 20([blocked] 20) work 5([preempted] 5)))", NULL);
    assert_period(samples, 40, 50, TRUE, "", NULL);
    assert_period(samples, 0, 100, FALSE, "app 5(main 5(work 5(part 5)))", NULL);

    g_autoptr(PmonRanking) within = rig_query(samples, 32 * MS, 34 * MS, TRUE);
    g_assert_true(within->samples == 1 && within->weight == 2 * MS);
    g_autoptr(PmonRanking) all = rig_query(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, TRUE);
    const PmonRankedGroup *thread = all->threads->pdata[0];
    g_assert_true(thread->weight == 40 * MS && thread->preempted == 10 * MS);
    g_assert_true(all->samples == 2 && all->preempted == 10 * MS);
    g_assert_cmpfloat(rig_function(all, "read")->self.weight, ==, 30 * MS);
}

/* The room is for 100 samples and 25 waits. */
static void test_sleepers_take_no_room(void)
{
    g_autoptr(PmonSamples) samples =
        pmon_samples_new_within((PmonSampleLimits){.samples = 100, .name_bytes = G_MAXSIZE});
    for (gint64 second = 1; second <= 60; second++) {
        PmonSampleBatch *batch = rig_batch((second + 1) * 1000 * MS);
        rig_add(batch, "work", (PmonSample){.time_ns = second * 1000 * MS, .weight = 1});
        for (guint32 id = 2; id < 102; id++) {
            rig_thread(batch, id, 1, 100 + id, "app", "sleeper");
            add_wait(batch, id, "sleep", PMON_BLOCKED, second * 1000, (second + 1) * 1000,
                     second == 1);
        }
        rig_deliver(samples, batch);
    }
    assert_period(samples, 0, 61000, FALSE, "app 60(work 60)", NULL);
    assert_period(samples, 1500, 1510, TRUE, "app 1000(sleep 1000([blocked] 1000))", NULL);
}

static void test_long_run_of_waits(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new_within(
        (PmonSampleLimits){.samples = 40, .folded = 10, .name_bytes = G_MAXSIZE});
    PmonSampleBatch *batch = rig_batch(300 * MS);
    for (gint64 i = 1; i <= 100; i++)
        add_wait(batch, 1, "poll", PMON_BLOCKED, 2 * i, 2 * i + 1, TRUE);
    rig_deliver(samples, batch);
    assert_period(samples, 0, 300, TRUE, "app 100(poll 100([blocked] 100))", NULL);
    assert_period(samples, 100, 300, TRUE, "app 11(poll 11([blocked] 11))",
                  "Older waits of this period are no longer stored.");
    assert_period(samples, 100, 300, FALSE, "", NULL);
}

static void test_large_and_impossible_values(void)
{
    const gint64 hour_ms = 3600 * (gint64)1000;
    PmonSampleBatch *batch = rig_batch(2 * hour_ms * MS);
    add_wait(batch, 1, "sleep", PMON_BLOCKED, 1, 1 + hour_ms, TRUE);
    rig_run(batch, "burst", 1 << 26);
    const PmonSample wrong[] = {
        {.time_ns = MS, .weight = NAN},
        {.time_ns = MS, .weight = -1},
        {.time_ns = MS, .weight = 1e300},
        {.time_ns = G_MININT64, .weight = 5, .state = PMON_BLOCKED},
        {.time_ns = MS, .weight = 1, .state = 3},
        {.time_ns = MS, .weight = 1, .stack_end = PMON_N_STACK_ENDS},
        {.time_ns = MS, .weight = 1, .callers = 1},
        {.time_ns = MS, .weight = 1, .callers = 99},
    };
    PmonCall own_caller = {.caller = 1};
    g_array_append_val(batch->calls, own_caller);
    for (guint i = 0; i < G_N_ELEMENTS(wrong); i++)
        rig_add(batch, "wrong", wrong[i]);
    g_autoptr(PmonSamples) samples = rig_deliver(pmon_samples_new(), batch);
    g_autoptr(PmonRanking) ran = rig_query(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, FALSE);
    g_assert_true(ran->samples == 1 << 26 && ran->weight == 1 << 26);
    g_autoptr(PmonRanking) waits = rig_query(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, TRUE);
    g_assert_true(waits->samples == 1 && waits->weight == hour_ms * MS);
    assert_period(samples, hour_ms - 9, hour_ms + 9, TRUE, "app 10(sleep 10([blocked] 10))", NULL);
}

/* As a build goes: every batch has a new process, at new addresses. */
static void add_new_process(PmonSamples *samples, guint32 number)
{
    PmonSampleBatch *batch = rig_batch((number + 1) * MS);
    g_autofree char *stack = g_strdup_printf("main;f%05u:1>g%05u:2;leaf", number, number);
    rig_thread(batch, 1 + number, 1 + number, 1, "cc1", "cc1");
    rig_add(batch, stack, (PmonSample){.time_ns = number * MS, .thread = 1 + number, .weight = 1});
    add_wait(batch, 1 + number, stack, PMON_BLOCKED, number, number + 1, TRUE);
    rig_deliver(samples, batch);
}

static gsize room_taken(PmonSamples *samples)
{
    const PmonSampleStacks *stacks = pmon_sample_store_stacks(pmon_samples_borrow(samples)->store);
    gsize room = pmon_sample_names_bytes(stacks->names) + pmon_sample_stacks_bytes(stacks) +
                 pmon_sample_names_n_slots(stacks->names) + stacks->end;
    pmon_samples_return(samples);
    return room;
}

static void test_forgetting_stays_level(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    gsize early = 0;
    for (gint64 number = 1; number <= 3000; number++) {
        add_new_process(samples, number);
        pmon_samples_forget_before(samples, (number - 99) * MS);
        early = number == 300 ? room_taken(samples) : early;
    }
    g_assert_cmpuint(room_taken(samples), ==, early);
    assert_period(samples, 2901, 2902, FALSE, "cc1 1(main 1(f02901 1(g02901 1(leaf 1))))", NULL);
    assert_period(samples, 2800, 2901, FALSE, "",
                  "Older samples of this period are no longer stored.");
}

static void test_too_many_stacks(void)
{
    PmonSampleLimits limits = {.samples = 10000, .folded = 10000, .name_bytes = 50000};
    g_autoptr(PmonSamples) samples = pmon_samples_new_within(limits);
    for (guint32 number = 1; number <= 1000; number++)
        add_new_process(samples, number);
    g_assert_cmpuint(room_taken(samples), <, 1.05 * limits.name_bytes);
    assert_period(samples, 990, 991, FALSE, "cc1 1(main 1(f00990 1(g00990 1(leaf 1))))", NULL);
    assert_period(samples, 0, 2, FALSE, "", "Older samples of this period are no longer stored.");
}

static PmonSamples *replayed(PmonSamples *samples, gint64 from_ns, gint64 to_ns)
{
    PmonSamples *copy = pmon_samples_new();
    g_assert_true(pmon_samples_replay(samples, from_ns, to_ns, pmon_samples_sink(copy), NULL));
    return copy;
}

static void test_replay(void)
{
    g_autoptr(PmonSamples) samples = samples_with_waits();
    g_autoptr(PmonSamples) copy = replayed(samples, 20 * MS, 55 * MS);
    assert_period(copy, 0, 55, TRUE, "app 25(main 25(read 20([blocked] 20) work 5([preempted] 5)))",
                  NULL);
    assert_period(copy, 10, 55, FALSE, "app 5(main 5(work 5(part 5)))",
                  "Sampling was off for some or all of this period.");
    /* Rows begin and end a moment beyond the sampling. */
    assert_period(copy, 19, 55, FALSE, "app 5(main 5(work 5(part 5)))", NULL);
}

static void test_replay_in_several_batches(void)
{
    const guint count = 300000;
    PmonSampleBatch *batch = rig_batch((count + 1) * MS);
    rig_run(batch, "main;even", 1);
    rig_run(batch, "main;odd", 1);
    for (guint i = 2; i < count; i++) {
        PmonSample sample = g_array_index(batch->samples, PmonSample, i % 2);
        sample.time_ns = i * MS;
        g_array_append_val(batch->samples, sample);
    }
    g_autoptr(PmonSamples) samples = rig_deliver(pmon_samples_new(), batch);
    g_autoptr(PmonSamples) copy = replayed(samples, G_MININT64, G_MAXINT64);
    assert_period(copy, 0, count, FALSE, "app 300000(main 300000(even 150000 odd 150000))", NULL);
}

static void test_replay_tells_what_is_gone(void)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new_within(
        (PmonSampleLimits){.samples = 8, .folded = 100, .name_bytes = G_MAXSIZE});
    PmonSampleBatch *batch = rig_batch(30 * MS);
    for (gint64 i = 1; i <= 20; i++)
        rig_add(batch, "work", (PmonSample){.time_ns = i * MS, .weight = 1, .count = 1});
    g_autoptr(PmonSamples) copy = replayed(rig_deliver(samples, batch), 1, 30 * MS);
    assert_period(copy, 0, 30, FALSE, "app 8(work 8)",
                  "Older samples of this period are no longer stored.");
    assert_period(copy, 13, 30, FALSE, "app 8(work 8)", NULL);
    assert_period(copy, 0, 30, TRUE, "", NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stack-store/waits-are-clipped", test_waits_are_clipped);
    g_test_add_func("/stack-store/sleepers-take-no-room", test_sleepers_take_no_room);
    g_test_add_func("/stack-store/long-run-of-waits", test_long_run_of_waits);
    g_test_add_func("/stack-store/large-and-impossible-values", test_large_and_impossible_values);
    g_test_add_func("/stack-store/forgetting-stays-level", test_forgetting_stays_level);
    g_test_add_func("/stack-store/too-many-stacks", test_too_many_stacks);
    g_test_add_func("/stack-store/replay", test_replay);
    g_test_add_func("/stack-store/replay-in-several-batches", test_replay_in_several_batches);
    g_test_add_func("/stack-store/replay-tells-what-is-gone", test_replay_tells_what_is_gone);
    return g_test_run();
}
