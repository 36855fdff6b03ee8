/* Rankings of stacks that are made by hand. */
#include "dataset/sample_export.h"
#include "stack_rig.h"

static const PmonSampleQuery everything = {.to_ns = PMON_SAMPLES_END};

/* Takes @batch. The ranking outlives its samples. */
static PmonRanking *rank(PmonSampleBatch *batch)
{
    g_autoptr(PmonSamples) samples = rig_deliver(pmon_samples_new(), batch);
    return rig_query(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, FALSE);
}

static void assert_relatives(const GArray *relatives, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < relatives->len; i++) {
        const PmonRelative *relative = &g_array_index(relatives, PmonRelative, i);
        g_string_append_printf(text, "%s %g,", relative->function->name, relative->amount.weight);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void assert_groups(const GPtrArray *groups, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < groups->len; i++) {
        const PmonRankedGroup *group = groups->pdata[i];
        g_string_append_printf(text, "%s %g%%,", group->name, group->share);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_trees(void)
{
    PmonSampleBatch *batch = rig_batch(2 * MS);
    rig_run(batch, "main;b;leaf", 2);
    rig_run(batch, "main@2;a;leaf@2", 3);
    rig_run(batch, "main;a@2;leaf", 4);
    rig_run(batch, "main;a", 1);
    g_autoptr(PmonRanking) ranking = rank(batch);
    rig_assert_tree(ranking, FALSE, 1, "app 10(main 10(a 8(leaf 7) b 2(leaf 2)))");
    rig_assert_tree(ranking, TRUE, 1,
                    "a 1(main 1(app 1)) leaf 9(a 7(main 7(app 7)) b 2(main 2(app 2)))");
    assert_relatives(pmon_call_graph_callers(ranking->graph, rig_function(ranking, "leaf")),
                     "a 7,b 2,");
    assert_relatives(pmon_call_graph_callees(ranking->graph, rig_function(ranking, "main")),
                     "a 8,b 2,");
    assert_relatives(pmon_call_graph_callees(ranking->graph, rig_function(ranking, "leaf")), "");

    gboolean matches[8] = {0};
    matches[rig_function(ranking, "b")->index] = matches[rig_function(ranking, "leaf")->index] = 1;
    g_assert_cmpfloat(pmon_call_graph_matched(ranking->graph, matches).weight, ==, 9);
}

static void test_nothing(void)
{
    g_autoptr(PmonRanking) ranking = rank(rig_batch(2 * MS));
    rig_assert_tree(ranking, FALSE, 1, "");
    rig_assert_tree(ranking, TRUE, 1, "");
    g_assert_null(pmon_call_node_line(pmon_call_graph_root(ranking->graph, FALSE)));
    g_assert_null(pmon_ranking_describe_cuts(ranking));
}

static void test_lines_and_inlining(void)
{
    PmonSampleBatch *batch = rig_batch(2 * MS);
    rig_run(batch, "main:5;work:10", 3);
    rig_run(batch, "main:5;work:11>helper:2", 2);
    rig_run(batch, "main:6;work:11@2", 2);
    rig_run(batch, "main:6;work", 1);
    g_autoptr(PmonRanking) ranking = rank(batch);
    rig_assert_tree(ranking, FALSE, 1, "app 8(main 8(work 8(helper 2)))");
    const PmonFunction *work = rig_function(ranking, "work");
    g_assert_cmpint(rig_function(ranking, "helper")->kind, ==, PMON_FUNCTION_INLINED);
    g_assert_cmpfloat(work->self.weight, ==, 6);
    g_assert_cmpuint(ranking->functions->len, ==, 1);
    g_assert_cmpuint(((const PmonRankedFunction *)ranking->functions->pdata[0])->samples, ==, 8);

    const GArray *lines = pmon_call_graph_lines(ranking->graph, work);
    const PmonHotLine *hottest = &g_array_index(lines, PmonHotLine, 0);
    g_assert_cmpuint(lines->len, ==, 2);
    g_assert_cmpstr(hottest->file, ==, "src/app.c");
    g_assert_true(hottest->number == 11 && hottest->total.weight == 4 && hottest->self.weight == 2);
    const PmonCallNode *program = pmon_call_node_child(pmon_call_graph_root(ranking->graph, 0), 0);
    const PmonCallNode *main_node = pmon_call_node_child(program, 0);
    g_assert_null(pmon_call_node_line(program));
    g_assert_cmpuint(pmon_call_node_line(main_node)->number, ==, 5);
    g_assert_cmpuint(pmon_call_node_line(pmon_call_node_child(main_node, 0))->number, ==, 11);
}

static void test_cut_stacks(void)
{
    PmonSampleBatch *batch = rig_batch(2 * MS);
    const PmonStackEnd ends[] = {PMON_STACK_WHOLE, PMON_STACK_NOT_TAKEN, PMON_CUT_TOO_DEEP,
                                 PMON_CUT_FOREIGN};
    for (guint i = 0; i < G_N_ELEMENTS(ends); i++)
        rig_add(batch, ends[i] == PMON_CUT_FOREIGN ? "" : "work",
                (PmonSample){.time_ns = MS, .weight = i + 1, .count = 1, .stack_end = ends[i]});
    g_autoptr(PmonRanking) ranking = rank(batch);
    rig_assert_tree(ranking, FALSE, 1, "app 10([cut] 7([unknown] 4 work 3) work 3)");
    g_assert_cmpfloat(ranking->cut_share, ==, 70);
    g_assert_cmpfloat(ranking->cut_shares[PMON_CUT_TOO_DEEP], ==, 30);
    assert_groups(ranking->modules, "app 60%,[unknown] 40%,");
    g_autofree char *words = pmon_ranking_describe_cuts(ranking);
    g_autofree char *expected =
        g_strdup_printf("Cut stacks: 70.0%%. %s (30.0%%) %s (40.0%%)",
                        pmon_cut_text(PMON_CUT_TOO_DEEP), pmon_cut_text(PMON_CUT_FOREIGN));
    g_assert_cmpstr(words, ==, expected);
}

static void test_groups_and_filters(void)
{
    PmonSampleBatch *batch = rig_batch(9 * MS);
    rig_thread(batch, 2, 1, 201, "app", "app");
    rig_thread(batch, 3, 1, 201, "app", "worker");
    for (guint32 id = 4; id <= 7; id++)
        rig_thread(batch, id, id, 100 + id, "cc1", "cc1");
    const double weights[] = {0, 15, 5, 20, 15, 15, 15, 15};
    for (guint32 id = 1; id <= 7; id++)
        rig_add(batch, id == 3 ? "start;libc`copy" : "start;work",
                (PmonSample){.time_ns = id * MS, .thread = id, .weight = weights[id], .count = 1});
    g_autoptr(PmonSamples) samples = rig_deliver(pmon_samples_new(), batch);
    g_autoptr(PmonRanking) all = rig_query(samples, PMON_SAMPLES_START, PMON_SAMPLES_END, FALSE);
    const char *threads = "worker 25%,main 15%,cc1 15%,cc1 15%,cc1 15%,cc1 15%,";
    assert_groups(all->programs, "cc1 60%,app 40%,");
    assert_groups(all->processes, "app 40%,cc1 15%,cc1 15%,cc1 15%,cc1 15%,");
    assert_groups(all->threads, threads);
    assert_groups(all->modules, "app 80%,libc 20%,");
    const PmonRankedGroup *compiler = all->programs->pdata[0], *worker = all->threads->pdata[0];
    g_assert_cmpuint(compiler->functions->len, ==, 1);
    g_assert_cmpfloat(((const PmonRankedFunction *)compiler->functions->pdata[0])->share, ==, 60);

    PmonSampleQuery query = {.to_ns = PMON_SAMPLES_END, .threads = &worker->key, .n_threads = 1};
    g_autoptr(PmonRanking) of_worker = pmon_samples_query(samples, &query);
    rig_assert_tree(of_worker, FALSE, 1, "app 25(start 25(copy 20 work 5))");
    assert_groups(of_worker->threads, threads);
    query = (PmonSampleQuery){.to_ns = PMON_SAMPLES_END, .program = "cc1"};
    g_autoptr(PmonRanking) of_compiler = pmon_samples_query(samples, &query);
    rig_assert_tree(of_compiler, FALSE, 1, "cc1 60(start 60(work 60))");
}

static void test_advice_needs_a_share(void)
{
    const PmonReason *advice = pmon_verdict(PMON_REASON_SAMPLES_LACK_NAMES).reason;
    for (guint weight = 1; weight <= 10; weight += 9) {
        PmonSampleBatch *batch = rig_batch(2 * MS);
        pmon_sample_batch_define_thread(
            batch, (PmonSampledThread){.id = 2, .run = 2, .program = "node", .advice = advice});
        rig_run(batch, "work", 100);
        rig_add(batch, "work", (PmonSample){.time_ns = MS, .thread = 2, .weight = weight});
        g_autoptr(PmonRanking) ranking = rank(batch);
        g_assert_cmpuint(ranking->notes->len, ==, weight == 10);
    }
}

/* Few names in long stacks give every kind of recursion, and stacks that programs share. */
static void test_agrees_with_counting(void)
{
    enum { N_NAMES = 4 };
    double self[N_NAMES] = {0}, total[N_NAMES] = {0}, calls[N_NAMES][N_NAMES] = {0};
    PmonSampleBatch *batch = rig_batch(2 * MS);
    rig_thread(batch, 2, 2, 102, "other", "other");
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GString) stack = g_string_new(NULL);
        int weight = g_test_rand_int_range(1, 100), name = -1;
        gboolean has[N_NAMES] = {0}, has_call[N_NAMES][N_NAMES] = {0};
        for (int depth = g_test_rand_int_range(1, 9); depth--;) {
            int caller = name;
            name = g_test_rand_int_range(0, N_NAMES);
            g_string_append_printf(stack, "%c@%d%s", 'p' + name, g_test_rand_int_range(0, 2),
                                   depth ? ";" : "");
            total[name] += has[name]++ ? 0 : weight;
            if (caller >= 0)
                calls[caller][name] += has_call[caller][name]++ ? 0 : weight;
        }
        self[name] += weight;
        rig_add(batch, stack->str,
                (PmonSample){.time_ns = MS,
                             .thread = 1 + i % 2,
                             .weight = weight,
                             .stack_end = i % 3 ? PMON_STACK_WHOLE : PMON_CUT_TOO_DEEP});
    }
    g_autoptr(PmonRanking) ranking = rank(batch);
    for (int name = 0; name < N_NAMES; name++) {
        const PmonFunction *function = rig_function(ranking, (char[]){'p' + name, '\0'});
        g_assert_cmpfloat(function->self.weight, ==, self[name]);
        g_assert_cmpfloat(function->total.weight, ==, total[name]);
        const GArray *callees = pmon_call_graph_callees(ranking->graph, function);
        g_assert_cmpuint(callees->len, ==, N_NAMES);
        for (guint i = 0; i < callees->len; i++) {
            const PmonRelative *callee = &g_array_index(callees, PmonRelative, i);
            g_assert_cmpfloat(callee->amount.weight, ==,
                              calls[name][*callee->function->name - 'p']);
        }
    }
}

