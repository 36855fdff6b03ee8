/* Sources that are too coarse for the interval: a value lands in the rows of its own time. */
#include "monitor/meter.h"
#include "monitor/rig.h"

#define TICK_MS 10

/* CPU 0 is busy from @from_ms to @to_ms, and forks once for each tick of that. */
typedef struct {
    guint from_ms, to_ms, now_ms;
} Burst;

static void write_stat(const Rig *rig, const Burst *burst)
{
    guint busy_ms = CLAMP(burst->now_ms, burst->from_ms, burst->to_ms) - burst->from_ms;
    g_autofree char *text =
        g_strdup_printf("cpu0 %u 0 0 %u 0 0 0 0 0 0\nprocesses %u\nprocs_running %d\n",
                        busy_ms / TICK_MS, (burst->now_ms - busy_ms) / TICK_MS, busy_ms / TICK_MS,
                        burst->now_ms > burst->from_ms && burst->now_ms <= burst->to_ms);
    rig_write(rig, "proc/stat", text);
}

static void run_until(Rig *rig, Burst *burst, guint end_ms)
{
    while (burst->now_ms < end_ms) {
        burst->now_ms += TICK_MS;
        write_stat(rig, burst);
        rig_run(rig, TICK_MS);
    }
}

static Rig *rig_watching(const Burst *burst, PmonRequest request)
{
    Rig *rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    write_stat(rig, burst);
    rig_watch(rig, "0", request);
    return rig;
}

/* The column is @value from @from_ms to @to_ms, and 0 in all other rows. */
static void assert_only_within(const Rig *rig, guint column, guint from_ms, guint to_ms,
                               double value)
{
    gint64 origin_ns = rig_frame(rig, 0)->start_ns;
    g_assert_cmpint(rig_frame(rig, -1)->end_ns - origin_ns, >, to_ms * PMON_NS_PER_MS);
    for (guint i = 0; i < rig->frames->len; i++) {
        const PmonFrame *frame = rig_frame(rig, i);
        gint64 start_ms = (frame->start_ns - origin_ns) / PMON_NS_PER_MS;
        assert_near(frame->cells[column].value,
                    start_ms >= from_ms && start_ms < to_ms ? value : 0);
    }
}

static double total_of(const Rig *rig, guint column)
{
    double total = 0;
    for (guint i = 0; i < rig->frames->len; i++)
        total += rig_frame(rig, i)->cells[column].value * rig_seconds(rig_frame(rig, i));
    return total;
}

static void test_burst_stays_in_its_rows(gconstpointer interval_ms)
{
    const char *const *sets[] = {SPECS("cpu-busy", "os.cpu.busy-time"),
                                 SPECS("cpu-busy", "os.cpu.busy-time", "instructions")};
    for (guint i = 0; i < G_N_ELEMENTS(sets); i++) {
        for (guint from_ms = 0; from_ms <= 100; from_ms += 50) {
            Burst burst = {from_ms, from_ms + 100};
            g_autoptr(Rig) rig = rig_watching(
                &burst, (PmonRequest){sets[i], .interval_ms = GPOINTER_TO_UINT(interval_ms)});
            run_until(rig, &burst, 400);
            if (from_ms == 50)
                assert_only_within(rig, 0, 0, 200, 50);
            else
                assert_only_within(rig, 0, from_ms, from_ms + 100, 100);
            assert_near(total_of(rig, 1), 0.1);
        }
    }
}

static void test_finer_counters_keep_their_detail(void)
{
    Burst burst = {130, 150};
    g_autoptr(Rig) rig = rig_watching(
        &burst,
        (PmonRequest){SPECS("cpu-busy", "os.sched.forks", "os.sched.run-queue"), .interval_ms = 2});
    run_until(rig, &burst, 300);
    assert_only_within(rig, 0, 100, 200, 20);
    assert_only_within(rig, 1, 130, 150, 100);
    assert_only_within(rig, 2, 130, 150, 1);
}

static void test_dozing(void)
{
    Burst burst = {1200, 1300};
    g_autoptr(Rig) rig =
        rig_watching(&burst, (PmonRequest){SPECS("cpu-busy", "os.sched.forks", "instructions"),
                                           .latency_ms = 1000, .os_interval_ms = 1000});
    run_until(rig, &burst, 3000);
    assert_only_within(rig, 0, 1000, 2000, 10);
    assert_only_within(rig, 1, 1000, 2000, 10);
}

static void test_stopped_within_a_block(void)
{
    Burst burst = {100, 200};
    g_autoptr(Rig) rig = rig_watching(
        &burst, (PmonRequest){SPECS("os.cpu.busy-time", "instructions"), .interval_ms = 10});
    run_until(rig, &burst, 130);
    /* This process is stopped, which gives a long row and a long block. */
    burst.now_ms = 240;
    write_stat(rig, &burst);
    fake_kernel_skip(rig->kernel, 107 * PMON_NS_PER_MS);
    rig_run(rig, 3);
    run_until(rig, &burst, 500);
    assert_near(total_of(rig, 0), 0.1);
    assert_near(rig_last(rig, 0, 0).value, 0);
}

