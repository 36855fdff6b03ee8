/* Every figure says what it is about. */
#include "chart/readout.h"
#include "support/datasets.h"

#define assert_says(dataset, timeline, entity, expected)                                           \
    G_STMT_START                                                                                   \
    {                                                                                              \
        g_auto(PmonReadout) readout = pmon_readout(dataset, timeline, entity, 0);                  \
        g_autofree char *said = pmon_readout_speech(&readout);                                     \
        g_assert_cmpstr(said, ==, expected);                                                       \
    }                                                                                              \
    G_STMT_END

/* Ten rows of 100 ms. CPU 0 counts 10, 20 … a second; CPU 1 counts 500, but is offline in the
 * third. */
static PmonDataset *make_dataset(PmonTimeline *timeline, PmonFlow flow)
{
    PmonDataset *dataset = pmon_dataset_new(TRUE);
    describe(dataset, "0-1", "faults");
    for (int i = 0; i < 10; i++)
        add_row(dataset, 100 * MS, (double[]){10 * (i + 1), i == 2 ? NAN : 500});
    pmon_dataset_set_flow(dataset, flow);
    *timeline = PMON_TIMELINE_INIT;
    pmon_timeline_show_all(timeline, dataset);
    return dataset;
}

static void test_now_pointer_and_selection(void)
{
    PmonTimeline timeline;
    g_autoptr(PmonDataset) dataset = make_dataset(&timeline, PMON_FLOW_RUNNING);
    assert_says(dataset, &timeline, 0, "100 /s now; min 10.0   mean 55.0   max 100 in view");
    timeline.hover = 0.25;
    assert_says(dataset, &timeline, 0,
                "30.0 /s at pointer; min 10.0   mean 55.0   max 100 in view");
    assert_says(dataset, &timeline, 1, "– at pointer; The CPU went offline.");

    /* 94 ms across the border of two rows. */
    pmon_timeline_select(&timeline, 347 * MS, 253 * MS);
    gint64 from_ns, to_ns;
    g_assert_true(pmon_timeline_selection(&timeline, dataset, &from_ns, &to_ns));
    g_assert_true(from_ns == 200 * MS && to_ns == 400 * MS);
    assert_says(dataset, &timeline, 0,
                "30.0 /s at pointer; min 30.0   mean 35.0   max 40.0   total 7 in the selection");
    timeline.hover = -1;
    assert_says(
        dataset, &timeline, 0,
        "35.0 /s selection mean; min 30.0   mean 35.0   max 40.0   total 7 in the selection");
    assert_says(
        dataset, &timeline, 1,
        "500 /s selection mean; min 500   mean 500   max 500   total 50 in 50% of the selection");
    assert_says(
        dataset, &timeline, PMON_ALL_ENTITIES,
        "190 /s selection mean; min 30.0   mean 190   max 500   total 57 in 75% of the selection");
}

static void test_only_a_running_dataset_has_a_now(void)
{
    static const char *const expected[] = {
        [PMON_FLOW_STILL] = "min 500   mean 500   max 500 in view",
        [PMON_FLOW_PAUSED] = "Paused; min 500   mean 500   max 500 in view",
        [PMON_FLOW_ENDED] = "Ended; min 500   mean 500   max 500 in view",
    };
    for (PmonFlow flow = 0; flow < G_N_ELEMENTS(expected); flow++) {
        PmonTimeline timeline;
        g_autoptr(PmonDataset) dataset = make_dataset(&timeline, flow);
        g_assert_cmpint(pmon_timeline_base(&timeline, dataset).kind, ==,
                        expected[flow] ? PMON_TIME_ELAPSED : PMON_TIME_AGO);
        g_autoptr(PmonSchema) schema = pmon_schema_copy(pmon_dataset_schema(dataset));
        schema->has_wall_time = TRUE;
        pmon_sink_schema(pmon_dataset_sink(dataset), schema);
        g_assert_cmpint(pmon_timeline_base(&timeline, dataset).kind, ==,
                        expected[flow] ? PMON_TIME_OF_DAY : PMON_TIME_AGO);
        if (expected[flow])
            assert_says(dataset, &timeline, 1, expected[flow]);
    }
}

static void test_the_view_is_chosen_until_the_user_places_it(void)
{
    PmonTimeline timeline;
    g_autoptr(PmonDataset) dataset = make_dataset(&timeline, PMON_FLOW_STILL);
    pmon_timeline_go_home(&timeline, dataset);
    g_assert_cmpint(timeline.view.span_ns, ==, 1000 * MS);
    pmon_dataset_set_flow(dataset, PMON_FLOW_RUNNING);
    pmon_timeline_follow(&timeline, dataset);
    g_assert_cmpint(timeline.view.span_ns, ==, PMON_VIEW_DEFAULT_SPAN_NS);
    pmon_timeline_zoom(&timeline, dataset, 0.01, -1);
    pmon_dataset_set_flow(dataset, PMON_FLOW_STILL);
    pmon_timeline_follow(&timeline, dataset);
    g_assert_cmpint(timeline.view.span_ns, ==, 300 * MS);
}

static void test_a_shorter_dataset_does_not_move_the_view_for_good(void)
{
    PmonTimeline timeline;
    g_autoptr(PmonDataset) dataset = make_dataset(&timeline, PMON_FLOW_RUNNING),
                           shorter = pmon_dataset_new(TRUE);
    pmon_timeline_zoom(&timeline, dataset, 0.1, 0.5);
    gint64 end_ns = timeline.view.end_ns;
    pmon_timeline_follow(&timeline, shorter);
    pmon_timeline_follow(&timeline, dataset);
    g_assert_cmpint(timeline.view.end_ns, ==, end_ns);
}

static void test_what_the_system_counts_once_is_complete(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    g_autoptr(PmonSchema) schema = make_schema("0-1", "forks");
    schema->columns[0].scope = PMON_SCOPE_SYSTEM;
    schema->columns[0].averaging = PMON_AVERAGE_OF_ROWS;
    pmon_sink_schema(pmon_dataset_sink(dataset), schema);
    add_row(dataset, 1000 * MS, (double[]){500, NAN});
    PmonTimeline timeline = PMON_TIMELINE_INIT;
    pmon_timeline_select(&timeline, 0, MS);
    assert_says(dataset, &timeline, PMON_ALL_ENTITIES,
                "500 /s mean of selected rows; min 500   mean of rows 500   max 500   total 500 in "
                "the selection");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/readout/scopes", test_now_pointer_and_selection);
    g_test_add_func("/readout/flow", test_only_a_running_dataset_has_a_now);
    g_test_add_func("/readout/home", test_the_view_is_chosen_until_the_user_places_it);
    g_test_add_func("/readout/other-dataset",
                    test_a_shorter_dataset_does_not_move_the_view_for_good);
    g_test_add_func("/readout/system-wide", test_what_the_system_counts_once_is_complete);
    return g_test_run();
}
