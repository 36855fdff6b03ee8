#include "dataset/peaks.h"
#include "support/datasets.h"

/* The rows of each peak, in the order in which they are found. Interned. */
static const char *list_peaks(const double *values, guint count, PmonPeakSearch search)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    describe(dataset, NULL, "x");
    for (guint i = 0; i < count; i++)
        add_cells(dataset, MS, &values[i], 1);
    g_autoptr(GString) text = g_string_new(NULL);
    gint64 from_ns, to_ns;
    while (pmon_dataset_find_peak(dataset, &search, &from_ns, &to_ns)) {
        g_string_append_printf(text, "%d-%d ", (int)(from_ns / MS), (int)(to_ns / MS));
        search.time_ns = search.backwards ? from_ns : to_ns;
    }
    return g_intern_string(text->str);
}

static void test_peaks(void)
{
    double values[3000];
    for (guint i = 0; i < G_N_ELEMENTS(values); i++)
        values[i] = i % 97 == 5 ? NAN : 100 + i * 7 % 10;
    values[0] = values[256] = values[257] = values[2999] = 400;
    values[1023] = 1000;
    values[2000] = 0;
    g_assert_cmpstr(list_peaks(values, 3000, (PmonPeakSearch){0}), ==,
                    "0-1 256-258 1023-1024 2999-3000 ");
    g_assert_cmpstr(
        list_peaks(values, 3000, (PmonPeakSearch){.backwards = TRUE, .time_ns = 3000 * MS}), ==,
        "2999-3000 1023-1024 256-258 0-1 ");
    g_assert_cmpstr(list_peaks(values, 3000, (PmonPeakSearch){.time_ns = 257 * MS}), ==,
                    "1023-1024 2999-3000 ");
    g_assert_cmpstr(list_peaks(values, 3000, (PmonPeakSearch){.downwards = TRUE}), ==,
                    "2000-2001 ");
    g_assert_cmpstr(list_peaks((double[]){5, 5, NAN, 5}, 4, (PmonPeakSearch){0}), ==, "");
    g_assert_cmpstr(list_peaks(values, 0, (PmonPeakSearch){0}), ==, "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/peaks/among-noise", test_peaks);
    return g_test_run();
}
