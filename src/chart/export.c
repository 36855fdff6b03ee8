#include "chart/export.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>

#include "chart/raster.h"
#include "chart/trace.h"
#include "model/error.h"
#include "model/unit.h"

#define MARGIN 16
#define HEADING_HEIGHT 26
#define SUBHEADING_HEIGHT 18
#define TITLE_HEIGHT 32
#define MIN_PLOT_HEIGHT 48
#define MIN_WIDTH 360
#define PLOT_LEFT (PMON_VALUE_AXIS_WIDTH + 4)
#define SVG_DETAIL 2 /* points for each logical pixel, so that it bears enlarging */

typedef struct {
    const PmonPicture *picture;
    cairo_t *cr;
    double detail;
    int width, height, top;
    int plot_width, plot_height;
} Sheet;

/* One line of text on a baseline, cut short at @room. Returns its width. */
static int draw_text(cairo_t *cr, const PmonStyle *style, PmonInk ink, const char *text,
                     double size, double x, double baseline, double align, double room)
{
    g_autoptr(PangoLayout) layout = pmon_style_layout(style, cr, text, size, ink == PMON_INK_TEXT);
    pango_layout_set_single_paragraph_mode(layout, TRUE);
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_width(layout, MAX(room, 1) * PANGO_SCALE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    pmon_style_use(style, ink, cr);
    cairo_move_to(cr, x - align * width,
                  baseline - pango_units_to_double(pango_layout_get_baseline(layout)));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
    return width;
}

static char *describe_stats(PmonStats stats, const char *unit)
{
    g_autofree char *min = pmon_format_value(stats.min, unit);
    g_autofree char *mean = pmon_format_value(stats.mean, unit);
    g_autofree char *max = pmon_format_value(stats.max, unit);
    return g_strdup_printf(_("min %s   mean %s   max %s"), min, mean, max);
}

static void draw_title(const Sheet *sheet, const PmonColumn *column, PmonStats stats,
                       const PmonStyle *style)
{
    double baseline = -7, room = sheet->plot_width;
    if (stats.rows) {
        g_autofree char *text = describe_stats(stats, column->unit);
        room -= 12 + draw_text(sheet->cr, style, PMON_INK_LABEL, text, PMON_LABEL_SIZE,
                               sheet->plot_width, baseline, 1, room);
    }
    int used =
        8 + draw_text(sheet->cr, style, PMON_INK_TEXT, column->title, 13, 0, baseline, 0, room);
    const char *note = pmon_column_scope_note(column);
    if (note) {
        /* The note says whose numbers these are, so it must not be the part that is cut. */
        g_autoptr(PangoLayout) layout =
            pmon_style_layout(style, sheet->cr, note, PMON_LABEL_SIZE, FALSE);
        int width;
        pango_layout_get_pixel_size(layout, &width, NULL);
        gboolean beside = used + width <= room;
        draw_text(sheet->cr, style, PMON_INK_LABEL, note, PMON_LABEL_SIZE,
                  beside ? used : sheet->plot_width, beside ? baseline : baseline - 13, !beside,
                  sheet->plot_width);
    }
}

static void draw_reason(const Sheet *sheet, const char *reason, const PmonStyle *style)
{
    g_autoptr(PangoLayout) layout = pmon_style_layout(style, sheet->cr, reason, 12, FALSE);
    pango_layout_set_width(layout, (sheet->plot_width - 2 * MARGIN) * PANGO_SCALE);
    pango_layout_set_height(layout, sheet->plot_height * PANGO_SCALE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    int height;
    pango_layout_get_pixel_size(layout, NULL, &height);
    pmon_style_use(style, PMON_INK_LABEL, sheet->cr);
    cairo_move_to(sheet->cr, MARGIN, round((sheet->plot_height - height) / 2.0));
    pango_cairo_show_layout(sheet->cr, layout);
    cairo_new_path(sheet->cr);
}

typedef struct {
    const Sheet *sheet;
    const GArray *points;
    const PmonValueAxis *axis;
    double left; /* the x of a point at the plot's left edge */
} Path;

static void line_to(const Path *path, const PmonPoint *point, double value)
{
    const Sheet *sheet = path->sheet;
    /* cairo's coordinates are small, and the line is level or unseen that far out. */
    double x = (point->x - path->left) / sheet->detail;
    double y = pmon_value_axis_y(path->axis, value, sheet->plot_height);
    cairo_line_to(sheet->cr, CLAMP(x, -MARGIN, sheet->plot_width + MARGIN), CLAMP(y, -8000, 8000));
}

/* With @closed, each stretch between gaps starts and ends on the baseline. */
static void follow_line(const Path *path, gboolean closed)
{
    double base = CLAMP(0, path->axis->low, path->axis->high);
    for (guint i = 0; i < path->points->len; i++) {
        const PmonPoint *point = &g_array_index(path->points, PmonPoint, i);
        if (point->starts)
            cairo_new_sub_path(path->sheet->cr);
        if (closed && point->starts)
            line_to(path, point, base);
        line_to(path, point, point->value);
        if (closed && (i + 1 == path->points->len || point[1].starts))
            line_to(path, point, base);
    }
}

/* Each range is a bar; one stroke of them all covers no place twice. */
static void follow_ranges(const Path *path)
{
    for (guint i = 0; i < path->points->len; i++) {
        const PmonPoint *point = &g_array_index(path->points, PmonPoint, i);
        if (point->min == point->max)
            continue;
        cairo_new_sub_path(path->sheet->cr);
        line_to(path, point, point->min);
        line_to(path, point, point->max);
    }
}

static void draw_line(const Sheet *sheet, guint column, const PmonValueAxis *axis,
                      const PmonStyle *style)
{
    const PmonView *view = &sheet->picture->view;
    cairo_t *cr = sheet->cr;
    double pixel_ns = view->span_ns / (sheet->plot_width * sheet->detail);
    double left = (view->end_ns - view->span_ns) / pixel_ns;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    pmon_trace(sheet->picture->history, column, pixel_ns, floor(left) - 4,
               ceil(view->end_ns / pixel_ns) + 4, points);

    double height = sheet->plot_height, base_y = pmon_fill_base(axis, height);
    double stops[] = {0, base_y, height};
    PmonColour ink = pmon_style_colour(style, PMON_INK_LINE);
    cairo_pattern_t *fade = cairo_pattern_create_linear(0, 0, 0, height);
    for (guint i = 0; i < G_N_ELEMENTS(stops); i++)
        cairo_pattern_add_color_stop_rgba(fade, stops[i] / height, ink.red, ink.green, ink.blue,
                                          pmon_fill_opacity(stops[i], base_y, height));
    cairo_save(cr);
    cairo_rectangle(cr, 0, 0, sheet->plot_width, height);
    cairo_clip(cr);
    Path path = {sheet, points, axis, left};
    follow_line(&path, TRUE);
    cairo_set_source(cr, fade);
    cairo_fill(cr);
    cairo_pattern_destroy(fade);

    cairo_set_line_width(cr, PMON_LINE_WIDTH);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    follow_ranges(&path);
    cairo_set_source_rgba(cr, ink.red, ink.green, ink.blue, PMON_BAND_OPACITY);
    cairo_stroke(cr);
    follow_line(&path, FALSE);
    pmon_style_use(style, PMON_INK_LINE, cr);
    cairo_stroke(cr);
    cairo_restore(cr);
}

/* The origin is the plot's upper left corner. */
static void draw_graph(const Sheet *sheet, guint number)
{
    const PmonPicture *picture = sheet->picture;
    const PmonPictureGraph *graph = &picture->graphs[number];
    cairo_t *cr = sheet->cr;
    PmonStyle style = picture->style;
    style.colour = number;
    style.grey = graph->reason != NULL;
    PmonStats stats =
        pmon_history_stats(picture->history, graph->index,
                           picture->view.end_ns - picture->view.span_ns, picture->view.end_ns);
    draw_title(sheet, graph->column, stats, &style);
    pmon_style_use(&style, PMON_INK_PANEL, cr);
    cairo_rectangle(cr, 0, 1, sheet->plot_width, sheet->plot_height - 2);
    cairo_fill(cr);

    if (stats.rows) {
        PmonValueAxis axis = graph->axis ? *graph->axis : (PmonValueAxis){0};
        pmon_value_axis_fit(&axis, graph->column->axis, stats.min, stats.max, sheet->plot_height);
        PmonTick ticks[PMON_MAX_TICKS];
        guint n_ticks =
            pmon_value_axis_ticks(&axis, graph->column->unit, sheet->plot_height, ticks);
        for (guint i = 0; i < n_ticks; i++) {
            pmon_style_use(&style, pmon_grid_ink(&axis, &ticks[i]), cr);
            cairo_rectangle(cr, 0, round(ticks[i].y - 0.5), sheet->plot_width, 1);
            cairo_fill(cr);
        }
        pmon_ticks_draw(ticks, n_ticks, cr, sheet->plot_height, &style);
        draw_line(sheet, graph->index, &axis, &style);
    }
    if (graph->reason || !stats.rows)
        draw_reason(sheet, graph->reason ? graph->reason : _("This period has no values."), &style);
}

static void draw_sheet(Sheet *sheet, cairo_surface_t *surface)
{
    const PmonPicture *picture = sheet->picture;
    PmonStyle style = picture->style;
    style.grey = FALSE;
    cairo_t *cr = sheet->cr = cairo_create(surface);
    /* A file is seen on other screens, whose subpixels lie in another order. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cr, options);
    cairo_font_options_destroy(options);

    pmon_style_use(&style, PMON_INK_PAPER, cr);
    cairo_paint(cr);
    cairo_translate(cr, PLOT_LEFT, 0);
    draw_text(cr, &style, PMON_INK_TEXT, picture->heading, 16, 0, MARGIN + 14, 0,
              sheet->plot_width);
    if (picture->subheading)
        draw_text(cr, &style, PMON_INK_LABEL, picture->subheading, 12, 0, MARGIN + 32, 0,
                  sheet->plot_width);
    cairo_translate(cr, 0, sheet->top);
    for (guint i = 0; i < picture->n_graphs; i++) {
        cairo_translate(cr, 0, TITLE_HEIGHT);
        draw_graph(sheet, i);
        cairo_translate(cr, 0, sheet->plot_height);
    }
    PmonTimeAxis axis;
    pmon_time_axis_init(&axis, &picture->view, picture->time_base, sheet->plot_width);
    pmon_time_axis_draw(&axis, cr, sheet->plot_width, &style);
    cairo_destroy(cr);
}

static Sheet lay_out(const PmonPicture *picture)
{
    Sheet sheet = {.picture = picture, .width = MAX(picture->width, MIN_WIDTH)};
    int count = MAX(picture->n_graphs, 1);
    sheet.top = HEADING_HEIGHT + 8 + (picture->subheading ? SUBHEADING_HEIGHT : 0);
    int frame = sheet.top + PMON_TIME_AXIS_HEIGHT + MARGIN / 2;
    sheet.plot_width = sheet.width - PLOT_LEFT - MARGIN;
    sheet.plot_height = MAX((picture->height - frame) / count - TITLE_HEIGHT, MIN_PLOT_HEIGHT);
    sheet.height = MAX(picture->height, frame + count * (sheet.plot_height + TITLE_HEIGHT));
    return sheet;
}

static cairo_status_t collect(void *bytes, const unsigned char *data, unsigned int length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

gboolean pmon_picture_export(const PmonPicture *picture, PmonPictureFormat format, const char *path,
                             GError **error)
{
    Sheet sheet = lay_out(picture);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface;
    if (format == PMON_PICTURE_SVG) {
        sheet.detail = SVG_DETAIL;
        surface = cairo_svg_surface_create_for_stream(collect, bytes, sheet.width, sheet.height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    } else {
        sheet.detail = picture->scale > 0 ? picture->scale : 1;
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, ceil(sheet.width * sheet.detail),
                                             ceil(sheet.height * sheet.detail));
        cairo_surface_set_device_scale(surface, sheet.detail, sheet.detail);
    }
    cairo_status_t status = cairo_surface_status(surface);
    if (!status)
        draw_sheet(&sheet, surface);
    if (!status && format == PMON_PICTURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, bytes);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (status)
        return pmon_fail(error, _("The picture could not be drawn: %s."),
                         cairo_status_to_string(status));
    return g_file_set_contents(path, (const char *)bytes->data, bytes->len, error);
}
