/* Intel's metric files and the kernel's folders. The small ones here are made up. */
#include "bench.h"
#include "vendor_data.h"

/* JSON reads better with single quotes. */
static const char *write_json(const char *name, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    return write_config(name, json);
}

static void add(const Bench *bench, const char *path)
{
    g_autoptr(GError) error = NULL;
    pmon_catalog_add_list(bench->catalog, path, &error);
    g_assert_no_error(error);
}

static const char *write_intels(void)
{
    write_json("../SKL/events/skylake_core.json",
               "{'Events':[{'EventName':'A.B','EventCode':'0x11','UMask':'0x1'},"
               "{'EventName':'C.D','EventCode':'0x22','UMask':'0x2'}]}");
#define AB "'Events':[{'Name':'A.B','Alias':'a'},{'Name':'A.B:retire_latency','Alias':'b'}]"
    return write_json(
        "../SKL/metrics/skylake_metrics.json",
        "{'Metrics':[{'MetricName':'Ports','Category':'TMA','ParentCategory':'Core_Bound',"
        "'LegacyName':'p','UnitOfMeasure':'percent','LocateWith':' C.D;A.B','Threshold':{"
        "'ThresholdMetrics':[{'Alias':'a','Value':'q'},{'Alias':'b','Value':'p'}],"
        "'Formula':'( a > 20 ) & ( b > 15 )'},"
        "'Events':[{'Name':'A.B:c2:e1:SUP','Alias':'a'},{'Name':'C.D','Alias':'b'}],"
        "'Constants':[{'Name':'HYPERTHREADING_ON','Alias':'smt_on'},{'Name':'20','Alias':'c'}],"
        "'Formula':'100 * ( ( a / c ) if smt_on else ( b ) ) / ( b / DURATIONTIMEINSECONDS )'},"
        "{'MetricName':'guarded'," AB ",'Formula':'( a * b ) if ( b > = 0 ) else ( a * 9 )'},"
        "{'MetricName':'unguarded'," AB ",'Formula':'a * b'},"
        "{'MetricName':'indexed'," AB ",'Formula':'a[0]'},"
        "{'MetricName':'timeless','Formula':'DURATIONTIMEINSECONDS'},"
        "{'MetricName':'odd','Events':[{'Name':'A.B:percore','Alias':'a'}],'Formula':'a'},"
        "{'MetricName':'unlisted','Events':[{'Name':'E.F:c1','Alias':'a'}],'Formula':'a'},"
        "{'MetricName':'IPC'," AB ",'Formula':'a'}]}");
}

static void test_intels_format(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    add(bench, write_intels());
    assert_spelt(bench, "TMA_ports", "((100*(2040111:k/20))/(222/1))");
    assert_spelt(bench, "x=2*{guarded:u}", "(2*(111:u*9))");
    assert_spelt(bench, "ipc", "(g1/g0)");
    assert_spelt(bench, "vendor.ipc", "111");
    assert_refused(bench, "unguarded", PMON_STATUS_UNSUPPORTED, "retire latency of A.B");
    assert_refused(bench, "indexed", PMON_STATUS_UNSUPPORTED,
                   "skylake_metrics.json cannot be used");
    assert_refused(bench, "timeless", PMON_STATUS_UNSUPPORTED, "uses no event");
    assert_refused(bench, "odd", PMON_STATUS_UNSUPPORTED, "needs A.B:percore");
    assert_refused(bench, "unlisted", PMON_STATUS_UNSUPPORTED, "needs the event E.F");

    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, FALSE);
    g_assert_nonnull(find_entry(entries, "vendor.IPC"));
    g_assert_nonnull(find_entry(entries, "unguarded")->verdict.reason);
    g_autoptr(PmonMeasure) ports = resolve(bench, "tma_ports");
    g_assert_cmpstr(ports->column.unit, ==, "%");
    g_assert_cmpstr(ports->sample_spec, ==, "C.D");
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    const PmonNode *node = pmon_tree_node(tree, pmon_tree_find(tree, "tma_ports"));
    g_assert_cmpstr(pmon_tree_node(tree, node->parent)->spec, ==, "topdown-core");
    g_assert_cmpfloat(node->threshold, ==, 15);
}

