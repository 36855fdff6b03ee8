#include "chart/outline.h"

#include "chart/raster.h"
#include "chart/trace.h"

#define OVERHANG 16

typedef struct {
    const PmonPlotArea *area;
    const GArray *points;
    const PmonValueAxis *axis;
    double left; /* the x of a point at the plot's left edge */
} Path;

static void line_to(const Path *path, const PmonPoint *point, double value)
{
    const PmonPlotArea *area = path->area;
    /* cairo's coordinates are small, and the line is level or unseen that far out. */
    double x = (point->x - path->left) / area->detail;
    double y = pmon_value_axis_y(path->axis, value, area->height);
    cairo_line_to(area->cr, CLAMP(x, -OVERHANG, area->width + OVERHANG), CLAMP(y, -8000, 8000));
}

/* With @closed, each stretch between gaps starts and ends on the baseline. */
static void follow_line(const Path *path, gboolean closed)
{
    double base = CLAMP(0, path->axis->low, path->axis->high);
    for (guint i = 0; i < path->points->len; i++) {
        const PmonPoint *point = &g_array_index(path->points, PmonPoint, i);
        if (point->starts)
            cairo_new_sub_path(path->area->cr);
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
        cairo_new_sub_path(path->area->cr);
        line_to(path, point, point->min);
        line_to(path, point, point->max);
    }
}

/* Fills @points. */
static Path trace(const PmonPlotArea *area, const PmonHistory *history, guint series,
                  const PmonView *view, const PmonValueAxis *axis, GArray *points)
{
    double pixel_ns = view->span_ns / (area->width * area->detail);
    double left = (view->end_ns - view->span_ns) / pixel_ns;
    pmon_trace(history, series, pixel_ns, area->detail, floor(left) - 4,
               ceil(view->end_ns / pixel_ns) + 4, points);
    return (Path){area, points, axis, left};
}

void pmon_outline_draw_baseline(const PmonPlotArea *area, const PmonHistory *history, guint series,
                                const PmonView *view, const PmonValueAxis *axis,
                                const PmonStyle *style)
{
    cairo_t *cr = area->cr;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    Path path = trace(area, history, series, view, axis, points);
    PmonColour ink = pmon_style_colour(style, PMON_INK_TEXT);
    cairo_save(cr);
    cairo_rectangle(cr, 0, 0, area->width, area->height);
    cairo_clip(cr);
    cairo_set_line_width(cr, 1);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
    follow_ranges(&path);
    cairo_set_source_rgba(cr, ink.red, ink.green, ink.blue, PMON_BAND_OPACITY / 2);
    cairo_stroke(cr);
    follow_line(&path, FALSE);
    cairo_set_source_rgba(cr, ink.red, ink.green, ink.blue, PMON_BASELINE_OPACITY);
    cairo_stroke(cr);
    cairo_restore(cr);
}

void pmon_outline_draw(const PmonPlotArea *area, const PmonHistory *history, guint series,
                       const PmonView *view, const PmonValueAxis *axis, const PmonStyle *style)
{
    cairo_t *cr = area->cr;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    Path path = trace(area, history, series, view, axis, points);

    double height = area->height, base_y = pmon_fill_base(axis, height);
    double stops[] = {0, base_y, height};
    PmonColour ink = pmon_style_colour(style, PMON_INK_LINE);
    cairo_pattern_t *fade = cairo_pattern_create_linear(0, 0, 0, height);
    for (guint i = 0; i < G_N_ELEMENTS(stops); i++)
        cairo_pattern_add_color_stop_rgba(fade, stops[i] / height, ink.red, ink.green, ink.blue,
                                          pmon_fill_opacity(stops[i], base_y, height));
    cairo_save(cr);
    cairo_rectangle(cr, 0, 0, area->width, height);
    cairo_clip(cr);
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
