/* Functions, comparisons, conditions and constants in formulas; and a user's nodes of the tree. */
#include "bench.h"

static void test_grammar(void)
{
    static const char *const cases[][2] = {
        {"x=min({r1},2)*MAX(1,5*{r2})", "((1 min 2)*(1 max (5*2)))"},
        {"x={r1}+1>{r2}*2", "((1+1)>(2*2))"},
        {"x={r1}<=1 or {r2}>=2 and {r3}!=3", "((1<=1) or ((2>=2) and (3!=3)))"},
        {"x={r1} if {r2}==0 else {r3} if {r4}<1 else 7", "(1 if (2==0) else (3 if (4<1) else 7))"},
        {"x=1+({r1} IF {r2} ELSE 2)", "(1+(1 if 2 else 2))"},
        {"x={r1}/#num_cores*#NUM_CPUS_ONLINE/#threads_per_core", "(((1/4)*8)/2)"},
        {"x={r1}*#num_packages*#num_dies+#has_pmem", "(((1*1)*1)+0)"},
    };
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_spelt(bench, cases[i][0], cases[i][1]);
}

static void test_a_constant_condition_drops_the_other_branch(void)
{
    const char *spec = "x={r1}/2 if #smt_on else {no-such-event}*#slots";
    g_autoptr(Bench) with = bench_new("skylake", NULL);
    assert_spelt(with, spec, "(1/2)");
    g_autoptr(Bench) without = bench_new("neoverse", NULL);
    assert_refused(without, spec, PMON_STATUS_INVALID, "no-such-event");
    assert_spelt(without, "x={r1} if #smt_on>0 and 1 else {r2}", "2");
    assert_refused(with, "x={r1}/#slots", PMON_STATUS_UNSUPPORTED, "does not tell its #slots");

    const char *by_target = "x={r1} if #core_wide else {r2}";
    assert_spelt(with, by_target, "1");
    g_autoptr(PmonMeasure) part =
        pmon_catalog_resolve_for_part_of_core(with->catalog, with->type, by_target);
    g_autofree char *spelt = spell(part);
    g_assert_cmpstr(spelt, ==, "2");
}

static void test_mistakes(void)
{
    static const char *const cases[][2] = {
        {"x=min({r1})", "character 11: min and max take two"},
        {"x=max({r1},1,2)", "decimal point"},
        {"x={r1} if {r2}", "expected “else”"},
        {"x=1<{r1}<3", "join two comparisons"},
        {"x={r1}*#cores", "the constants are #smt_on, "},
        {"x={r1} order", "expected +, -"},
        {"x={r1}*minimum", "expected a number"},
        {"x={$slots}", "Unknown event"},
    };
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(bench, cases[i][0], PMON_STATUS_INVALID, cases[i][1]);
}

static void test_an_event_is_counted_once(void)
{
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autoptr(PmonMeasure) measure = resolve(bench, "x={ipc}*{cycles}+{cycles}+{cycles:u}");
    g_assert_cmpuint(measure->events->len, ==, 3);
}

static char *outline(const PmonTree *tree)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < pmon_tree_size(tree); i++) {
        const PmonNode *node = pmon_tree_node(tree, i);
        g_string_append_printf(text, "%s%u%s", i ? " " : "", node->level,
                               node->spec + (g_str_has_prefix(node->spec, "topdown-") ? 8 : 0));
    }
    return g_string_free(text, FALSE);
}

static void test_each_processors_tree(void)
{
#define UPPER                                                                                      \
    "1frontend 2fetch-latency 2fetch-bandwidth 1bad-speculation 2mispredicts 2clears 1retiring "   \
    "2light 2heavy 1backend 2memory"
#define INTELS UPPER " 3l1 3l2 3l3 3dram 3stores 2core"
#define ARMS                                                                                       \
    "1frontend 2fetch-latency 2fetch-bandwidth 1bad-speculation 1retiring 1backend 2memory 2core"
    static const struct {
        const char *machine, *id;
        int core;
        const char *outline;
    } cases[] = {
        {"skylake", NULL, 0, INTELS},
        {"skylakex-2s", NULL, 0, INTELS},
        {"icelake", NULL, 0, INTELS},
        {"xeon-max", NULL, 0, INTELS},
        {"alderlake", NULL, 0, INTELS},
        {"alderlake", NULL, 5, INTELS},
        {"alderlake", "GenuineIntel-6-BD-1", 5, UPPER " 3l1 3l2 3dram 3stores 2core"},
        {"zen4", NULL, 0, UPPER " 2core 1smt"},
        {"zen4", "AuthenticAMD-26-2-0", 0, UPPER " 2core 1smt"},
        {"neoverse", "arm-41-D84", 0, ARMS},
        {"neoverse", "arm-41-D8E", 0, ARMS},
        {"skylake", "GenuineIntel-6-3C-3", 0, "1frontend 1bad-speculation 1retiring 1backend"},
        {"neoverse", NULL, 0, "has no known events"},
        {"skylake", "GenuineIntel-6-8F-8", 0, "The kernel lacks"},
        {"vm", NULL, 0, "no hardware counters"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Bench) bench = bench_new(cases[i].machine, cases[i].id);
        const PmonCore *core = pmon_core_among(bench->machine->cores, cases[i].core, NULL);
        g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, core->type, TRUE);
        g_autofree char *found = outline(tree);
        if (tree->verdict.reason)
            g_assert_nonnull(strstr(pmon_reason_text(tree->verdict.reason), cases[i].outline));
        else
            g_assert_cmpstr(found, ==, cases[i].outline);
        for (int node = 0; node < pmon_tree_size(tree); node++)
            g_assert_true(*pmon_tree_node(tree, node)->advice);
    }
}