static void test_users_metric_with_a_nodes_name(void)
{
    write_config("mine.metrics", "[topdown-core]\nFormula={cycles}\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    add(bench, write_json("../mine.json", "[{'MetricName':'tma_core_bound','MetricExpr':'cycles',"
                                          "'MetricGroup':'tma_backend_bound_group'}]"));
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    int index = pmon_tree_find(tree, "tma_core_bound");
    g_assert_cmpint(index, !=, PMON_NO_NODE);
    g_assert_cmpstr(pmon_tree_node(tree, index)->label, ==, "Core bound");
}

static void test_published_latencies(void)
{
    write_json("../SKL/metrics/skylake_retire_latency.json", "{'Data':{'A.B':{'MEAN':2.5}}}");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    add(bench, write_intels());
    assert_spelt(bench, "guarded", "(111*2.5)");
    assert_spelt(bench, "unguarded", "(111*2.5)");
}

static void test_terms_outrank_a_named_event(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    add(bench, write_json("../skylake/events.json",
                          "[{'EventName':'A.B','EventCode':'0x11','CounterMask':'1'},"
                          "{'EventName':'C.D','EventCode':'0x22'}]"));
    assert_spelt(bench, "cpu/cmask=2,A.B/", "2000011");
    assert_spelt(bench, "cpu/A.B,cmask=2/", "2000011");
    assert_spelt(bench, "cpu/cmask=0,A.B,inv/", "800011");
    assert_refused(bench, "cpu/A.B,C.D/", PMON_STATUS_INVALID, "only one event");
    assert_refused(bench, "cpu/cycles,branches/", PMON_STATUS_INVALID, "branches");
}

static void test_the_kernels_filters_and_units(void)
{
    write_config("../x86/mapfile.csv", "GenuineIntel-6-55,v1,skylakex,core\n");
    g_autoptr(Bench) bench = bench_new("skylakex-2s", NULL);
#define BOX "'EventCode':'0x35','Unit':'CHA','Filter':"
    add(bench, write_json("../x86/skylakex/all.json",
                          "[{'EventName':'A.B'," BOX "'config1=0x40433'},"
                          "{'EventName':'C.D'," BOX "'nowhere=1'},"
                          "{'MetricName':'moved','MetricExpr':'A.B','ScaleUnit':'64B'}]"));
    g_autoptr(PmonMeasure) moved = resolve(bench, "moved");
    g_assert_cmphex(pmon_event_code(moved->events->pdata[0], 0)->config[1], ==, 0x40433);
    g_assert_cmpstr(moved->column.unit, ==, "B/s");
    g_assert_true(moved->column.is_count);
    assert_refused(bench, "C.D", PMON_STATUS_UNSUPPORTED, "nowhere");
}

static void test_files_that_have_lost_their_names(void)
{
    const char *texts[][2] = {
        {"[{'EventName':'ex_ret_ops','EventCode':'0xc1','BriefDescription':'Ops.'},"
         "{'EventName':'ex_ret_brn','EventCode':'0xc2','BriefDescription':'Branches.'}]",
         "Name its folder"},
        {"{'Header':{'Info':'Metrics based on Sapphire Rapids microarchitecture0'},"
         "'Metrics':[{'MetricName':'m','Events':[{'Name':'A.B','Alias':'a'}],'Formula':'a'}]}",
         "another processor"}};
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(GError) error = NULL;
        pmon_catalog_add_list(bench->catalog, write_json("../loose.json", texts[i][0]), &error);
        g_assert_nonnull(strstr(error->message, texts[i][1]));
    }
}

