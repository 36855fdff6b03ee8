#include <glib/gstdio.h>

#include "chart/flame_export.h"
#include "chart/flame_paint.h"
#include "chart/flame_words.h"
#include "font_leaks.h"
#include "pixels.h"

#define WIDTH 1000

static const PmonFlameArea area = {
    .width = WIDTH, .height = 100, .row_height = 20, .text_size = 12};

static PmonSampleBatch *new_batch(void)
{
    PmonSampleBatch *batch = pmon_sample_batch_new();
    batch->sampling =
        (PmonSampling){.started_ns = 1, .by_cpu_time = TRUE, .stacks = PMON_STACKS_UNWOUND};
    PmonSampledSpan span = {.from_ns = 1, .to_ns = 1000 * MS, .by_cpu_time = TRUE};
    g_array_append_val(batch->spans, span);
    pmon_sample_batch_define_thread(
        batch, (PmonSampledThread){
                   .id = 1, .run = 1, .pid = 9, .tid = 9, .program = "app", .name = "app"});
    return batch;
}

/* @stack is functions from the root, as "main write@libc.so.6". A first "?" makes it a cut one. */
static void add(PmonSampleBatch *batch, const char *stack, guint count)
{
    PmonSample sample = {.time_ns = MS,
                         .thread = 1,
                         .weight = count * MS,
                         .count = count,
                         .by_cpu_time = TRUE,
                         .stack_end = *stack == '?' ? PMON_CUT_TOO_DEEP : PMON_STACK_WHOLE};
    g_auto(GStrv) frames = g_strsplit(stack + (*stack == '?'), " ", -1);
    for (char **frame = frames; *frame; frame++) {
        g_auto(GStrv) parts = g_strsplit(*frame, "@", 2);
        if (sample.location)
            sample.callers =
                pmon_sample_batch_define_call(batch, (PmonCall){sample.callers, sample.location});
        sample.location = batch->locations->len + 1;
        pmon_sample_batch_define_location(
            batch, (PmonLocation){.id = sample.location,
                                  .function = parts[0],
                                  .module = parts[1] ? parts[1] : "app.bin",
                                  .lines = &(PmonSourceLine){.file = "/src/app.c", .number = 7},
                                  .n_lines = 1});
    }
    pmon_sample_batch_add(batch, &sample);
}

/* Takes @batch. */
static void show(PmonFlame *flame, PmonSampleBatch *batch)
{
    g_autoptr(PmonSamples) samples = pmon_samples_new();
    pmon_samples_add(samples, batch);
    pmon_sample_batch_unref(batch);
    g_autoptr(PmonRanking) ranking =
        pmon_samples_query(samples, &(PmonSampleQuery){.to_ns = PMON_SAMPLES_END});
    pmon_flame_set_ranking(flame, ranking);
    pmon_flame_lay_out(flame, WIDTH);
}

static PmonFlame *usual_flame(void)
{
    PmonSampleBatch *batch = new_batch();
    add(batch, "main parse parse copy@libc.so.6", 20);
    add(batch, "main parse", 10);
    add(batch, "main work copy@libc.so.6", 60);
    add(batch, "?work", 10);
    PmonFlame *flame = pmon_flame_new();
    show(flame, batch);
    return flame;
}

static void assert_row(PmonFlame *flame, guint number, const char *expected)
{
    pmon_flame_lay_out(flame, WIDTH);
    PmonFlameRow row = pmon_flame_row(flame, number);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const PmonFlameBox *box = row.boxes; box < row.boxes + row.n_boxes; box++)
        g_string_append_printf(text, "%s%s %.0f+%.0f", text->len ? ", " : "",
                               box->is_crowd ? "…" : pmon_frame_name(box->node), box->x,
                               box->width);
    g_assert_cmpstr(text->str, ==, expected);
}

static const PmonCallNode *node_at(PmonFlame *flame, guint row, double x)
{
    pmon_flame_lay_out(flame, WIDTH);
    return pmon_flame_box_at(flame, row, x)->node;
}

