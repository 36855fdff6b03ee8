#include "chart/strip.h"
#include "chart/trace.h"
#include "pixels.h"

enum { WIDTH = 150, HEIGHT = 50 };

static const PmonStyle light, dark = {.dark = TRUE};

static PmonChanges update(PmonStrip *strip, const PmonHistory *history, PmonView *view,
                          double scale, const PmonStyle *style)
{
    pmon_view_clamp(view, pmon_history_first_ns(history), pmon_history_last_ns(history));
    return pmon_strip_update(strip, history, 0, view, WIDTH, HEIGHT, scale, style);
}

static void assert_equals_redraw(PmonStrip *strip, const PmonHistory *history, PmonView *view,
                                 double scale)
{
    update(strip, history, view, scale, &light);
    g_autoptr(GBytes) scrolled = copy_pixels(pmon_strip_surface(strip));
    /* A change of style draws everything, on the same axis. */
    g_assert_true(update(strip, history, view, scale, &dark) & PMON_CHANGED_AXIS);
    update(strip, history, view, scale, &light);
    g_autoptr(GBytes) redrawn = copy_pixels(pmon_strip_surface(strip));
    g_assert_true(g_bytes_equal(scrolled, redrawn));
}

static void add_noise(PmonHistory *history, int count, gint64 interval_ns)
{
    for (int i = 0; i < count; i++) {
        int dice = g_test_rand_int_range(0, 40);
        gint64 length_ns = interval_ns * g_test_rand_double_range(0.7, 1.3);
        if (dice < 4)
            add_value(history, dice ? length_ns / 30 : length_ns * 4, NAN);
        add_value(history, length_ns, g_test_rand_double_range(0, 9));
    }
}

static void test_scrolling_equals_redraw(void)
{
    static const double scales[] = {1, 1.5, 2};
    static const int intervals_ms[] = {3, 100, 170, 2500};
    for (int round = 0; round < 12; round++) {
        g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
        g_autoptr(PmonStrip) strip = pmon_strip_new();
        PmonView view = PMON_VIEW_LIVE;
        int interval_ms = intervals_ms[round % 4];
        double scale = scales[round / 4];
        for (int step = 0; step < 120; step++) {
            add_noise(history, g_test_rand_int_range(1, 3 + 300 / interval_ms), interval_ms * MS);
            if (step > 90)
                pmon_view_pan(&view, g_test_rand_double_range(-0.2, 0.2), 0,
                              pmon_history_last_ns(history));
            if (step == 80)
                pmon_history_arrange(history, (guint[]){PMON_NO_SERIES}, 1);
            update(strip, history, &view, scale, &light);
            if (step % 10 == 0)
                assert_equals_redraw(strip, history, &view, scale);
        }
    }
}

static void test_dropped_rows_leave_the_image(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    g_autoptr(PmonStrip) strip = pmon_strip_new();
    PmonView view = {.span_ns = 600000 * MS, .live = TRUE};
    add_noise(history, PMON_HISTORY_ROWS, MS);
    for (int step = 0; step < 4; step++) {
        assert_equals_redraw(strip, history, &view, 1);
        add_noise(history, 9000, MS);
    }
}

static int top_of_line(PmonStrip *strip, int from, int end)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = from; x < end; x++)
            if (pixel_at(pmon_strip_surface(strip), x, y) >> 24 > 95)
                return y;
    return -1;
}

static void test_spike_stays_visible(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    g_autoptr(PmonStrip) strip = pmon_strip_new();
    for (int i = 0; i < 100000; i++)
        add_value(history, MS, i == 50123 ? 90 : 1);
    PmonView view = {.span_ns = 100000 * MS, .live = TRUE};
    update(strip, history, &view, 1, &light);
    double peak_y = pmon_value_axis_y(pmon_strip_axis(strip), 90, HEIGHT);
    g_assert_cmpfloat_with_epsilon(top_of_line(strip, 73, 78), peak_y, 1.5);
    g_assert_cmpint(top_of_line(strip, 0, 73), >, HEIGHT - 5);
    g_assert_cmpint(update(strip, history, &view, 1, &light), ==, 0);

    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    pmon_trace(history, 0, 1e9, 1, 0, 100, points);
    g_assert_cmpuint(points->len, <, 500);
}

