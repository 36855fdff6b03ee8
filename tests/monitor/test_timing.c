/* Frames when time misbehaves: a value is right or it is a gap, and never a spike or a false zero.
 */
#include "monitor/rig.h"

/* A latency of one interval means timed reads; a longer one has the kernel take samples. */
#define READ GUINT_TO_POINTER(0)
#define TIMED GUINT_TO_POINTER(500)

static Rig *rig_watching(const char *cpus, const char *const *specs, guint interval_ms,
                         gconstpointer latency_ms)
{
    Rig *rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, cpus,
              (PmonRequest){specs, .interval_ms = interval_ms,
                            .latency_ms = GPOINTER_TO_UINT(latency_ms)});
    return rig;
}

static void test_every_interval_has_a_frame(gconstpointer latency_ms)
{
    g_autoptr(Rig) rig = rig_watching("0,4", SPECS("instructions"), 1, latency_ms);
    rig_run(rig, 1000);
    fake_kernel_skip(rig->kernel, PMON_NS_PER_MS / 2);
    pmon_monitor_finish(rig->monitor);
    g_assert_cmpuint(rig->frames->len, ==, 1001);
    assert_near(rig_seconds(rig_frame(rig, -1)), 0.0005);
    assert_near(rig_assert_steady(rig, 0, 6e6), 1.0005);
    if (latency_ms)
        g_assert_cmpuint(fake_kernel_count_reads(rig->kernel), <, 50);
}

static void test_hotplug(gconstpointer latency_ms)
{
    /* A group of one does not fall apart, and a late loss barely shortens its time. */
    for (guint before_ms = 10010; before_ms < 10500; before_ms += 95) {
        g_autoptr(Rig) rig = rig_watching("1", SPECS("instructions"), 100, latency_ms);
        rig_run(rig, before_ms);
        rig_set_online(rig, 1, FALSE);
        rig_run(rig, 1500);
        assert_says(rig_last(rig, 0, 0).verdict, "offline", "CPU 1 is offline");
        rig_set_online(rig, 1, TRUE);
        rig_run(rig, 1000);
        g_assert_true(g_pattern_match_simple("ok offline*ok", rig_phases(rig, 0)));
        rig_assert_steady(rig, 0, 2e6);
    }
}

static void test_suspend(gconstpointer latency_ms)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions", "package-power"), 100, latency_ms);
    rig_run(rig, 750);
    fake_kernel_suspend(rig->kernel, 3600 * PMON_NS_PER_S);
    rig_run(rig, 750);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok gap ok");
    gint64 asleep_at_ns = rig_frame(rig, 0)->start_ns + 750 * PMON_NS_PER_MS;
    for (guint i = 0; i < rig->frames->len; i++) {
        const PmonFrame *frame = rig_frame(rig, i);
        if (!isnan(frame->cells[0].value))
            continue;
        assert_says(frame->cells[1].verdict, "ok", "suspended");
        g_assert_cmpint(frame->start_ns, <, asleep_at_ns);
        g_assert_cmpint(frame->end_ns, >, asleep_at_ns + 3600 * PMON_NS_PER_S);
    }
}

static void test_stalled_main_loop(gconstpointer latency_ms)
{
    g_autoptr(Rig) rig = rig_watching("0,4", SPECS("instructions"), 10, latency_ms);
    rig_stall(rig, 1500);
    rig_run(rig, 500);
    g_assert_cmpuint(rig->frames->len, ==, 200);
    g_assert_cmpuint(pmon_monitor_drops(rig->monitor), ==, 0);
    rig_stall(rig, 6000);
    rig_run(rig, 1000);
    g_assert_cmpuint(pmon_monitor_drops(rig->monitor), >, 0);
    assert_near(rig_assert_steady(rig, 0, 6e6), 9);
}

static void test_long_latency_drops_nothing(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions"), 100, GUINT_TO_POINTER(10000));
    rig_run(rig, 20000);
    pmon_monitor_finish(rig->monitor);
    g_assert_cmpuint(rig->frames->len, ==, 200);
}

static void test_stopped_process(gconstpointer latency_ms)
{
    g_autoptr(Rig) rig = rig_watching("0,4", SPECS("instructions"), 100, latency_ms);
    rig_run(rig, 550);
    fake_kernel_skip(rig->kernel, 5 * PMON_NS_PER_S);
    rig_run(rig, 950);
    assert_near(rig_assert_steady(rig, 0, 6e6), 6.5);
}