static void test_late_reading_leaves_no_short_row(void)
{
    Burst burst = {0, 1000, 0};
    g_autoptr(Rig) rig = rig_watching(&burst, (PmonRequest){SPECS("cpu-busy")});
    burst.now_ms = 190;
    write_stat(rig, &burst);
    fake_kernel_skip(rig->kernel, 189 * PMON_NS_PER_MS);
    rig_run(rig, 1);
    run_until(rig, &burst, 400);
    assert_near(rig_assert_steady(rig, 0, 100), 0.4);
}

static void test_short_run_has_no_figure(void)
{
    for (guint interval_ms = 10; interval_ms <= 100; interval_ms *= 10) {
        Burst burst = {0, 1000};
        g_autoptr(Rig) rig = rig_watching(
            &burst, (PmonRequest){SPECS("cpu-busy", "os.sched.forks"), .interval_ms = interval_ms});
        run_until(rig, &burst, 30);
        pmon_monitor_finish(rig->monitor);
        g_assert_cmpstr(rig_phases(rig, 0), ==, "gap");
        assert_says(rig_last(rig, 0, 0).verdict, "ok", "ticks of 10 ms");
        assert_near(total_of(rig, 1), 3);
    }
}

static void test_last_block_is_kept(void)
{
    for (guint interval_ms = 10; interval_ms <= 100; interval_ms *= 10) {
        Burst burst = {100, 1000};
        g_autoptr(Rig) rig = rig_watching(
            &burst, (PmonRequest){SPECS("os.cpu.busy-time"), .interval_ms = interval_ms});
        run_until(rig, &burst, 230);
        pmon_monitor_finish(rig->monitor);
        assert_near(total_of(rig, 0), 0.13);
    }
}

static PmonCell cell_after(const char *spec, guint duration_ms)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    Burst burst = {0, 1000};
    write_stat(rig, &burst);
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse("0");
    g_autoptr(PmonMeter) meter =
        pmon_meter_new(rig->catalog, &(PmonRequest){SPECS(spec), {PMON_TARGET_CPUS, cpus}});
    g_autofree PmonSnapshot *from = pmon_meter_new_snapshot(meter);
    g_autofree PmonSnapshot *to = pmon_meter_new_snapshot(meter);
    pmon_meter_take_snapshot(meter, from);
    burst.now_ms = duration_ms;
    write_stat(rig, &burst);
    fake_kernel_skip(rig->kernel, duration_ms * PMON_NS_PER_MS);
    pmon_meter_take_snapshot(meter, to);
    return pmon_meter_cell(meter, 0, 0, from, to);
}

static void test_close_snapshots_have_no_figure(void)
{
    assert_says(cell_after("cpu-busy", 49).verdict, "ok", "ticks of 10 ms");
    assert_near(cell_after("cpu-busy", 50).value, 100);
    assert_near(cell_after("os.sched.forks", 20).value, 100);
    assert_says(cell_after("package-power", 4).verdict, "ok", "ticks of 1 ms");
    g_assert_cmpfloat(cell_after("package-power", 5).value, >, 0);
}

static void test_energy_is_read_in_blocks(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, "0", (PmonRequest){SPECS("package-power"), .interval_ms = 1});
    guint reads = fake_kernel_count_reads(rig->kernel);
    rig_run(rig, 100);
    g_assert_cmpuint(fake_kernel_count_reads(rig->kernel) - reads, ==, 10);
    double watts = rig_last(rig, 0, 0).value;
    assert_near(rig_assert_steady(rig, 0, watts), 0.1);
    rig_set_online(rig, 0, FALSE);
    rig_run(rig, 1000);
    rig_set_online(rig, 0, TRUE);
    rig_run(rig, 1000);
    g_assert_true(g_pattern_match_simple("ok offline*ok", rig_phases(rig, 0)));
    rig_assert_steady(rig, 0, watts);
}

static void test_suspend_within_a_block(void)
{
    Burst burst = {0, 1000};
    g_autoptr(Rig) rig =
        rig_watching(&burst, (PmonRequest){SPECS("cpu-busy", "instructions"), .interval_ms = 10});
    run_until(rig, &burst, 150);
    fake_kernel_suspend(rig->kernel, 3600 * PMON_NS_PER_S);
    run_until(rig, &burst, 300);
    assert_near(rig_assert_steady(rig, 0, 100), 0.2);
    assert_near(rig_assert_steady(rig, 1, 1e6), 0.29);
    assert_near(rig_seconds(rig_frame(rig, 15)), 3600);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pmon_catalog_allow_other_processors();
    g_test_add_data_func("/burst/100ms", GUINT_TO_POINTER(100), test_burst_stays_in_its_rows);
    g_test_add_data_func("/burst/5ms", GUINT_TO_POINTER(5), test_burst_stays_in_its_rows);
    g_test_add_func("/burst/finer-counters", test_finer_counters_keep_their_detail);
    g_test_add_func("/burst/dozing", test_dozing);
    g_test_add_func("/late/stopped", test_stopped_within_a_block);
    g_test_add_func("/late/no-short-row", test_late_reading_leaves_no_short_row);
    g_test_add_func("/short/run", test_short_run_has_no_figure);
    g_test_add_func("/short/last-block", test_last_block_is_kept);
    g_test_add_func("/short/snapshots", test_close_snapshots_have_no_figure);
    g_test_add_func("/energy", test_energy_is_read_in_blocks);
    g_test_add_func("/suspend", test_suspend_within_a_block);
    return g_test_run();
}
