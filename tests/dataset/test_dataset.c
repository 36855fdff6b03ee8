/* What a dataset keeps when its schema changes. */
#include "support/datasets.h"

static double total_of(const PmonDataset *dataset, guint entity, guint column)
{
    return pmon_history_stats(pmon_dataset_history(dataset),
                              pmon_dataset_series(dataset, entity, column), 0, G_MAXINT64)
        .total;
}

static void test_a_changed_column_starts_empty(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    describe(dataset, NULL, "a b");
    add_row(dataset, 1000 * MS, (double[]){1, 2});
    describe(dataset, NULL, "a c");
    g_assert_cmpfloat(pmon_dataset_latest(dataset, 0, 0).value, ==, 1);
    g_assert_cmpstr(pmon_dataset_latest(dataset, 0, 1).verdict.reason->name, ==, "starting");
    add_row(dataset, 1000 * MS, (double[]){10, 20});
    g_assert_cmpfloat(total_of(dataset, 0, 0), ==, 11);
    g_assert_cmpfloat(total_of(dataset, 0, 1), ==, 20);
    PmonCell before = pmon_history_cell(pmon_dataset_history(dataset), 0, 1);
    g_assert_cmpstr(before.verdict.reason->name, ==, "not-watched");
}

static void test_entities_keep_their_history_by_id(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    describe(dataset, "2,5", "a");
    add_row(dataset, 1000 * MS, (double[]){2, 5});
    describe(dataset, "0,2,5", "a");
    add_row(dataset, 1000 * MS, (double[]){100, 20, 50});
    g_assert_cmpfloat(total_of(dataset, 0, 0), ==, 100);
    g_assert_cmpfloat(total_of(dataset, 1, 0), ==, 22);
    g_assert_cmpfloat(total_of(dataset, 2, 0), ==, 55);
}

static void test_the_rows_tell_an_unknown_interval(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    describe(dataset, NULL, "a");
    g_assert_cmpuint(pmon_dataset_interval_ms(dataset), ==, 0);
    static const int lengths_us[] = {20040, 19970, 5000000, 20010, 3000};
    for (guint i = 0; i < G_N_ELEMENTS(lengths_us); i++)
        add_row(dataset, lengths_us[i] * (gint64)1000, (double[]){1});
    g_assert_cmpuint(pmon_dataset_interval_ms(dataset), ==, 20);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dataset/changed-column", test_a_changed_column_starts_empty);
    g_test_add_func("/dataset/entities", test_entities_keep_their_history_by_id);
    g_test_add_func("/dataset/interval", test_the_rows_tell_an_unknown_interval);
    return g_test_run();
}