static const char *write_arms(void)
{
    write_config("../arm64/mapfile.csv", "# MIDR,Version,Folder,Type\n"
                                         "0x00000000410fd490,v1,arm/other,core\n"
                                         "0x00000000410fd0c0,v1,arm/mine,core\n");
    write_json(
        "../arm64/common.json",
        "[{'EventName':'STALLS','EventCode':'0x8162'},{'EventName':'TICKS','EventCode':'0x11'},"
        "{'MetricName':'backend_bound','MetricExpr':'STALLS','ScaleUnit':'100%'}]");
    write_json("../arm64/arm/other/all.json", "[{'ArchStdEvent':'TICKS'}]");
    write_json("../arm64/arm/mine/events.json",
               "[{'ArchStdEvent':'stalls'},{'ArchStdEvent':'TICKS'}]");
    return write_json(
        "../arm64/arm/mine/metrics.json",
        "[{'ArchStdEvent':'backend_bound','MetricExpr':'d_ratio(stalls, min(5, 6) * TICKS)'},"
        "{'MetricName':'part','MetricExpr':'backend_bound / 2','ScaleUnit':'100percent of slots',"
        "'MetricGroup':'L2;backend_bound_group','MetricThreshold':'part > 0.25 & backend_bound > "
        "1'},"
        "{'MetricName':'either','MetricExpr':'TICKS if has_event(NONE) | "
        "strcmp_cpuid_str(0x410fd490) else cpu@STALLS@u / duration_time'},"
        "{'MetricName':'circle','MetricExpr':'1 + circle'}]");
}

static void check_arms(const Bench *bench)
{
    assert_spelt(bench, "STALLS", "8162");
    assert_spelt(bench, "backend_bound", "((8162/((5 min 6)*11))*100)");
    assert_spelt(bench, "part", "(((8162/((5 min 6)*11))/2)*100)");
    assert_spelt(bench, "either", "(8162:u/1)");
    assert_refused(bench, "circle", PMON_STATUS_UNSUPPORTED, "in terms of itself");
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    g_assert_cmpint(pmon_tree_size(tree), ==, 2);
    g_assert_cmpstr(pmon_tree_node(tree, 0)->label, ==, "Back-end bound");
    g_assert_cmpfloat(pmon_tree_node(tree, 1)->threshold, ==, 25);
}

static void test_any_path_into_the_kernels_tree(void)
{
    const char *file = write_arms();
    g_autofree char *folder = g_path_get_dirname(file);
    g_autofree char *architecture = g_build_filename(folder, "..", "..", NULL);
    g_autofree char *map = g_build_filename(architecture, "mapfile.csv", NULL);
    g_autofree char *top = g_build_filename(architecture, "..", NULL);
    const char *paths[] = {file, folder, architecture, map, top};
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Bench) bench = bench_new("neoverse", NULL);
        add(bench, paths[i]);
        check_arms(bench);
    }
}

static void test_imports_stand_alone(void)
{
    g_autoptr(Bench) arm = bench_new("neoverse", NULL);
    g_assert_true(pmon_catalog_import_list(arm->catalog, write_arms(), NULL));
    g_autoptr(Bench) intel = bench_new("skylake", NULL);
    g_assert_true(pmon_catalog_import_list(intel->catalog, write_intels(), NULL));
    write_config("../arm64/common.json", "gone");
    write_config("../SKL/events/skylake_core.json", "gone");

    g_autoptr(Bench) later_arm = bench_new("neoverse", NULL);
    check_arms(later_arm);
    g_autoptr(Bench) later_intel = bench_new("skylake", NULL);
    assert_spelt(later_intel, "guarded", "(111*9)");
    assert_refused(later_intel, "part", PMON_STATUS_UNSUPPORTED, "mine.json is for another");
    assert_problem(later_intel, NULL);
}

static void test_another_processors_are_refused_by_name(void)
{
    const char *paths[] = {write_intels(), write_arms()};
    static const char *const messages[] = {"skylake_metrics.json is for another processor *-6-7E-*",
                                           "mine is for another processor *"};
    for (guint i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Bench) bench = bench_new("icelake", "GenuineIntel-6-7E-5");
        g_autoptr(GError) error = NULL;
        g_assert_false(pmon_catalog_import_list(bench->catalog, paths[i], &error));
        g_assert_true(g_pattern_match_simple(messages[i], error->message));
        assert_refused(bench, "guarded", PMON_STATUS_INVALID, "Unknown event");
    }
}