static void test_layout(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    g_assert_cmpuint(pmon_flame_lay_out(flame, WIDTH), ==, 6);
    assert_row(flame, 0, "all 0+1000");
    assert_row(flame, 2, "[cut] 0+100, main 100+900");
    assert_row(flame, 3, "work 0+100, parse 100+300, work 400+600");
    assert_row(flame, 4, "parse 100+200, copy 400+600");
    g_autofree char *said =
        pmon_frame_describe(pmon_flame_ranking(flame), node_at(flame, 4, 500), "|");
    g_assert_cmpstr(said, ==, "60.0 % · 60 samples · 60.0 ms|app.c:7|libc.so.6");

    pmon_flame_set_inverted(flame, TRUE);
    assert_row(flame, 1, "copy 0+800, parse 800+100, work 900+100");
    assert_row(flame, 2, "parse 0+200, work 200+600, main 800+100, [cut] 900+100");
}

static void test_hits(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    PmonFlameArea scrolled = area;
    scrolled.scroll = 20;
    g_assert_true(pmon_flame_hit(flame, &area, 0, 99.5)->node == node_at(flame, 0, 0));
    g_assert_true(pmon_flame_hit(flame, &area, 400, 20)->node == node_at(flame, 3, 500));
    g_assert_true(pmon_flame_hit(flame, &area, 399, 39)->node == node_at(flame, 3, 200));
    g_assert_true(pmon_flame_hit(flame, &scrolled, 150, 0)->node == node_at(flame, 5, 150));
    g_assert_null(pmon_flame_hit(flame, &area, 350, 10));
    g_assert_null(pmon_flame_hit(flame, &area, WIDTH, 90));
    g_assert_null(pmon_flame_hit(flame, &scrolled, 150, 100));
    pmon_flame_set_inverted(flame, TRUE);
    const PmonCallNode *innermost = node_at(flame, 1, 0);
    g_assert_true(pmon_flame_hit(flame, &area, 10, 20)->node == innermost);
}

static void test_zoom_outlasts_the_ranking(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    pmon_flame_zoom(flame, node_at(flame, 3, 200));
    assert_row(flame, 2, "main 0+1000");
    assert_row(flame, 4, "parse 0+667");

    PmonSampleBatch *batch = new_batch();
    add(batch, "main work", 5);
    show(flame, batch);
    g_assert_cmpstr(pmon_frame_name(pmon_flame_zoomed(flame)), ==, "main");
    batch = new_batch();
    add(batch, "main a", 90);
    add(batch, "main parse read", 5);
    show(flame, batch);
    assert_row(flame, 4, "read 0+1000");
    show(flame, new_batch());
    g_assert_null(pmon_flame_zoomed(flame));
    g_assert_null(pmon_flame_hit(flame, &area, 10, 90));
}

static void test_search(void)
{
    static const struct {
        const char *text;
        double share;
    } searches[] = {{"parse", 30},     {" PARSE ", 30}, {"p", 100},    {"c*y", 80},
                    {"libc.so.6", 80}, {"libc", 0},     {"[cut]", 10}, {"all", 0}};
    g_autoptr(PmonFlame) flame = usual_flame();
    for (guint i = 0; i < G_N_ELEMENTS(searches); i++) {
        pmon_flame_search(flame, searches[i].text);
        g_assert_cmpfloat_with_epsilon(pmon_flame_matched_share(flame), searches[i].share, 1e-9);
    }
    pmon_flame_search(flame, " ");
    g_assert_null(pmon_flame_searched(flame));
}

static void test_steps(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    const PmonCallNode *outer = node_at(flame, 2, 500), *work = node_at(flame, 3, 500),
                       *parse = node_at(flame, 3, 200), *cut_work = node_at(flame, 3, 0);
    g_assert_true(pmon_flame_step(flame, outer, PMON_FLAME_TO_CHILD) == work);
    g_assert_true(pmon_flame_step(flame, work, PMON_FLAME_TO_PARENT) == outer);
    g_assert_true(pmon_flame_step(flame, work, PMON_FLAME_LEFT) == parse);
    g_assert_true(pmon_flame_step(flame, work, PMON_FLAME_RIGHT) == work);
    pmon_flame_search(flame, "work");
    g_assert_true(pmon_flame_step(flame, parse, PMON_FLAME_NEXT_MATCH) == work);
    g_assert_true(pmon_flame_step(flame, work, PMON_FLAME_BEST_MATCH) == work);
    g_assert_true(pmon_flame_step(flame, work, PMON_FLAME_NEXT_MATCH) == cut_work);
    g_assert_true(pmon_flame_step(flame, cut_work, PMON_FLAME_NEXT_MATCH) == work);
}

