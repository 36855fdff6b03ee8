/* Who gets a counter, and what the others are told. Each PMU here has four. */
#include <errno.h>

#include "monitor/probe.h"
#include "monitor/rig.h"

static PmonVerdict verdict_of(const Rig *rig, guint column)
{
    return pmon_plan_verdict(pmon_monitor_plan(rig->monitor), column);
}

static void test_watchdog_is_named(void)
{
    g_autoptr(Rig) rig = rig_new("watchdog", FAKE_CLOCK_MANUAL);
    fake_kernel_hold(rig->kernel, 0, 1);
    PmonVerdict refusal;
    g_assert_cmpint(pmon_probe_free_counters(rig->catalog, 0, &refusal), ==, FAKE_COUNTERS - 1);
    rig_watch(rig, "0", (PmonRequest){SPECS("all={r1}+{r2}+{r3}+{r4}", "ipc", "r5", "r6")});
    rig_run(rig, 1200);
    assert_says(rig_last(rig, 0, 0).verdict, "no-counter", "NMI watchdog");
    g_assert_cmpstr(rig_phases(rig, 1), ==, "ok");
    g_assert_cmpstr(rig_phases(rig, 2), ==, "ok");
    assert_says(rig_last(rig, 0, 3).verdict, "no-counter",
                "the NMI watchdog holds one, and the events before this one");
}

static void test_both_siblings_or_neither(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    fake_kernel_hold(rig->kernel, 4, 3);
    rig_watch(rig, "0,4", (PmonRequest){SPECS("ipc", "r1")});
    rig_run(rig, 1000);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "no-counter");
    assert_near(rig_assert_steady(rig, 1, 6e6), 1);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 2);
}

static void test_eviction(gconstpointer latency_ms)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, "0",
              (PmonRequest){SPECS("ipc", "r1", "page-faults"),
                            .latency_ms = GPOINTER_TO_UINT(latency_ms)});
    rig_run(rig, 1050);
    fake_kernel_hold(rig->kernel, 0, 3);
    rig_run(rig, 2000);
    assert_says(rig_last(rig, 0, 0).verdict, "no-counter", "another program");
    assert_near(rig_last(rig, 0, 1).value, 1e6);
    assert_near(rig_last(rig, 0, 2).value, 1e6);
    fake_kernel_hold(rig->kernel, 0, 0);
    rig_run(rig, 1000);
    assert_near(rig_last(rig, 0, 0).value, 0.5);
    rig_assert_steady(rig, 0, 0.5);
    rig_assert_steady(rig, 1, 1e6);
    rig_assert_steady(rig, 2, 1e6);
}

static void test_program_is_not_estimated_unasked(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, NULL, (PmonRequest){SPECS("ipc")});
    rig_run(rig, 250);
    fake_kernel_hold(rig->kernel, -1, FAKE_COUNTERS);
    rig_run(rig, 200);
    fake_kernel_hold(rig->kernel, -1, 0);
    rig_run(rig, 250);
    g_assert_cmpstr(rig_phases(rig, 0), ==, "ok no-counter ok");
    rig_assert_steady(rig, 0, 0.5);
}

static void test_robbed_program_keeps_what_fits(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, NULL, (PmonRequest){SPECS("ipc", "two={r1}+{r2}")});
    rig_run(rig, 250);
    fake_kernel_hold(rig->kernel, -1, 2);
    rig_run(rig, 1500);
    assert_near(rig_last(rig, 0, 0).value, 0.5);
    assert_says(rig_last(rig, 0, 1).verdict, "no-counter", "another program");
    fake_kernel_hold(rig->kernel, -1, 0);
    rig_run(rig, 1000);
    assert_near(rig_last(rig, 0, 1).value, 2e6);
    rig_assert_steady(rig, 0, 0.5);
}

static void test_shared_group_splits_when_it_no_longer_fits(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, "0", (PmonRequest){SPECS("ipc", "two={r1}+{r2}"), .share = TRUE});
    rig_run(rig, 250);
    assert_near(rig_last(rig, 0, 1).counted, 1);
    fake_kernel_hold(rig->kernel, 0, 2);
    rig_run(rig, 2500);
    assert_near(rig_last(rig, 0, 1).counted, 0.5);
    rig_assert_steady(rig, 0, 0.5);
    rig_assert_steady(rig, 1, 2e6);
}

static void test_sharing_scales(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, "0",
              (PmonRequest){SPECS("ipc", "a={r1}+{r2}+{r3}", "b={r4}+{r5}+{r6}", "page-faults"),
                            .share = TRUE, .latency_ms = 200});
    rig_run(rig, 400);
    static const double values[] = {0.5, 3e6, 3e6, 1e6}, counted[] = {0.5, 0.5, 0.5, 1};
    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        assert_near(rig_assert_steady(rig, i, values[i]), 0.4);
        assert_near(rig_last(rig, 0, i).counted, counted[i]);
    }
}

