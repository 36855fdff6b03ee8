/* The topology of each described machine. */
#include "bench.h"

typedef struct {
    const char *name, *id;
    guint cpus, cores, packages, types;
    const char *first_core, *last_core, *pmu;
} Topology;

static const Topology topologies[] = {
    {"skylake", "GenuineIntel-6-5E-3", 8, 4, 1, 1, "0, 4", "3, 7", "cpu"},
    {"watchdog", "GenuineIntel-6-5E-3", 8, 4, 1, 1, "0, 4", "3, 7", "cpu"},
    {"sparse", "GenuineIntel-6-5E-3", 5, 3, 1, 1, "0, 4", "6", "cpu"},
    {"cpus32", "GenuineIntel-6-5E-3", 32, 16, 1, 1, "0, 16", "15, 31", "cpu"},
    {"cpus320", "GenuineIntel-6-8F-8", 320, 160, 4, 1, "0, 160", "159, 319", "cpu"},
    {"skylakex-2s", "GenuineIntel-6-55-4", 16, 8, 2, 1, "0, 8", "7, 15", "cpu"},
    {"icelake", "GenuineIntel-6-7E-5", 8, 4, 1, 1, "0, 4", "3, 7", "cpu"},
    {"alderlake", "GenuineIntel-6-9A-4", 8, 6, 1, 2, "0, 1", "7", "cpu_core"},
    {"arrowlake-h", "GenuineIntel-6-C5-2", 14, 14, 1, 3, "0", "13", "cpu_core"},
    {"graniterapids", "GenuineIntel-6-AD-1", 16, 8, 1, 1, "0, 8", "7, 15", "cpu"},
    {"smt4", "GenuineIntel-6-57-1", 8, 2, 1, 1, "0, 2, 4, 6", "1, 3, 5, 7", "cpu"},
    {"netburst", "GenuineIntel-15-2-9", 2, 1, 1, 1, "0, 1", "0, 1", "cpu"},
    {"zen4", "AuthenticAMD-25-61-2", 12, 6, 1, 1, "0, 6", "5, 11", "cpu"},
    {"neoverse", "arm-41-D0C", 4, 4, 1, 1, "0", "3", "armv8_pmuv3_0"},
    {"unknown", "GenuineIntel-6-FE-0", 8, 4, 1, 1, "0, 4", "3, 7", "cpu"},
    {"vm", "AuthenticAMD-25-1-1", 2, 2, 1, 1, "0", "1", NULL},
};

static void assert_cpus(const PmonCpus *cpus, const char *expected)
{
    g_autofree char *text = pmon_cpus_format(cpus);
    g_assert_cmpstr(text, ==, expected);
}

static void test_topology(gconstpointer data)
{
    const Topology *expected = data;
    g_autoptr(Bench) bench = bench_new(expected->name, NULL);
    const PmonMachine *machine = bench->machine;
    g_assert_cmpstr(bench->type->id, ==, expected->id);
    g_assert_cmpstr(bench->type->pmu ? bench->type->pmu->name : NULL, ==, expected->pmu);
    g_assert_cmpuint(machine->online->len, ==, expected->cpus);
    g_assert_cmpuint(machine->cores->len, ==, expected->cores);
    g_assert_cmpuint(machine->n_packages, ==, expected->packages);
    g_assert_cmpuint(machine->types->len, ==, expected->types);
    assert_cpus(pmon_core_among(machine->cores, 0, NULL)->cpus, expected->first_core);
    assert_cpus(pmon_core_among(machine->cores, expected->cores - 1, NULL)->cpus,
                expected->last_core);
    g_assert_null(pmon_core_among(machine->cores, expected->cores, NULL));
}

static void test_offline_cpus_have_no_core(void)
{
    g_autoptr(Bench) bench = bench_new("sparse", NULL);
    g_assert_null(pmon_machine_core_of(bench->machine, 2));
    g_assert_null(pmon_machine_core_of(bench->machine, 8));
    g_assert_null(pmon_machine_core_of(bench->machine, -1));
    g_assert_cmpuint(pmon_machine_core_of(bench->machine, 7)->index, ==, 1);
}

static void test_memory_controllers_count_once_per_socket(void)
{
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
    g_autoptr(PmonMeasure) measure = resolve(bench, "memory-bandwidth");
    g_assert_cmpint(measure->column.scope, ==, PMON_SCOPE_PACKAGE);
    g_assert_cmpuint(measure->events->len, ==, 2);
    for (guint i = 0; i < 2; i++) {
        const PmonEvent *event = measure->events->pdata[i];
        g_assert_cmpfloat(event->scale * 1048576, ==, 64);
        g_assert_cmpuint(event->codes->len, ==, 6);
        for (guint box = 0; box < 6; box++) {
            g_autofree char *name = g_strdup_printf("uncore_imc_%u", box);
            g_assert_cmpstr(pmon_event_code(event, box)->pmu, ==, name);
            assert_cpus(pmon_event_code(event, box)->domains, "0, 4");
        }
    }
}

static void test_hybrid_cores_get_their_own_codes(void)
{
    g_autoptr(Bench) bench = bench_new("alderlake", NULL);
    assert_spelt(bench, "cycles", "g400000000");
    assert_spelt(bench, "cpu_core/mem-loads/", "1cd,3");
    assert_refused(bench, "cpu_atom/mem-loads/", PMON_STATUS_UNSUPPORTED, "for cpu_atom cores");
    g_autoptr(PmonMeasure) big_ipc = resolve(bench, "ipc");
    g_autoptr(PmonMeasure) big_coherency = resolve(bench, "coherency");

    bench->type = pmon_machine_core_of(bench->machine, 4)->type;
    assert_spelt(bench, "cycles", "g700000000");
    assert_spelt(bench, "cpu/mem-loads/", "5d0,3");
    g_autoptr(PmonMeasure) little_ipc = resolve(bench, "ipc");
    g_autoptr(PmonMeasure) little_coherency = resolve(bench, "coherency");

    g_assert_true(pmon_measure_same_shape(big_ipc, little_ipc));
    g_assert_cmpuint(pmon_event_code(big_coherency->events->pdata[0], 0)->type, ==, 4);
    g_assert_cmpuint(pmon_event_code(little_coherency->events->pdata[0], 0)->type, ==, 7);
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    for (guint i = 0; i < G_N_ELEMENTS(topologies); i++) {
        g_autofree char *path = g_strconcat("/machines/topology/", topologies[i].name, NULL);
        g_test_add_data_func(path, &topologies[i], test_topology);
    }
    g_test_add_func("/machines/offline", test_offline_cpus_have_no_core);
    g_test_add_func("/machines/sockets", test_memory_controllers_count_once_per_socket);
    g_test_add_func("/machines/hybrid", test_hybrid_cores_get_their_own_codes);
    return g_test_run();
}
