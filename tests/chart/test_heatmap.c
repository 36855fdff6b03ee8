#include "chart/heatmap.h"
#include "pixels.h"

#define BRIGHTEST 0xfffde725
#define DARKEST 0xff440154

static const PmonStyle light, dark = {.dark = TRUE};

/* A percentage, of @cpus. With @n_cores, CPU i is of core i % @n_cores. */
static PmonHeatmap *make_map(PmonDataset *dataset, const char *cpus, int n_cores)
{
    g_autoptr(PmonSchema) schema = make_schema(cpus, "busy");
    schema->columns[0].axis = PMON_AXIS_SHARE;
    for (guint i = 0; n_cores && i < schema->n_entities; i++)
        schema->entities[i].core = i % n_cores;
    pmon_sink_schema(pmon_dataset_sink(dataset), schema);
    PmonHeatmap *heatmap = pmon_heatmap_new();
    pmon_heatmap_describe(heatmap, schema, 0);
    return heatmap;
}

static GBytes *draw(PmonHeatmap *heatmap, const PmonDataset *dataset, gint64 span_ms,
                    const PmonStyle *style)
{
    PmonView view = {pmon_history_last_ns(pmon_dataset_history(dataset)), span_ms * MS, TRUE};
    pmon_heatmap_update(heatmap, dataset, &view, 70, 90, 1, style);
    return copy_pixels(pmon_heatmap_surface(heatmap));
}

static void test_absent_is_not_zero(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    g_autoptr(PmonHeatmap) heatmap = make_map(dataset, "0-2", 0);
    add_row(dataset, 100 * MS, (double[]){0, NAN, 100});
    g_bytes_unref(draw(heatmap, dataset, 100, &light));
    cairo_surface_t *surface = pmon_heatmap_surface(heatmap);
    g_assert_cmphex(pixel_at(surface, 30, 15), ==, DARKEST);
    g_assert_cmphex(pixel_at(surface, 30, 45) >> 24, <, 0x80);
    g_assert_cmphex(pixel_at(surface, 30, 75), ==, BRIGHTEST);
    g_assert_cmpint(pmon_heatmap_band_at(heatmap, dataset, 0, 59.9, 90), ==, 1);
    g_assert_cmpint(pmon_heatmap_band_at(heatmap, dataset, 0, 60, 90), ==, 2);
}

static void test_a_cores_cpus_are_neighbours(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    g_autoptr(PmonHeatmap) heatmap = make_map(dataset, "0-5", 3);
    add_row(dataset, 100 * MS, (double[]){0, 0, 0, 100, 0, 0});
    g_bytes_unref(draw(heatmap, dataset, 100, &light));
    g_assert_cmpuint(pmon_heatmap_entity(heatmap, 1), ==, 3);
    g_assert_cmphex(pixel_at(pmon_heatmap_surface(heatmap), 30, 22), ==, BRIGHTEST);
}

static void test_one_busy_cpu_among_many(void)
{
    for (int busy = 0; busy < 512; busy += 29) {
        g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
        g_autoptr(PmonHeatmap) heatmap = make_map(dataset, "0-511", 0);
        double values[512] = {0};
        values[busy] = 100;
        add_row(dataset, 100 * MS, values);
        g_bytes_unref(draw(heatmap, dataset, 100, &light));
        int y = busy * 90 / 512;
        g_assert_cmphex(pixel_at(pmon_heatmap_surface(heatmap), 9, y), ==, BRIGHTEST);
        g_assert_cmpint(pmon_heatmap_band_at(heatmap, dataset, 50 * MS, y + 0.5, 90), ==, busy);
    }
}

/* With so little memory that rows are merged, and then dropped. */
static void test_scrolling_equals_redraw(void)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonHeatmap) heatmap = make_map(dataset, "0-4", 0);
    pmon_dataset_limit_growth(dataset, 250000);
    for (int i = 0; i < 10000; i++) {
        double values[5];
        for (int cpu = 0; cpu < 5; cpu++)
            values[cpu] = g_test_rand_bit() && i % 50 < 45 ? g_test_rand_double_range(0, 100) : NAN;
        add_row(dataset, 100 * MS, values);
        gint64 span_ms = i < 300 ? 3000 : 1000000;
        if (i >= 300 && i % 200)
            continue;
        g_autoptr(GBytes) scrolled = draw(heatmap, dataset, span_ms, &light);
        g_bytes_unref(draw(heatmap, dataset, span_ms, &dark));
        g_autoptr(GBytes) redrawn = draw(heatmap, dataset, span_ms, &light);
        g_assert_true(g_bytes_equal(scrolled, redrawn));
    }
    const PmonHistory *history = pmon_dataset_history(dataset);
    g_assert_cmpint(pmon_history_first_ns(history), >, 0);
    g_assert_cmpuint(pmon_history_block_rows(history, pmon_history_first_row(history)), >, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/heatmap/absent", test_absent_is_not_zero);
    g_test_add_func("/heatmap/cores", test_a_cores_cpus_are_neighbours);
    g_test_add_func("/heatmap/one-busy-cpu", test_one_busy_cpu_among_many);
    g_test_add_func("/heatmap/scrolling-equals-redraw", test_scrolling_equals_redraw);
    return g_test_run();
}
