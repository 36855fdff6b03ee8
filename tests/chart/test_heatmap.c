#include "chart/heatmap.h"
#include "pixels.h"

static const PmonColumn column = {.axis = PMON_AXIS_SHARE};
static const PmonStyle light, dark = {.dark = TRUE};

static void add(PmonHeatmap *heatmap, gint64 index, guint n_rows, const PmonCell *cells)
{
    PmonFrame frame = {index * 100 * MS, (index + 1) * 100 * MS, 0, n_rows, 1, cells};
    pmon_heatmap_append(heatmap, &frame);
}

static GBytes *draw(PmonHeatmap *heatmap, gint64 span_ms, const PmonStyle *style)
{
    PmonView view = {pmon_heatmap_last_ns(heatmap), span_ms * MS, TRUE};
    pmon_heatmap_update(heatmap, &view, 70, 90, 1, style);
    return copy_pixels(pmon_heatmap_surface(heatmap));
}

static void test_absent_is_not_zero(void)
{
    g_autoptr(PmonHeatmap) heatmap = pmon_heatmap_new(3, &column);
    add(heatmap, 0, 3, (PmonCell[]){{0}, {NAN}, {100}});
    g_bytes_unref(draw(heatmap, 100, &light));
    cairo_surface_t *surface = pmon_heatmap_surface(heatmap);
    g_assert_cmphex(pixel_at(surface, 30, 15), ==, 0xff440154);
    g_assert_cmphex(pixel_at(surface, 30, 45) >> 24, <, 0x80);
    g_assert_cmphex(pixel_at(surface, 30, 75), ==, 0xfffde725);
    g_assert_cmpint(pmon_heatmap_row_at(heatmap, 59.9, 90), ==, 1);
    g_assert_cmpint(pmon_heatmap_row_at(heatmap, 60, 90), ==, 2);
    g_assert_cmpfloat(pmon_heatmap_value(heatmap, 2, 100 * MS), ==, 100);
    g_assert_true(isnan(pmon_heatmap_value(heatmap, 1, 50 * MS)));
}

static void test_one_busy_core_among_many(void)
{
    for (int busy = 0; busy < 320; busy += 29) {
        g_autoptr(PmonHeatmap) heatmap = pmon_heatmap_new(320, &column);
        PmonCell cells[320] = {0};
        cells[busy].value = 100;
        add(heatmap, 0, 320, cells);
        g_bytes_unref(draw(heatmap, 100, &light));
        g_assert_cmphex(pixel_at(pmon_heatmap_surface(heatmap), 9, busy * 90 / 320), ==,
                        0xfffde725);
    }
}

static void test_scrolling_equals_redraw(void)
{
    g_autoptr(PmonHeatmap) heatmap = pmon_heatmap_new(5, &column);
    for (int i = 0; i < PMON_HEATMAP_FRAMES + 2000; i++) {
        PmonCell cells[5];
        for (int row = 0; row < 5; row++)
            cells[row].value = g_test_rand_bit() ? g_test_rand_double_range(0, 100) : NAN;
        if (i % 50 < 45)
            add(heatmap, i, 5, cells);
        gint64 span_ms = i < 300 ? 3000 : 1000000;
        if (i >= 300 && i % 200)
            continue;
        g_autoptr(GBytes) scrolled = draw(heatmap, span_ms, &light);
        g_bytes_unref(draw(heatmap, span_ms, &dark));
        g_autoptr(GBytes) redrawn = draw(heatmap, span_ms, &light);
        g_assert_true(g_bytes_equal(scrolled, redrawn));
    }
    g_assert_cmpint(pmon_heatmap_first_ns(heatmap), >, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/heatmap/absent", test_absent_is_not_zero);
    g_test_add_func("/heatmap/one-busy-core", test_one_busy_core_among_many);
    g_test_add_func("/heatmap/scrolling-equals-redraw", test_scrolling_equals_redraw);
    return g_test_run();
}