static guint count_pieces(gint64 gap_ns, double pixel_ns)
{
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    for (int i = 0; i < 200; i++)
        add_value(history, i == 103 ? gap_ns : 100 * MS, i == 103 ? NAN : 1);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    pmon_trace(history, 0, pixel_ns, 1, 0, 30e9 / pixel_ns, points);
    guint pieces = 0;
    for (guint i = 0; i < points->len; i++)
        pieces += g_array_index(points, PmonPoint, i).starts;
    return pieces;
}

static void test_gaps(void)
{
    g_assert_cmpuint(count_pieces(3 * MS, 60e6), ==, 1);
    g_assert_cmpuint(count_pieces(3 * MS, 1e6), ==, 2);
    g_assert_cmpuint(count_pieces(300 * MS, 1e9), ==, 2);

    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    g_autoptr(PmonStrip) strip = pmon_strip_new();
    PmonView view = PMON_VIEW_LIVE;
    for (int i = 0; i < 3; i++)
        add_value(history, 10000 * MS, i == 1 ? NAN : 5);
    update(strip, history, &view, 1, &light);
    g_assert_cmpint(top_of_line(strip, 48, 49), >=, 0);
    g_assert_cmpint(top_of_line(strip, 52, 98), ==, -1);
}

static void test_no_overshoot(void)
{
    static const double values[] = {0, 0, 100, 100, 99, 0, 1, 100, 0};
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(values); i++)
        add_value(history, 100 * MS, values[i]);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    /* At so high a scale, the rows are too narrow for steps. */
    pmon_trace(history, 0, MS, 50, 0, 900, points);
    g_assert_cmpuint(points->len, >, 500);
    for (guint i = 0; i < points->len; i++) {
        PmonPoint point = g_array_index(points, PmonPoint, i);
        int before = CLAMP((int)((point.x - 50) / 100), 0, 7);
        g_assert_cmpfloat(point.value, >=, MIN(values[before], values[before + 1]));
        g_assert_cmpfloat(point.value, <=, MAX(values[before], values[before + 1]));
    }
}

static void test_wide_rows_are_steps(void)
{
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    for (int i = 0; i < 9; i++)
        add_value(history, 100 * MS, i == 4 ? 40 : 0);
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    pmon_trace(history, 0, 10 * MS, 2, 0, 90, points);
    double area = 0;
    for (guint i = 1; i < points->len; i++) {
        const PmonPoint *to = &g_array_index(points, PmonPoint, i), *from = to - 1;
        g_assert_true(from->x == to->x || from->value == to->value);
        g_assert_true(!to->value || (to->x >= 40 && to->x <= 50));
        area += (to->x - from->x) * to->value;
    }
    g_assert_cmpfloat(area, ==, 400);
}

static void test_extreme_values_and_sizes(void)
{
    static const double values[] = {1e-320, 1e-12, -1.7e308, 1.7e308, 0, INFINITY, 3};
    g_autoptr(PmonHistory) history = pmon_history_new(1, TRUE);
    g_autoptr(PmonStrip) strip = pmon_strip_new();
    PmonView view = PMON_VIEW_LIVE;
    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        assert_equals_redraw(strip, history, &view, 2);
        g_assert_true(pmon_strip_update(strip, history, 0, &view, i % 3, i % 2, 1, &light));
        add_value(history, 1000 * MS, values[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/strip/scrolling-equals-redraw", test_scrolling_equals_redraw);
    g_test_add_func("/strip/dropped-rows", test_dropped_rows_leave_the_image);
    g_test_add_func("/strip/spike", test_spike_stays_visible);
    g_test_add_func("/strip/gaps", test_gaps);
    g_test_add_func("/strip/no-overshoot", test_no_overshoot);
    g_test_add_func("/strip/steps", test_wide_rows_are_steps);
    g_test_add_func("/strip/extremes", test_extreme_values_and_sizes);
    return g_test_run();
}
