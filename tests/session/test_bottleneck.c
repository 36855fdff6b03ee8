/* The Bottleneck view's feed beside the graphs', on a scripted Golden Cove with four counters. */
#include <linux/perf_event.h>

#include "dataset/diagnosis.h"
#include "session/rig.h"

/* Half of the slots wait for memory. */
static double memory_bound(const struct perf_event_attr *attr, int cpu)
{
    static const double shares[] = {20, 10, 10, 60, 2, 8, 6, 50};
    if (attr->type == PERF_TYPE_HARDWARE)
        return 1e9;
    if ((attr->config & 0xf8ff) == 0x8000)
        return 6e7 * shares[attr->config >> 8 & 7];
    /* Stores must not tie with DRAM, or rounding would choose the leader. */
    if ((attr->config & 0xffff) == 0x40a6)
        return 1e8;
    return attr->config == 0x400 ? 6e9 : attr->config == 0x10ad ? 0 : 4e8;
}

static Rig *show_bottleneck(char *const *specs)
{
    Rig *rig = rig_new("xeon-max", specs);
    fake_kernel_set_rates(rig->kernel, memory_bound);
    g_assert_true(pmon_controls_watch_core(rig->controls, 0, NULL));
    pmon_controls_show(rig->controls, PMON_VIEW_BOTTLENECK);
    return rig;
}

static PmonCell latest(const Rig *rig, const char *spec)
{
    int node = pmon_tree_find(pmon_controls_tree(rig->controls), spec);
    return pmon_dataset_latest(rig_dataset(rig), 0, node);
}

static const PmonDataset *graphs(const Rig *rig)
{
    return pmon_channel_dataset(pmon_session_channel(rig->session, PMON_VIEW_GRAPHS));
}

static gboolean is_lent(const Rig *rig, guint column)
{
    const PmonReason *reason = pmon_dataset_schema(graphs(rig))->columns[column].verdict.reason;
    return reason && reason->code == PMON_REASON_COUNTERS_LENT;
}

static void test_it_follows_the_largest_until_a_branch_is_pinned(void)
{
    g_autoptr(Rig) rig = show_bottleneck(SPECS("cs", "cs", "cs", "cs"));
    rig_wait_until(!isnan(latest(rig, "topdown-dram").value));
    g_assert_cmpfloat_with_epsilon(latest(rig, "topdown-dram").value, 40, 1);
    g_assert_cmpint(latest(rig, "topdown-clears").verdict.reason->code, ==,
                    PMON_REASON_NOT_FOLLOWED);

    const PmonTree *tree = pmon_controls_tree(rig->controls);
    pmon_controls_pin(rig->controls, pmon_tree_find(tree, "topdown-bad-speculation"));
    rig_wait_until(!isnan(latest(rig, "topdown-clears").value));
    rig_wait_rows(rig, 3);
    g_assert_cmpfloat_with_epsilon(latest(rig, "topdown-clears").value, 2, 0.1);
    g_assert_true(isnan(latest(rig, "topdown-memory").value));

    g_auto(PmonDiagnosis) all = pmon_diagnose(tree, rig_dataset(rig), G_MININT64, G_MAXINT64);
    PmonNodeFigure memory = all.figures[pmon_tree_find(tree, "topdown-memory")];
    g_assert_cmpfloat_with_epsilon(memory.share, 50, 0.5);
    g_assert_cmpfloat(memory.counted, <, all.figures[0].counted);
    /* It may have gone a level further before the pin. */
    g_assert_true(pmon_tree_leads_to(tree, pmon_tree_find(tree, "topdown-dram"), all.leader));

    pmon_controls_pin(rig->controls, PMON_NO_NODE);
    rig_wait_until(!isnan(latest(rig, "topdown-memory").value));
}

static void test_the_graphs_lend_counters_only_while_they_are_short(void)
{
    g_autoptr(Rig) rig = show_bottleneck(SPECS("r1", "r2", "r3", "cs"));
    g_assert_false(is_lent(rig, 0));
    rig_wait_until(is_lent(rig, 0));
    g_assert_false(is_lent(rig, 3));
    rig_wait_until(!isnan(latest(rig, "topdown-dram").value));

    pmon_controls_show(rig->controls, PMON_VIEW_GRAPHS);
    g_assert_null(pmon_dataset_schema(graphs(rig))->columns[0].verdict.reason);
    rig_wait_rows(rig, 2);
}

static void test_a_recording_of_the_graphs_keeps_its_counters(void)
{
    g_autoptr(Rig) rig = rig_new("xeon-max", SPECS("r1", "r2", "r3", "r4"));
    fake_kernel_set_rates(rig->kernel, memory_bound);
    g_assert_true(pmon_controls_watch_core(rig->controls, 0, NULL));
    pmon_session_set_recording(rig->session, TRUE);
    pmon_controls_show(rig->controls, PMON_VIEW_BOTTLENECK);
    rig_wait_until(strstr(rig_notices(rig), "The graphs keep their counters"));
    g_assert_false(is_lent(rig, 0));
    g_assert_true(pmon_session_is_recording(rig->session));
}

static void test_a_recording_of_the_tree_outlasts_its_moves(void)
{
    g_autoptr(Rig) rig = show_bottleneck(SPECS("r1", "r2", "r3", "r4"));
    pmon_session_set_recording(rig->session, TRUE);
    rig_wait_until(!isnan(latest(rig, "topdown-dram").value));
    g_assert_true(pmon_session_is_recording(rig->session));
    pmon_controls_show(rig->controls, PMON_VIEW_GRAPHS);
    g_assert_true(is_lent(rig, 0));
    pmon_session_set_recording(rig->session, FALSE);
    g_assert_false(is_lent(rig, 0));
}

static void test_other_cpus_start_the_tree_afresh(void)
{
    g_autoptr(Rig) rig = show_bottleneck(SPECS("cs", "cs", "cs", "cs"));
    rig_wait_rows(rig, 1);
    pmon_controls_set_sibling(rig->controls, 0);
    g_assert_cmpint(pmon_controls_view(rig->controls), ==, PMON_VIEW_BOTTLENECK);
    g_assert_true(pmon_history_is_empty(rig_history(rig)));
    g_assert_cmpuint(pmon_dataset_schema(rig_dataset(rig))->cpus->len, ==, 1);
}

int main(int argc, char **argv)
{
    rig_init(&argc, &argv);
    g_test_add_func("/bottleneck/follows", test_it_follows_the_largest_until_a_branch_is_pinned);
    g_test_add_func("/bottleneck/lends", test_the_graphs_lend_counters_only_while_they_are_short);
    g_test_add_func("/bottleneck/recorded-graphs",
                    test_a_recording_of_the_graphs_keeps_its_counters);
    g_test_add_func("/bottleneck/recorded-tree", test_a_recording_of_the_tree_outlasts_its_moves);
    g_test_add_func("/bottleneck/affinity", test_other_cpus_start_the_tree_afresh);
    return rig_run_tests();
}