static void test_throttled_while_stopped(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions"), 1, TIMED);
    fake_kernel_skip(rig->kernel, 3 * PMON_NS_PER_S);
    rig_run(rig, 1000);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok gap ok");
    g_assert_cmpfloat(rig_assert_steady(rig, 0, 1e6), >, 0.9);
}

static void test_throttled_until_the_next_tick(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions"), 1, TIMED);
    fake_kernel_skip(rig->kernel, (RIG_ALLOWANCE + 50) * PMON_NS_PER_MS);
    fake_kernel_tick(rig->kernel);
    fake_kernel_skip(rig->kernel, 50 * PMON_NS_PER_MS);
    rig_run(rig, 500);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok gap ok");
    assert_near(rig_assert_steady(rig, 0, 1e6), 1 - 0.051);
}

/* The kernel's buffer is full, so nothing in it tells of the throttle that came and went. */
static void test_throttle_hidden_by_lost_records(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions"), 1, TIMED);
    fake_kernel_throttle_after(rig->kernel, G_MAXUINT);
    fake_kernel_skip(rig->kernel, 3 * PMON_NS_PER_S);
    fake_kernel_throttle_after(rig->kernel, RIG_ALLOWANCE);
    fake_kernel_skip(rig->kernel, PMON_NS_PER_S);
    fake_kernel_tick(rig->kernel);
    rig_run(rig, 1000);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok gap ok");
    rig_assert_steady(rig, 0, 1e6);
}

/* The kernel lowers its limit by itself when sampling takes too long. */
static void test_lowered_sample_rate(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("instructions"), 1, TIMED);
    rig_run(rig, 500);
    rig_allow_samples(rig, 4);
    rig_run(rig, 1500);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok gap ok");
    g_assert_cmpfloat(rig_assert_steady(rig, 0, 1e6), >, 1.7);
}

static PmonKernel scripted;

static int never_start_samplers(PmonKernel *kernel, int fd, unsigned long request,
                                unsigned long argument)
{
    static int sampler;
    if (request == PERF_EVENT_IOC_SET_OUTPUT)
        sampler = fd;
    return fd == sampler ? 0 : scripted.ioctl(kernel, fd, request, argument);
}

static void test_silent_sampler_gives_way_to_reads(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    scripted = *rig->host->kernel;
    rig->host->kernel->ioctl = never_start_samplers;
    rig_watch(rig, "0", (PmonRequest){SPECS("instructions"), .interval_ms = 1, .latency_ms = 50});
    rig_run(rig, 1000);
    g_assert_cmpuint(rig->frames->len, >, 800);
    assert_near(rig_assert_steady(rig, 0, 1e6), 1);
}

static void test_os_counters_fill_the_rows_between_readings(void)
{
    g_autoptr(Rig) rig = rig_watching("0", SPECS("os.sched.forks", "instructions"), 1, READ);
    for (guint i = 1; i <= 20; i++) {
        g_autofree char *text = g_strdup_printf("processes %u\n", 700 + 3 * i);
        rig_write(rig, "proc/stat", text);
        rig_run(rig, 10);
    }
    g_assert_cmpuint(rig->frames->len, ==, 200);
    assert_near(rig_assert_steady(rig, 0, 300), 0.2);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc func;
    } both_ways[] = {
        {"frames", test_every_interval_has_a_frame},
        {"hotplug", test_hotplug},
        {"suspend", test_suspend},
        {"stall", test_stalled_main_loop},
        {"stop", test_stopped_process},
    };
    g_test_init(&argc, &argv, NULL);
    pmon_catalog_allow_other_processors();
    for (guint i = 0; i < G_N_ELEMENTS(both_ways); i++) {
        g_autofree char *read = g_strconcat("/read/", both_ways[i].name, NULL);
        g_autofree char *timed = g_strconcat("/timed/", both_ways[i].name, NULL);
        g_test_add_data_func(read, READ, both_ways[i].func);
        g_test_add_data_func(timed, TIMED, both_ways[i].func);
    }
    g_test_add_func("/timed/long-latency", test_long_latency_drops_nothing);
    g_test_add_func("/timed/silent", test_silent_sampler_gives_way_to_reads);
    g_test_add_func("/throttle/while-stopped", test_throttled_while_stopped);
    g_test_add_func("/throttle/until-tick", test_throttled_until_the_next_tick);
    g_test_add_func("/throttle/hidden", test_throttle_hidden_by_lost_records);
    g_test_add_func("/throttle/lowered", test_lowered_sample_rate);
    g_test_add_func("/os/between-readings", test_os_counters_fill_the_rows_between_readings);
    return g_test_run();
}