static void test_topdown_is_a_group_of_its_own(void)
{
    g_autoptr(Rig) rig = rig_new("icelake", FAKE_CLOCK_MANUAL);
    rig_watch(rig, "0",
              (PmonRequest){SPECS("ipc", "topdown-retiring", "cpu/topdown-be-bound/", "cpu/slots/"),
                            .latency_ms = 200});
    rig_run(rig, 400);
    static const double values[] = {0.5, 25, 1e6, 1e6};
    for (guint i = 0; i < G_N_ELEMENTS(values); i++)
        assert_near(rig_assert_steady(rig, i, values[i]), 0.4);
    /* Two events and their timer; the slots and four shares. */
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 0), ==, 3 + 5);
}

static void test_descriptor_limit_is_named(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    fake_kernel_refuse(rig->kernel, EMFILE, 12);
    rig_watch(rig, "0-7", (PmonRequest){SPECS("cycles", "instructions"), .latency_ms = 200});
    rig_run(rig, 400);
    assert_near(rig_assert_steady(rig, 0, 8 * 2e6), 0.4);
    assert_says(rig_last(rig, 0, 1).verdict, "no-counter", "open files");
}

static void test_denied_or_unsupported(void)
{
    static const struct {
        const char *machine, *paranoid, *spec;
        int error;
        const char *status, *words;
        gboolean unlockable;
    } cases[] = {
        {"skylake", "3", "cycles", EACCES, "denied", "perf_event_paranoid is 3", TRUE},
        {"vm", "3", "page-faults", EACCES, "denied", "perf_event_paranoid is 3", TRUE},
        {"vm", "3", "cycles", EACCES, "unsupported", "no hardware counters"},
        {"vm", "0", "cycles", 0, "unsupported", "no hardware counters"},
        {"skylake", "2", "cycles", EPERM, "denied", "security policy"},
        {"skylake", "-1", "cycles", EACCES, "denied", "security policy"},
        {"skylake", "0", "cycles", ENOENT, "unsupported", "cannot count this event"},
        {"skylake", "0", "cycles", ENOSYS, "unsupported", "without perf events"},
        {"skylake", "0", "cycles", EBUSY, "no-counter", "another program"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Rig) rig = rig_new(cases[i].machine, FAKE_CLOCK_MANUAL);
        rig_write(rig, "proc/sys/kernel/perf_event_paranoid", cases[i].paranoid);
        fake_kernel_refuse(rig->kernel, cases[i].error, 0);
        rig_watch(rig, "0", (PmonRequest){SPECS(cases[i].spec)});
        rig_run(rig, 200);
        g_assert_cmpuint(rig->frames->len, ==, 2);
        assert_says(rig_last(rig, 0, 0).verdict, cases[i].status, cases[i].words);
        g_assert_cmpint(verdict_of(rig, 0).unlockable, ==, cases[i].unlockable);
    }
}

static PmonKernel scripted;
static guint opens_before_failure;

static int open_or_fail(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                        int group)
{
    return opens_before_failure-- == 0 ? -ENOMEM : scripted.open(kernel, attr, pid, cpu, group);
}

/* Taking a column back reopens its group, and that can fail as well. */
static void test_any_one_open_may_fail(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    scripted = *rig->host->kernel;
    rig->host->kernel->open = open_or_fail;
    fake_kernel_hold(rig->kernel, 0, 1);
    for (guint nth = 0; nth < 12; nth++) {
        opens_before_failure = nth;
        rig_watch(rig, "0", (PmonRequest){SPECS("cycles", "three={r1}+{r2}+{r3}", "r4", "cs")});
        rig_run(rig, 200);
        double seconds = rig_assert_steady(rig, 0, 2e6) + rig_assert_steady(rig, 1, 3e6) +
                         rig_assert_steady(rig, 2, 1e6) + rig_assert_steady(rig, 3, 1e6);
        g_assert_cmpfloat(seconds, >, 0.39);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pmon_catalog_allow_other_processors();
    g_test_add_func("/scarcity/watchdog", test_watchdog_is_named);
    g_test_add_func("/scarcity/siblings", test_both_siblings_or_neither);
    g_test_add_data_func("/scarcity/eviction/read", GUINT_TO_POINTER(0), test_eviction);
    g_test_add_data_func("/scarcity/eviction/timed", GUINT_TO_POINTER(500), test_eviction);
    g_test_add_func("/scarcity/program", test_program_is_not_estimated_unasked);
    g_test_add_func("/scarcity/robbed-program", test_robbed_program_keeps_what_fits);
    g_test_add_func("/scarcity/robbed-turns", test_shared_group_splits_when_it_no_longer_fits);
    g_test_add_func("/scarcity/sharing", test_sharing_scales);
    g_test_add_func("/scarcity/topdown", test_topdown_is_a_group_of_its_own);
    g_test_add_func("/refusal/descriptors", test_descriptor_limit_is_named);
    g_test_add_func("/refusal/causes", test_denied_or_unsupported);
    g_test_add_func("/refusal/any-open", test_any_one_open_may_fail);
    return g_test_run();
}
