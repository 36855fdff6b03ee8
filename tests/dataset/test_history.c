#include <malloc.h>

#include "dataset/history.h"
#include "model/request.h"

#define MS PMON_NS_PER_MS

/* A sanitizer has its own allocator, of which mallinfo2() knows nothing. */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

static gsize allocated_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                   : mallinfo2().uordblks + mallinfo2().hblkhd;
}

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

static void clear_second_series(PmonHistory *history)
{
    pmon_history_arrange(history, (guint[]){0, PMON_NO_SERIES, 2, 3}, 4);
}

static void test_any_period_equals_a_plain_sum(void)
{
    enum { ROWS = 9000, CLEARED = 777 };
    g_autoptr(PmonHistory) history = pmon_history_new(4, FALSE);
    g_autofree double *values = g_new0(double, ROWS);
    for (int i = 0; i < ROWS; i++) {
        if (i == CLEARED)
            clear_second_series(history);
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
    gsize before = allocated_bytes();
    g_autoptr(PmonHistory) history = pmon_history_new(4, TRUE);
    gint64 rows = PMON_HISTORY_ROWS * 3 / 2;
    for (gint64 i = 0; i < rows; i++)
        add(history, i * MS, (i + 1) * MS, i, 0.5);
    gsize used = allocated_bytes() - before;
    g_assert_cmpuint(used, >, PMON_HISTORY_ROWS * 4 * sizeof(double));
    g_test_message("%zu bytes", used);
    g_assert_cmpuint(used, <, 32000000);
    gint64 first = pmon_history_first_ns(history) / MS;
    g_assert_cmpint(rows - first, >=, PMON_HISTORY_ROWS);
    g_assert_cmpint(rows - first, <, PMON_HISTORY_ROWS + 1000);
    PmonStats stats = pmon_history_stats(history, 0, 0, G_MAXINT64);
    g_assert_cmpfloat(stats.min, ==, first);
    g_assert_cmpfloat_with_epsilon(stats.mean, (first + rows - 1) / 2.0, 1e-6);
    g_assert_cmpuint(pmon_history_block_rows(history, pmon_history_first_row(history)), ==, 1);
}

static void test_a_period_snaps_to_its_rows(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(4, TRUE);
    for (int i = 1; i < 5; i++)
        add(history, i * 100 * MS, (i + 1) * 100 * MS, 1, 1);
    static const int cases[][4] = {{253, 347, 200, 400},
                                   {200, 300, 200, 300},
                                   {0, 101, 100, 200},
                                   {499, 900, 400, 500},
                                   {0, 100},
                                   {500, 600},
                                   {250, 250}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        gint64 from_ns = cases[i][0] * MS, to_ns = cases[i][1] * MS;
        g_assert_cmpint(pmon_history_snap(history, &from_ns, &to_ns), ==, cases[i][3] != 0);
        if (!cases[i][3])
            continue;
        g_assert_cmpint(from_ns, ==, cases[i][2] * MS);
        g_assert_cmpint(to_ns, ==, cases[i][3] * MS);
        g_assert_cmpfloat(pmon_history_stats(history, 0, from_ns, to_ns).seconds, ==,
                          (to_ns - from_ns) / 1e9);
    }
}

/* Success in per cent, from hits and accesses a second. */
static void add_success(PmonHistory *history, double hits, double accesses)
{
    PmonCell cell = accesses ? (PmonCell){.value = MIN(100 * hits / accesses, 100), .counted = 1}
                             : pmon_cell_gap(PMON_REASON_ZERO_DIVISOR);
    cell.weight = accesses;
    cell.excess = 100 * hits - (accesses ? cell.value * accesses : 0);
    gint64 start_ns = pmon_history_last_ns(history);
    pmon_history_append(history, &(PmonFrame){start_ns, start_ns + MS, 0, 1, 1, &cell});
}

static gboolean copy_row(const PmonFrame *frame, gpointer history)
{
    pmon_history_append(history, frame);
    return TRUE;
}

static void test_a_ratio_is_of_the_totals(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(1, FALSE), copy = pmon_history_new(1, FALSE);
    pmon_history_weigh(history, 0, TRUE);
    pmon_history_weigh(copy, 0, TRUE);
    pmon_history_set_budget(history, 400000);
    for (int i = 0; i < 3000; i++) {
        add_success(history, 100, 1000);
        add_success(history, 9, 10);
        add_success(history, 30, 10);
        add_success(history, 14, 0);
    }
    g_assert_cmpuint(pmon_history_block_rows(history, 0), >, 1);
    g_assert_cmpfloat_with_epsilon(pmon_history_stats(history, 0, 0, G_MAXINT64).mean, 15, 1e-5);
    PmonStats last = pmon_history_row_stats(history, 0, 11997, 12000);
    g_assert_true(last.min == 90 && last.mean == 100 && last.rows == 2);
    pmon_history_foreach(history, 0, G_MAXINT64, copy_row, copy);
    g_assert_cmpfloat_with_epsilon(pmon_history_stats(copy, 0, 0, G_MAXINT64).mean, 15, 1e-5);
}

/* A block's value is for the share of its time that is counted. */
static gboolean add_up(const PmonFrame *frame, gpointer total)
{
    const PmonCell *cell = &frame->cells[1];
    if (!isnan(cell->value))
        *(double *)total += cell->value * cell->counted * (frame->end_ns - frame->start_ns) / 1e9;
    return TRUE;
}

static void test_merged_rows_keep_their_figures(void)
{
    enum { ROWS = 60000, BUDGET = 1000000 };
    g_autoptr(PmonHistory) merged = pmon_history_new(4, FALSE), whole = pmon_history_new(4, FALSE);
    pmon_history_set_budget(merged, BUDGET);
    for (int i = 0; i < ROWS; i++) {
        double value = g_test_rand_int_range(0, 9) ? g_test_rand_double_range(-1, 9) : NAN;
        for (int twice = 0; twice < 2; twice++) {
            if (i == ROWS - 9999)
                clear_second_series(twice ? whole : merged);
            add(twice ? whole : merged, i * MS, (i + 1) * MS, value, 1);
        }
        g_assert_cmpuint(pmon_history_bytes(merged), <=, BUDGET);
    }
    g_assert_cmpint(pmon_history_first_row(merged), >, 0);
    g_assert_cmpuint(pmon_history_block_rows(merged, ROWS - 9999), ==, 16);
    g_assert_cmpuint(pmon_history_block_rows(merged, ROWS - 1), ==, 1);
    for (int round = 0; round < 2000; round++) {
        gint64 from_ns = g_test_rand_int_range(pmon_history_first_row(merged), ROWS) * MS;
        gint64 to_ns = from_ns + (MS << g_test_rand_int_range(0, 16));
        PmonStats kept = pmon_history_stats(merged, round % 2, from_ns, to_ns);
        g_assert_true(pmon_history_snap(merged, &from_ns, &to_ns));
        PmonStats truth = pmon_history_stats(whole, round % 2, from_ns, to_ns);
        g_assert_cmpuint(kept.rows, ==, truth.rows);
        g_assert_true(!truth.rows || (kept.min == truth.min && kept.max == truth.max));
        g_assert_true(!truth.rows || fabs(kept.total - truth.total) < 1e-9);
    }
    double total = 0;
    pmon_history_foreach(merged, 0, G_MAXINT64, add_up, &total);
    g_assert_cmpfloat_with_epsilon(total, pmon_history_stats(whole, 1, 0, G_MAXINT64).total, 1e-6);
}

/* With shared counters, so that every cell has a note as well. */
static void test_an_hour_of_320_cpus(void)
{
    enum { CPUS = 320, ROWS = 36000, SPIKE = 5000 };
    gsize before = allocated_bytes();
    g_autoptr(PmonHistory) history = pmon_history_new(CPUS, TRUE);
    PmonCell cells[CPUS];
    gint64 rows = g_test_slow() ? 2 * ROWS : ROWS;
    for (gint64 i = 0; i < rows; i++) {
        for (int cpu = 0; cpu < CPUS; cpu++)
            cells[cpu] = (PmonCell){.value = i == SPIKE && cpu == 7 ? 100 : 1, .counted = 0.5};
        pmon_history_append(history,
                            &(PmonFrame){i * 100 * MS, (i + 1) * 100 * MS, 0, CPUS, 1, cells});
    }
    gsize used = allocated_bytes() - before;
    g_test_message("%zu bytes", used);
    g_assert_cmpuint(used, >, PMON_HISTORY_BYTES / 2);
    g_assert_cmpuint(used, <, PMON_HISTORY_BYTES);
    g_assert_cmpint(pmon_history_first_ns(history), ==, 0);
    g_assert_cmpuint(pmon_history_block_rows(history, SPIKE), ==, g_test_slow() ? 256 : 16);
    g_assert_cmpuint(pmon_history_block_rows(history, rows - 4000), ==, 1);
    PmonStats stats = pmon_history_stats(history, 7, 0, G_MAXINT64);
    g_assert_cmpfloat(stats.max, ==, 100);
    g_assert_cmpfloat_with_epsilon(stats.total, (rows + 99) / 10.0, 1e-6);
    g_assert_cmpfloat(pmon_history_cell(history, SPIKE, 8).counted, ==, 0.5);
}

/* Also where a frame gave none, and beyond the reasons that a history keeps. */
static void test_every_gap_has_a_true_reason(void)
{
    enum { ROWS = 1100 };
    g_autoptr(PmonHistory) history = pmon_history_new(2, TRUE);
    for (gint64 i = 0; i < ROWS; i++) {
        PmonCell cells[] = {
            pmon_cell_absent(pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(i))),
            {.value = INFINITY}};
        PmonFrame frame = {.start_ns = 2 * i * MS,
                           .end_ns = (2 * i + 1) * MS,
                           .n_entities = 1,
                           .n_columns = 2,
                           .cells = cells};
        pmon_history_append(history, &frame);
    }
    for (gint64 row = 0; row < 2 * ROWS - 1; row++) {
        for (guint series = 0; series < 2; series++) {
            const PmonReason *reason = pmon_history_cell(history, row, series).verdict.reason;
            g_assert_nonnull(reason);
            g_assert_cmpint(reason->code == PMON_REASON_NOT_WATCHED, ==, row % 2);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/history/weights", test_weights);
    g_test_add_func("/history/replay", test_replay);
    g_test_add_func("/history/any-period", test_any_period_equals_a_plain_sum);
    g_test_add_func("/history/snap", test_a_period_snaps_to_its_rows);
    g_test_add_func("/history/ratio", test_a_ratio_is_of_the_totals);
    g_test_add_func("/history/reasons", test_every_gap_has_a_true_reason);
    g_test_add_func("/history/bounded", test_bounded);
    g_test_add_func("/history/merged", test_merged_rows_keep_their_figures);
    g_test_add_func("/history/hour-of-320", test_an_hour_of_320_cpus);
    return g_test_run();
}