static void test_narrow_frames_are_one_box(void)
{
    PmonSampleBatch *batch = new_batch();
    for (guint i = 0; i < 20000; i++) {
        g_autofree char *stack = g_strdup_printf("main %c%u inner", i % 2 ? 'a' : 'z', i);
        add(batch, stack, 1);
    }
    add(batch, "main middle", 30000);
    g_autoptr(PmonFlame) flame = pmon_flame_new();
    show(flame, batch);
    g_assert_cmpuint(pmon_flame_lay_out(flame, WIDTH), ==, 4);
    assert_row(flame, 3, "… 0+200, middle 200+600, … 800+200");
}

static PmonFlame *deep_flame(void)
{
    g_autoptr(GString) stack = g_string_new("main");
    for (guint i = 2; i < PMON_MAX_STACK_DEPTH; i++)
        g_string_append(stack, " again");
    PmonSampleBatch *batch = new_batch();
    add(batch, stack->str, 1);
    add(batch, g_string_append(stack, " end")->str, 1);
    PmonFlame *flame = pmon_flame_new();
    show(flame, batch);
    return flame;
}

static void test_deep_stacks_open_at_their_ends(void)
{
    g_autoptr(PmonFlame) flame = deep_flame();
    guint n_rows = pmon_flame_lay_out(flame, WIDTH);
    g_assert_cmpuint(n_rows, ==, PMON_MAX_STACK_DEPTH + 2);
    g_assert_cmpuint(pmon_flame_first_row(flame, 10), ==, n_rows - 10);
    g_assert_cmpuint(pmon_flame_first_row(flame, n_rows), ==, 0);
    pmon_flame_zoom(flame, node_at(flame, 50, 0));
    pmon_flame_lay_out(flame, WIDTH);
    g_assert_cmpuint(pmon_flame_first_row(flame, 10), ==, 49);
}

static void test_the_kernel_does_not_push_its_caller_away(void)
{
    g_autoptr(GString) stack = g_string_new("a b c d e f g h main cause");
    for (guint i = 0; i < 20; i++)
        g_string_append(stack, " fault@[kernel]");
    PmonSampleBatch *batch = new_batch();
    add(batch, stack->str, 1);
    g_autoptr(PmonFlame) flame = pmon_flame_new();
    show(flame, batch);
    g_assert_cmpstr(node_at(flame, pmon_flame_first_row(flame, 10) + 5, 0)->function->name, ==,
                    "cause");
    g_assert_cmpuint(pmon_flame_first_row(flame, 24), ==, 0);
}

static void test_a_failed_export_names_its_file(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_false(pmon_export_write("/dev/null/a.folded", "x", 1, &error));
    g_assert_cmpstr(error->message, ==, "Cannot write to /dev/null/a.folded: Not a directory.");
}

static double luminance(PmonColour colour)
{
    return 0.2126 * pow(colour.red, 2.2) + 0.7152 * pow(colour.green, 2.2) +
           0.0722 * pow(colour.blue, 2.2);
}

static PmonFrameLook look_of(const char *module, gboolean dark, const char *search)
{
    PmonSampleBatch *batch = new_batch();
    g_autofree char *stack = g_strconcat("f@", module, NULL);
    add(batch, stack, 1);
    g_autoptr(PmonFlame) flame = pmon_flame_new();
    show(flame, batch);
    pmon_flame_search(flame, search);
    return pmon_flame_look(flame, pmon_flame_box_at(flame, 2, 0), dark);
}

static double distance(PmonColour a, PmonColour b)
{
    return fabs(a.red - b.red) + fabs(a.green - b.green) + fabs(a.blue - b.blue);
}

static void assert_legible(PmonFrameLook look)
{
    double text = luminance(look.text) + 0.05, fill = luminance(look.fill) + 0.05;
    g_assert_cmpfloat(MAX(text / fill, fill / text), >=, 4.5);
}

static void test_colours(void)
{
    static const char *const reserved[] = {"[kernel]", "[jit]", "libc.so.6"};
    for (int dark = 0; dark < 2; dark++) {
        assert_legible(look_of("any", dark, "f"));
        for (guint i = 0; i < 60; i++) {
            g_autofree char *module = g_strdup_printf("lib%u.so", i);
            PmonFrameLook look = look_of(module, dark, "");
            PmonFrameLook other = look_of(reserved[i % G_N_ELEMENTS(reserved)], dark, "");
            assert_legible(look);
            assert_legible(other);
            g_assert_cmpfloat(distance(look.fill, other.fill), >, 0.1);
        }
    }
}

