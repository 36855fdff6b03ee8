/* Where counters are opened on each shape of machine, and how their CPUs combine. */
#include "monitor/rig.h"

#define MILLION 1e6

static void watch_once(Rig *rig, const char *cpus, PmonRequest request)
{
    rig_watch(rig, cpus, request);
    rig_run(rig, 100);
}

static void watch_core(Rig *rig, int index, const char *const *specs)
{
    g_autofree char *cpus =
        pmon_cpus_format(pmon_core_among(rig->machine->cores, index, NULL)->cpus);
    watch_once(rig, cpus, (PmonRequest){specs});
}

static void test_siblings_apart_combine_by_rule(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    watch_core(rig, 1, SPECS("instructions", "ipc", "clock", "cstate_core/c6-residency/"));
    /* CPUs 1 and 5: counts add, a ratio is that of the sums, the clock is a mean. */
    assert_near(rig_last(rig, 0, 0).value, (2 + 6) * MILLION);
    assert_near(rig_last(rig, 0, 1).value, 8.0 / 4);
    assert_near(rig_last(rig, 0, 2).value, 2 * MILLION);
    assert_near(rig_last(rig, 0, 3).value, 2 * MILLION);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 1), ==, 3);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 5), ==, 2);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 5);
}

static void test_ratio_is_of_sums_not_mean_of_ratios(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    watch_core(rig, 0, SPECS("cpi={cycles}/{instructions}", "none={cycles}/({r01}-{r01})"));
    assert_near(rig_last(rig, 0, 0).value, 4.0 / (1 + 5));
    assert_says(rig_last(rig, 0, 1).verdict, "ok", "Nothing to divide by");
    assert_near(rig_last(rig, 0, 0).weight, 6 * MILLION);
    assert_near(rig_last(rig, 0, 1).excess, 4 * MILLION);

    watch_core(rig, 0, SPECS("sum={r01}+{r02}", "product={r01}*{r01}/({r02}*{r02})"));
    const PmonColumn *columns = pmon_monitor_schema(rig->monitor)->columns;
    g_assert_cmpint(columns[0].averaging, ==, PMON_AVERAGE_OVER_TIME);
    g_assert_cmpint(columns[1].averaging, ==, PMON_AVERAGE_OF_ROWS);
}

static void test_a_held_ratio_keeps_its_excess(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    rig_write(rig, "own.metrics", "[held]\nAxis=success\nFormula=100*(1-2*{r01}/{r02})\n");
    pmon_catalog_free(rig->catalog);
    rig->catalog = pmon_catalog_new(rig->machine, rig->root);
    watch_once(rig, "0", (PmonRequest){SPECS("held")});
    PmonCell cell = rig_last(rig, 0, 0);
    g_assert_cmpfloat(cell.value, ==, 0);
    assert_near(cell.excess / cell.weight, -100);
    g_assert_cmpint(pmon_monitor_schema(rig->monitor)->columns[0].averaging, ==,
                    PMON_AVERAGE_BY_WEIGHT);
}

static void test_core_wide_event_counts_once(void)
{
    g_autoptr(Rig) rig = rig_new("skylake", FAKE_CLOCK_MANUAL);
    watch_core(rig, 0, SPECS("cpu/event=0x3c,any=1/"));
    assert_near(rig_last(rig, 0, 0).value, MILLION);
}

static void test_four_threads(void)
{
    g_autoptr(Rig) rig = rig_new("smt4", FAKE_CLOCK_MANUAL);
    watch_core(rig, 1, SPECS("instructions", "clock"));
    assert_near(rig_last(rig, 0, 0).value, (2 + 4 + 6 + 8) * MILLION);
    assert_near(rig_last(rig, 0, 1).value, 2 * MILLION);
    watch_once(rig, "5", (PmonRequest){SPECS("instructions")});
    assert_near(rig_last(rig, 0, 0).value, 6 * MILLION);
}

static void test_sparse_cpus(void)
{
    g_autoptr(Rig) rig = rig_new("sparse", FAKE_CLOCK_MANUAL);
    g_autofree char *online = pmon_cpus_format(rig->machine->online);
    watch_once(rig, online, (PmonRequest){SPECS("instructions"), .split = PMON_SPLIT_PER_CORE});
    /* The cores are 0 and 4, 3 and 7, and 6 alone. */
    g_assert_cmpuint(rig_frame(rig, 0)->n_entities, ==, 3);
    assert_near(rig_last(rig, 0, 0).value, (1 + 5) * MILLION);
    assert_near(rig_last(rig, 1, 0).value, (4 + 8) * MILLION);
    assert_near(rig_last(rig, 2, 0).value, 7 * MILLION);
}

static void test_hybrid_cores_get_their_own_pmu(void)
{
    g_autoptr(Rig) rig = rig_new("alderlake", FAKE_CLOCK_MANUAL);
    const char *const *specs = SPECS("instructions", "rc4", "cpu_atom/event=0xc0/");
    watch_once(rig, "0-7", (PmonRequest){specs, .split = PMON_SPLIT_PER_CPU});
    for (guint cpu = 0; cpu < 8; cpu++) {
        assert_near(rig_last(rig, cpu, 0).value, (1 + cpu) * MILLION);
        assert_near(rig_last(rig, cpu, 1).value, (1 + cpu) * MILLION);
        g_assert_cmpint(!isnan(rig_last(rig, cpu, 2).value), ==, cpu >= 4);
    }
    watch_once(rig, "0-7", (PmonRequest){specs});
    assert_near(rig_last(rig, 0, 0).value, 36 * MILLION);
    g_assert_cmpint(rig_last(rig, 0, 2).verdict.status, ==, PMON_STATUS_UNSUPPORTED);
}

