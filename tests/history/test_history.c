#include <malloc.h>

#include "dataset/history.h"
#include "model/request.h"

#define MS PMON_NS_PER_MS

static void add(PmonHistory *history, gint64 start_ns, gint64 end_ns, double value, double counted)
{
    PmonCell cells[4];
    for (int i = 0; i < 4; i++)
        cells[i] = isnan(value) ? pmon_cell_gap(PMON_REASON_NOT_WATCHED)
                                : (PmonCell){value * (i + 1), counted};
    pmon_history_append(history, &(PmonFrame){start_ns, end_ns, end_ns / 1000, 1, 4, cells});
}

static void test_weights(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(4, TRUE);
    g_assert_true(isnan(pmon_history_stats(history, 0, G_MININT64, G_MAXINT64).total));
    add(history, 0, 1000 * MS, 10, 1);
    add(history, 1000 * MS, 4000 * MS, 2, 1);
    add(history, 9000 * MS, 10000 * MS, NAN, 1);
    PmonStats stats = pmon_history_stats(history, 0, G_MININT64, G_MAXINT64);
    g_assert_cmpfloat(stats.mean, ==, 4);
    g_assert_cmpfloat(stats.total, ==, 16);
    g_assert_cmpuint(stats.rows, ==, 2);
    g_assert_cmpfloat(pmon_history_stats(history, 0, 0, 1000 * MS).min, ==, 10);
    g_assert_cmpfloat(pmon_history_stats(history, 0, 1000 * MS, 1001 * MS).max, ==, 2);
    g_assert_true(isnan(pmon_history_stats(history, 0, 4000 * MS, G_MAXINT64).mean));
}

static gboolean describe(const PmonFrame *frame, gpointer text)
{
    const PmonCell *cell = &frame->cells[1];
    g_string_append_printf(text, "%d-%d@%d ", (int)(frame->start_ns / MS),
                           (int)(frame->end_ns / MS), (int)(frame->wall_us / 1000));
    if (isnan(cell->value))
        g_string_append_printf(text, "%s;", cell->verdict.reason->name);
    else
        g_string_append_printf(text, "%.10g/%g;", cell->value, cell->counted);
    return TRUE;
}

static void test_replay(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(4, TRUE);
    add(history, 10 * MS, 20 * MS, 1234567.891, 0.25);
    add(history, 30 * MS, 40 * MS, 1, 1);
    add(history, 30 * MS, 40 * MS, 7, 1);
    add(history, 40 * MS, 50 * MS, NAN, 1);
    g_autoptr(GString) text = g_string_new("");
    g_assert_true(pmon_history_foreach(history, 0, G_MAXINT64, describe, text));
    g_assert_cmpstr(
        text->str, ==,
        "10-20@20 2469135.782/0.25;20-30@30 not-watched;30-40@40 2/1;40-50@50 not-watched;");
    gint64 row;
    g_assert_false(pmon_history_row_at(history, 9 * MS, &row));
    g_assert_true(pmon_history_row_at(history, 50 * MS, &row));
    g_assert_cmpint(row, ==, 3);
}

static void test_any_period_equals_a_plain_sum(void)
{
    enum { ROWS = 9000, CLEARED = 777 };
    g_autoptr(PmonHistory) history = pmon_history_new(4, FALSE);
    g_autofree double *values = g_new0(double, ROWS);
    for (int i = 0; i < ROWS; i++) {
        if (i == CLEARED)
            pmon_history_clear_column(history, 1);
        values[i] = g_test_rand_int_range(0, 9) ? g_test_rand_double_range(-1, 9) : NAN;
        add(history, i * MS, (i + 1) * MS, values[i], 1);
    }
    for (int round = 0; round < 600; round++) {
        int column = round % 2, from = g_test_rand_int_range(0, ROWS);
        int end = g_test_rand_int_range(from, ROWS) + 1;
        double min = NAN, max = NAN, sum = 0;
        guint rows = 0;
        for (int i = column ? MAX(from, CLEARED) : from; i < end; i++) {
            double value = values[i] * (column + 1);
            min = fmin(min, value);
            max = fmax(max, value);
            sum += isnan(value) ? 0 : value;
            rows += !isnan(value);
        }
        PmonStats stats = pmon_history_stats(history, column, from * MS, end * MS);
        g_assert_cmpuint(stats.rows, ==, rows);
        if (!rows)
            continue;
        g_assert_cmpfloat(stats.min, ==, min);
        g_assert_cmpfloat(stats.max, ==, max);
        g_assert_cmpfloat_with_epsilon(stats.mean, sum / rows, 1e-9);
    }
}

static void test_bounded(void)
{
    gsize before = mallinfo2().uordblks;
    g_autoptr(PmonHistory) history = pmon_history_new(4, TRUE);
    gint64 rows = PMON_HISTORY_ROWS * 3 / 2;
    for (gint64 i = 0; i < rows; i++)
        add(history, i * MS, (i + 1) * MS, i, 0.5);
    gsize used = mallinfo2().uordblks - before;
    g_test_message("%zu bytes", used);
    g_assert_cmpuint(used, <, 32000000);
    gint64 first = pmon_history_first_ns(history) / MS;
    g_assert_cmpint(rows - first, >=, PMON_HISTORY_ROWS);
    g_assert_cmpint(rows - first, <, PMON_HISTORY_ROWS + 1000);
    PmonStats stats = pmon_history_stats(history, 0, 0, G_MAXINT64);
    g_assert_cmpfloat(stats.min, ==, first);
    g_assert_cmpfloat_with_epsilon(stats.mean, (first + rows - 1) / 2.0, 1e-6);
    if (!used)
        g_test_skip(
            "The rows are right, but a sanitizer's allocator hides how much memory they take.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/history/weights", test_weights);
    g_test_add_func("/history/replay", test_replay);
    g_test_add_func("/history/any-period", test_any_period_equals_a_plain_sum);
    g_test_add_func("/history/bounded", test_bounded);
    return g_test_run();
}