static void assert_folded(PmonSampleBatch *batch, PmonSampleQuery query, const char *expected)
{
    g_autoptr(PmonSamples) samples = rig_deliver(pmon_samples_new(), batch);
    g_autoptr(GBytes) bytes = pmon_samples_to_folded(samples, &query);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_assert_cmpstr(text, ==, expected);
}

static void test_folded_units(void)
{
    PmonSampleBatch *batch = rig_batch(2 * MS);
    rig_add(batch, "main;fast", (PmonSample){.time_ns = MS, .weight = 3 * MS, .count = 3});
    rig_add(batch, "main@2;fast", (PmonSample){.time_ns = MS, .weight = MS, .count = 1});
    rig_add(batch, "main;slowed", (PmonSample){.time_ns = MS, .weight = 4 * MS, .count = 1});
    assert_folded(batch, everything, "app;main;fast 4\napp;main;slowed 4\n");

    batch = rig_batch(2 * MS);
    batch->sampling.event = "page-faults";
    batch->sampling.by_cpu_time = FALSE;
    g_array_index(batch->spans, PmonSampledSpan, 0).by_cpu_time = FALSE;
    rig_add(batch, "touch", (PmonSample){.time_ns = MS, .weight = 62, .count = 2});
    assert_folded(batch, everything, "app;touch 62\n");

    batch = rig_batch(9 * MS);
    rig_add(batch, "read",
            (PmonSample){.time_ns = 5 * MS, .weight = 2 * MS, .state = PMON_BLOCKED});
    assert_folded(batch, (PmonSampleQuery){.to_ns = PMON_SAMPLES_END, .waits = TRUE},
                  "app;read;[blocked] 2000\n");
}

static void test_folded_names(void)
{
    PmonSampleBatch *batch = rig_batch(2 * MS);
    rig_thread(batch, 1, 1, 101, "#a;b", "main");
    rig_run(batch, "do it;step 2", 7);
    assert_folded(batch, everything, "_a:b;do it;step_2 7\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/call-graph/trees", test_trees);
    g_test_add_func("/call-graph/nothing", test_nothing);
    g_test_add_func("/call-graph/lines-and-inlining", test_lines_and_inlining);
    g_test_add_func("/call-graph/cut-stacks", test_cut_stacks);
    g_test_add_func("/call-graph/groups-and-filters", test_groups_and_filters);
    g_test_add_func("/call-graph/advice-needs-a-share", test_advice_needs_a_share);
    g_test_add_func("/call-graph/agrees-with-counting", test_agrees_with_counting);
    g_test_add_func("/call-graph/folded-units", test_folded_units);
    g_test_add_func("/call-graph/folded-names", test_folded_names);
    return g_test_run();
}