static void test_a_users_nodes(void)
{
    write_config("mine.metrics", "[divider]\nTitle=Divider\nParent=TopDown-Core\nThreshold=7,5 %\n"
                                 "Unit=%\nAxis=share\nFormula=100*{r1000114}/{cycles}\n"
                                 "Sample=r1000114\nAdvice=Multiply by the inverse.\n"
                                 "[roots]\nParent=divider\nFormula={r1}\n"
                                 "[lost]\nParent=nowhere\nFormula={r1}\n"
                                 "[wrong]\nParent=divider\nThreshold=high\nFormula={r1}\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    assert_problem(bench, "*line 18: Threshold must be a percentage*");
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    assert_problem(bench, "*lost is not in the top-down tree, which has no node “nowhere”*");
    g_autofree char *found = outline(tree);
    g_assert_true(g_str_has_suffix(found, "2core 3divider 4roots"));
    const PmonNode *divider = pmon_tree_node(tree, pmon_tree_find(tree, "divider"));
    g_assert_cmpfloat(divider->threshold, ==, 7.5);
    g_assert_cmpstr(divider[1].advice, ==, "Multiply by the inverse.");
}

static void test_an_older_metric_keeps_its_meaning(void)
{
    write_config("mine.metrics", "[topdown-memory]\nFormula={r140014a3}\n"
                                 "[topdown-core]\nParent=topdown-backend\nFormula=100*{r1}/{r2}\n"
                                 "[absent]\nParent=topdown\nFormula={amd_l3/event=1/}\n");
    g_autoptr(Bench) bench = bench_new("skylake", NULL);
    g_autoptr(PmonMeasure) memory = resolve(bench, "topdown-memory");
    g_autoptr(PmonMeasure) core = resolve(bench, "topdown-core");
    g_assert_cmpstr(memory->column.unit, !=, "%");
    g_assert_cmpint(memory->column.axis, ==, PMON_AXIS_RATE);
    g_assert_cmpstr(core->column.unit, ==, "%");
    g_autoptr(PmonTree) tree = pmon_catalog_tree(bench->catalog, bench->type, TRUE);
    assert_problem(bench, "*absent is left out of the top-down tree*");
    g_assert_cmpint(pmon_tree_find(tree, "topdown-memory"), <, 0);
    g_assert_cmpint(pmon_tree_find(tree, "topdown-core"), >, 0);
}

static void test_a_bound_leaves_a_ratio_of_totals(void)
{
    g_autoptr(Bench) bench = bench_new("xeon-max", NULL);
    g_autoptr(PmonMeasure) node = resolve(bench, "topdown-core");
    g_autoptr(PmonMeasure) own = resolve(bench, "x=max({r1}-{r2},0)/{r3}");
    g_assert_cmpint(pmon_measure_pooling(node).kind, ==, PMON_POOL_BY_DIVISOR);
    g_assert_false(pmon_measure_pooling(node).is_inexact);
    g_assert_cmpint(pmon_measure_pooling(own).kind, ==, PMON_POOL_NEVER);
}

static void test_a_gap_spreads_unless_the_left_decides(void)
{
    g_assert_true(isnan(pmon_step_combine(PMON_STEP_DIVIDE, 1, 0)));
    g_assert_true(isnan(pmon_step_combine(PMON_STEP_MAX, NAN, 0)));
    g_assert_true(isnan(pmon_step_combine(PMON_STEP_LESS, 1, NAN)));
    g_assert_true(isnan(pmon_step_combine(PMON_STEP_AND, 1, NAN)));
    g_assert_cmpfloat(pmon_step_combine(PMON_STEP_AND, 0, NAN), ==, 0);
    g_assert_cmpfloat(pmon_step_combine(PMON_STEP_OR, -2, NAN), ==, 1);
    g_assert_cmpfloat(pmon_step_combine(PMON_STEP_MIN, -2, 3), ==, -2);
}

int main(int argc, char **argv)
{
    bench_init_tests(&argc, &argv);
    g_test_add_func("/formulas/grammar", test_grammar);
    g_test_add_func("/formulas/constant-condition",
                    test_a_constant_condition_drops_the_other_branch);
    g_test_add_func("/formulas/mistakes", test_mistakes);
    g_test_add_func("/formulas/once", test_an_event_is_counted_once);
    g_test_add_func("/tree/processors", test_each_processors_tree);
    g_test_add_func("/formulas/gaps", test_a_gap_spreads_unless_the_left_decides);
    g_test_add_func("/tree/older-metric", test_an_older_metric_keeps_its_meaning);
    g_test_add_func("/tree/bounds", test_a_bound_leaves_a_ratio_of_totals);
    g_test_add_func("/tree/users", test_a_users_nodes);
    return g_test_run();
}