static void test_drawing(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, area.height);
    cairo_t *cr = cairo_create(surface);
    pmon_flame_draw(flame, cr, &area, &(PmonStyle){0});
    cairo_destroy(cr);
    g_assert_cmphex(pixel_at(surface, 900, 10), ==, 0xffc3d0de);
    g_assert_cmphex(pixel_at(surface, 350, 10), ==, 0);
    g_assert_cmphex(pixel_at(surface, 900, 30), ==, pixel_at(surface, 350, 30));
    g_assert_cmphex(pixel_at(surface, 900, 30), !=, pixel_at(surface, 900, 10));
    cairo_surface_destroy(surface);
}

static char *scratch;

static char *export(PmonFlame *flame, const char *name)
{
    char *path = g_build_filename(scratch, name, NULL);
    PmonFlamePicture picture = {.flame = flame, .heading = "<a & b>", .notes = "Notes", .scale = 2};
    g_autofree char *nowhere = g_build_filename(path, name, NULL);
    g_assert_false(pmon_flame_export(&picture, pmon_picture_format_of(name), nowhere, NULL));
    g_assert_true(pmon_flame_export(&picture, pmon_picture_format_of(name), path, NULL));
    return path;
}

static void keep_text(GMarkupParseContext *context, const char *text, gsize length, gpointer all,
                      GError **error)
{
    g_string_append_c(g_string_append_len(all, text, length), '|');
}

static void test_svg_keeps_text_as_text(void)
{
    PmonSampleBatch *batch = new_batch();
    add(batch, "main <script>&'\"\xef\xbf\xbf", 3);
    g_autoptr(PmonFlame) flame = pmon_flame_new();
    show(flame, batch);
    g_autofree char *path = export(flame, "flame.SVG"), *svg = NULL;
    g_assert_true(g_file_get_contents(path, &svg, NULL, NULL));
    g_unlink(path);
    g_autoptr(GString) text = g_string_new(NULL);
    static const GMarkupParser parser = {.text = keep_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    g_assert_true(g_markup_parse_context_parse(context, svg, -1, NULL));
    g_assert_true(g_markup_parse_context_end_parse(context, NULL));
    g_assert_nonnull(strstr(text->str, "|<a & b>|"));
    g_assert_nonnull(strstr(text->str, "|<script>&'\"\ufffd\n100.0 % · 3 samples"));
}

static void test_png_has_every_row(void)
{
    g_autoptr(PmonFlame) flame = usual_flame();
    g_autofree char *path = export(flame, "flame.png");
    cairo_surface_t *surface = cairo_image_surface_create_from_png(path);
    g_unlink(path);
    guint n_rows = 0;
    int x = cairo_image_surface_get_width(surface) / 4;
    for (int y = 1; y < cairo_image_surface_get_height(surface); y++)
        n_rows += (pixel_at(surface, x, y - 1) & 0xffffff) == 0xffffff &&
                  (pixel_at(surface, x, y) & 0xffffff) != 0xffffff;
    g_assert_cmpuint(n_rows, ==, pmon_flame_lay_out(flame, WIDTH));
    cairo_surface_destroy(surface);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    scratch = g_dir_make_tmp("pmon-flame-XXXXXX", NULL);
    g_test_add_func("/flame/layout", test_layout);
    g_test_add_func("/flame/hits", test_hits);
    g_test_add_func("/flame/zoom-outlasts-the-ranking", test_zoom_outlasts_the_ranking);
    g_test_add_func("/flame/search", test_search);
    g_test_add_func("/flame/steps", test_steps);
    g_test_add_func("/flame/narrow-frames-are-one-box", test_narrow_frames_are_one_box);
    g_test_add_func("/flame/deep-stacks-open-at-their-ends", test_deep_stacks_open_at_their_ends);
    g_test_add_func("/flame/kernel-rows", test_the_kernel_does_not_push_its_caller_away);
    g_test_add_func("/flame/failed-export", test_a_failed_export_names_its_file);
    g_test_add_func("/flame/colours", test_colours);
    g_test_add_func("/flame/drawing", test_drawing);
    g_test_add_func("/flame/svg-keeps-text-as-text", test_svg_keeps_text_as_text);
    g_test_add_func("/flame/png-has-every-row", test_png_has_every_row);
    int status = g_test_run();
    g_rmdir(scratch);
    return status;
}
