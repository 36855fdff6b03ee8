#include <glib/gstdio.h>

#include "chart/export.h"
#include "font_leaks.h"
#include "pixels.h"

static gboolean export(PmonPictureFormat format, const char *path, GError **error)
{
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(TRUE);
    describe(dataset, NULL, "a<b>&c absent");
    for (int i = 0; i < 300; i++)
        add_row(dataset, 100 * MS, (double[]){50, NAN});
    PmonPicture picture = {
        .heading = "CPU 0",
        .dataset = dataset,
        .plots = (PmonPicturePlot[]){{.column = 0}, {.column = 1}},
        .n_plots = 2,
        .timeline.view = {30000 * MS, 30000 * MS},
        .width = 520,
        .height = 400,
        .scale = 2,
    };
    return pmon_picture_export(&picture, format, path, error);
}

static char *scratch;

static char *scratch_file(const char *name)
{
    return g_build_filename(scratch, name, NULL);
}

static void test_png(void)
{
    g_autofree char *path = scratch_file("view.png");
    g_assert_true(export(PMON_PICTURE_PNG, path, NULL));
    cairo_surface_t *surface = cairo_image_surface_create_from_png(path);
    g_assert_cmpint(cairo_image_surface_get_width(surface), ==, 1040);
    g_assert_cmpint(cairo_image_surface_get_height(surface), ==, 800);
    int line_pixels = 0;
    for (int y = 0; y < 800; y++)
        line_pixels += (pixel_at(surface, 500, y) & 0xffffff) == 0x0072b2;
    g_assert_cmpint(line_pixels, >=, 2);
    g_assert_cmpint(line_pixels, <=, 3);
    cairo_surface_destroy(surface);
    g_unlink(path);
}

static void test_svg(void)
{
    g_autofree char *path = scratch_file("view.svg");
    g_autofree char *text = NULL;
    g_assert_true(export(PMON_PICTURE_SVG, path, NULL));
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_nonnull(strstr(text, "viewBox=\"0 0 520 400\""));
    g_assert_nonnull(strstr(text, "stroke-linejoin"));
    g_assert_null(strstr(text, "<image"));
    g_unlink(path);
}

static void test_error(void)
{
    g_autofree char *path = scratch_file("absent/view.png");
    g_autoptr(GError) error = NULL;
    g_assert_false(export(PMON_PICTURE_PNG, path, &error));
    g_assert_error(error, G_FILE_ERROR, G_FILE_ERROR_NOENT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("pmon-export-XXXXXX", NULL);
    g_test_add_func("/export/png", test_png);
    g_test_add_func("/export/svg", test_svg);
    g_test_add_func("/export/error", test_error);
    int status = g_test_run();
    g_rmdir(scratch);
    return status;
}