typedef struct {
    const char *folder, *file, *machine, *id;
    guint n_metrics, n_nodes;
    guint n_lacking; /* nodes that need a retire latency */
} RealFile;

static void test_real_file(gconstpointer data)
{
    const RealFile *real = data;
    g_autofree char *path = shared_file(real->folder, real->file);
    if (!path)
        return;
    g_autoptr(Bench) bench = bench_new(real->machine, real->id);
    add(bench, path);
    g_autoptr(GPtrArray) entries = pmon_catalog_list(bench->catalog, bench->type, FALSE);
    guint n_metrics = 0, n_usable = 0, n_lacking = 0;
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        if (!g_str_has_prefix(entry->family, "Metrics of"))
            continue;
        n_metrics++;
        n_usable += !entry->verdict.reason;
        if (entry->verdict.reason)
            g_test_message("%s: %s", entry->spec, pmon_reason_text(entry->verdict.reason));
    }
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        const PmonReason *reason =
            find_entry(entries, pmon_tree_node(tree, i)->spec)->verdict.reason;
        g_assert_true(!reason || reason->code == PMON_REASON_NEEDS_RETIRE_LATENCY);
        n_lacking += reason != NULL;
    }
    g_test_message("%s: %u of %u metrics, %u of %d nodes", real->file, n_usable, n_metrics,
                   pmon_tree_size(tree) - n_lacking, pmon_tree_size(tree));
    g_assert_cmpuint(n_metrics, ==, real->n_metrics);
    g_assert_cmpuint(pmon_tree_size(tree), ==, real->n_nodes);
    g_assert_cmpuint(n_lacking, ==, real->n_lacking);
}

int main(int argc, char **argv)
{
#define INTELS "intel-perfmon"
    static const RealFile real[] = {
        {INTELS, "skylake_metrics.json", "skylake", NULL, 207, 98, 0},
        {INTELS, "sapphirerapids_metrics.json", "xeon-max", NULL, 308, 114, 0},
        {INTELS, "graniterapids_metrics.json", "graniterapids", NULL, 315, 119, 8},
        {INTELS, "alderlake_metrics_goldencove_core.json", "alderlake", NULL, 231, 109, 0},
        {INTELS, "meteorlake_metrics_redwoodcove_core.json", "alderlake", "GenuineIntel-6-AA-4",
         241, 114, 10},
        {INTELS, "lunarlake_metrics_lioncove_core.json", "alderlake", "GenuineIntel-6-BD-1", 229,
         112, 11},
        {"kernel-pmu-events", "x86/mapfile.csv", "zen4", NULL, 73, 13, 0},
    };
    bench_init_tests(&argc, &argv);
    g_test_add_func("/vendor-metrics/intel", test_intels_format);
    g_test_add_func("/vendor-metrics/shared-name", test_users_metric_with_a_nodes_name);
    g_test_add_func("/vendor-metrics/latencies", test_published_latencies);
    g_test_add_func("/vendor-metrics/terms", test_terms_outrank_a_named_event);
    g_test_add_func("/vendor-metrics/filters", test_the_kernels_filters_and_units);
    g_test_add_func("/vendor-metrics/loose", test_files_that_have_lost_their_names);
    g_test_add_func("/vendor-metrics/kernel", test_any_path_into_the_kernels_tree);
    g_test_add_func("/vendor-metrics/import", test_imports_stand_alone);
    g_test_add_func("/vendor-metrics/other-processor", test_another_processors_are_refused_by_name);
    for (guint i = 0; i < G_N_ELEMENTS(real); i++) {
        g_autofree char *name = g_strconcat("/vendor-metrics/real/", real[i].file, NULL);
        g_test_add_data_func(name, &real[i], test_real_file);
    }
    return g_test_run();
}