static void test_program_on_hybrid_cores_is_counted_on_both(void)
{
    g_autoptr(Rig) rig = rig_new("alderlake", FAKE_CLOCK_MANUAL);
    watch_once(rig, NULL, (PmonRequest){SPECS("instructions", "ipc", "page-faults")});
    assert_near(rig_last(rig, 0, 0).value, MILLION);
    assert_near(rig_last(rig, 0, 1).value, 0.5);
    assert_near(rig_last(rig, 0, 2).value, MILLION);
}

static void test_the_librarys_caller_is_not_moved(void)
{
    g_autoptr(Rig) rig = rig_new("alderlake", FAKE_CLOCK_MANUAL);
    rig->host->is_guest = TRUE;
    watch_once(rig, NULL, (PmonRequest){SPECS("ipc")});
    assert_near(rig_last(rig, 0, 0).value, 0.5);
    g_assert_cmpuint(fake_kernel_count_moves(rig->kernel), ==, 0);
    rig->host->is_guest = FALSE;
    watch_once(rig, NULL, (PmonRequest){SPECS("ipc")});
    g_assert_cmpuint(fake_kernel_count_moves(rig->kernel), >, 0);
}

/* Here a program spends equal times on the core types. */
static void test_program_is_counted_on_the_types_that_can(void)
{
    g_autoptr(Rig) rig = rig_new("arrowlake-h", FAKE_CLOCK_MANUAL);
    watch_once(rig, NULL, (PmonRequest){SPECS("cpu_atom/event=0xc0/", "l1i-success", "cycles")});
    const PmonColumn *columns = pmon_monitor_plan(rig->monitor)->columns;
    g_assert_cmpstr(columns[0].core_types, ==, "cpu_atom");
    assert_near(rig_last(rig, 0, 0).value, MILLION / 3);
    assert_near(rig_last(rig, 0, 0).counted, 1.0 / 3);
    g_assert_cmpstr(columns[1].core_types, ==, "cpu_atom+cpu_lowpower");
    assert_near(rig_last(rig, 0, 1).counted, 2.0 / 3);
    g_assert_null(columns[2].core_types);
    assert_near(rig_last(rig, 0, 2).counted, 1);
}

static void test_uncore_opens_once_in_each_socket(void)
{
    g_autoptr(Rig) rig = rig_new("skylakex-2s", FAKE_CLOCK_MANUAL);
    /* Six controllers, reads and writes, 64 bytes each; the sockets' CPUs are 0 and 4. */
    const double first = 6 * 2 * 64 * MILLION, second = 5 * first;
    watch_once(rig, "0-15", (PmonRequest){SPECS("memory-bandwidth")});
    assert_near(rig_last(rig, 0, 0).value, first + second);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 0), ==, 12);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, 4), ==, 12);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 24);

    watch_core(rig, 6, SPECS("memory-bandwidth"));
    assert_near(rig_last(rig, 0, 0).value, second);
    g_assert_cmpuint(fake_kernel_count_open(rig->kernel, -1), ==, 12);

    watch_once(rig, "0-15", (PmonRequest){SPECS("memory-bandwidth"), .split = PMON_SPLIT_PER_CPU});
    for (guint cpu = 0; cpu < 16; cpu++)
        g_assert_cmpint(!isnan(rig_last(rig, cpu, 0).value), ==, cpu == 0 || cpu == 4);
}

static void test_320_cpus_on_the_real_clock(void)
{
    g_autoptr(Rig) rig = rig_new("cpus320", FAKE_CLOCK_REAL);
    rig_watch(rig, "0-319",
              (PmonRequest){SPECS("ipc"), .split = PMON_SPLIT_PER_CPU, .latency_ms = 200});
    pmon_monitor_attach(rig->monitor, NULL);
    while (rig->frames->len < 3)
        g_main_context_iteration(NULL, TRUE);
    for (guint cpu = 0; cpu < 320; cpu++)
        assert_near(rig_last(rig, cpu, 0).value, (1 + cpu) / 2.0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    pmon_catalog_allow_other_processors();
    g_test_add_func("/combine/siblings-apart", test_siblings_apart_combine_by_rule);
    g_test_add_func("/combine/ratio", test_ratio_is_of_sums_not_mean_of_ratios);
    g_test_add_func("/combine/core-wide", test_core_wide_event_counts_once);
    g_test_add_func("/topology/four-threads", test_four_threads);
    g_test_add_func("/topology/sparse", test_sparse_cpus);
    g_test_add_func("/topology/held-ratio", test_a_held_ratio_keeps_its_excess);
    g_test_add_func("/topology/hybrid", test_hybrid_cores_get_their_own_pmu);
    g_test_add_func("/topology/hybrid-library", test_the_librarys_caller_is_not_moved);
    g_test_add_func("/topology/hybrid-program", test_program_on_hybrid_cores_is_counted_on_both);
    g_test_add_func("/topology/some-types", test_program_is_counted_on_the_types_that_can);
    g_test_add_func("/topology/two-sockets", test_uncore_opens_once_in_each_socket);
    g_test_add_func("/topology/320-cpus", test_320_cpus_on_the_real_clock);
    return g_test_run();
}
