#include "chart/heatmap.h"

#include <glib/gi18n-lib.h>

#include "chart/canvas.h"
#include "dataset/pages.h"
#include "model/unit.h"

#define SHADES 256
#define LEGEND_STEPS_HEIGHT 110 /* asks the value axis for at most five steps */
#define BAR_HEIGHT 8

typedef struct {
    gint64 start_ns, end_ns;
    float min, max;
    float values[];
} Frame;

struct PmonHeatmap {
    guint n_rows;
    char *unit;
    PmonAxis kind;
    PmonPages frames;
    gsize frame_size;
    gint64 first_frame, end_frame;

    PmonValueAxis axis;
    guint32 shades[SHADES];
    PmonCanvas canvas;
    PmonStyle style;
    gint64 drawn_first_ns, drawn_last_ns;
};

/* Viridis, at nine even steps: its lightness rises evenly, for colour-blind eyes too. */
static PmonColour shade_at(double share)
{
    static const guint8 stops[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                      {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                      {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    int last = G_N_ELEMENTS(stops) - 1, i = MIN((int)(share * last), last - 1);
    double t = share * last - i, mixed[3];
    for (int c = 0; c < 3; c++)
        mixed[c] = (stops[i][c] * (1 - t) + stops[i + 1][c] * t) / 255;
    return (PmonColour){mixed[0], mixed[1], mixed[2], 1};
}

PmonHeatmap *pmon_heatmap_new(guint n_rows, const PmonColumn *column)
{
    PmonHeatmap *heatmap = g_new0(PmonHeatmap, 1);
    heatmap->n_rows = MAX(n_rows, 1);
    heatmap->unit = g_strdup(column->unit ? column->unit : "");
    heatmap->kind = column->axis;
    /* An even number of floats keeps the next frame aligned. */
    heatmap->frame_size = sizeof(Frame) + (heatmap->n_rows + heatmap->n_rows % 2) * sizeof(float);
    for (int i = 0; i < SHADES; i++)
        heatmap->shades[i] = pmon_pixel_over(0, shade_at(i / (SHADES - 1.0)), 1);
    return heatmap;
}

void pmon_heatmap_free(PmonHeatmap *heatmap)
{
    if (!heatmap)
        return;
    pmon_pages_clear(&heatmap->frames);
    pmon_canvas_clear(&heatmap->canvas);
    g_free(heatmap->unit);
    g_free(heatmap);
}

static const Frame *frame_at(const PmonHeatmap *heatmap, gint64 index)
{
    return pmon_pages_read(&heatmap->frames, index, heatmap->frame_size);
}

gint64 pmon_heatmap_first_ns(const PmonHeatmap *heatmap)
{
    return heatmap->end_frame ? frame_at(heatmap, heatmap->first_frame)->start_ns : 0;
}

gint64 pmon_heatmap_last_ns(const PmonHeatmap *heatmap)
{
    return heatmap->end_frame ? frame_at(heatmap, heatmap->end_frame - 1)->end_ns : 0;
}

void pmon_heatmap_append(PmonHeatmap *heatmap, const PmonFrame *frame)
{
    gint64 start_ns = frame->start_ns;
    if (heatmap->end_frame)
        start_ns = MAX(start_ns, pmon_heatmap_last_ns(heatmap));
    if (frame->end_ns <= start_ns)
        return;
    Frame *kept = pmon_pages_write(&heatmap->frames, heatmap->end_frame++, heatmap->frame_size);
    *kept = (Frame){start_ns, frame->end_ns, NAN, NAN};
    for (guint row = 0; row < heatmap->n_rows; row++) {
        gboolean given = row < frame->n_entities && frame->n_columns;
        float value = given ? frame->cells[row * frame->n_columns].value : NAN;
        kept->values[row] = isfinite(value) ? value : NAN;
        kept->min = fminf(kept->min, kept->values[row]);
        kept->max = fmaxf(kept->max, kept->values[row]);
    }
    heatmap->first_frame = MAX(heatmap->end_frame - PMON_HEATMAP_FRAMES, 0);
    pmon_pages_drop_before(&heatmap->frames, heatmap->first_frame, heatmap->frame_size);
}

/* The first frame that ends after @time_ns. */
static gint64 seek(const PmonHeatmap *heatmap, gint64 time_ns)
{
    gint64 low = heatmap->first_frame, high = heatmap->end_frame;
    while (low < high) {
        gint64 middle = low + (high - low) / 2;
        if (frame_at(heatmap, middle)->end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* NULL once the frames start at @end_ns or later. */
static const Frame *frame_before(const PmonHeatmap *heatmap, gint64 index, gint64 end_ns)
{
    const Frame *frame = index < heatmap->end_frame ? frame_at(heatmap, index) : NULL;
    return frame && frame->start_ns < end_ns ? frame : NULL;
}

double pmon_heatmap_value(const PmonHeatmap *heatmap, guint row, gint64 time_ns)
{
    time_ns -= time_ns == pmon_heatmap_last_ns(heatmap);
    const Frame *frame = frame_before(heatmap, seek(heatmap, time_ns), time_ns + 1);
    return frame && row < heatmap->n_rows ? frame->values[row] : NAN;
}

static float more_striking(const PmonHeatmap *heatmap, float known, float value)
{
    gboolean wins = heatmap->kind == PMON_AXIS_SUCCESS ? value < known : value > known;
    return wins || isnan(known) ? value : known;
}

/* Grey stripes, which no value looks like. */
static gboolean is_stripe(gint64 x, int y, double scale)
{
    int period = MAX(lround(6 * scale), 2);
    return ((x + y) % period + period) % period < period / 3;
}

static void paint_column(const PmonHeatmap *heatmap, gint64 column, const float *values)
{
    const PmonCanvas *canvas = &heatmap->canvas;
    const PmonValueAxis *axis = &heatmap->axis;
    PmonColour ink = pmon_style_colour(&heatmap->style, PMON_INK_BASELINE);
    guint32 absent[] = {pmon_pixel_over(0, ink, 0.25), pmon_pixel_over(0, ink, 1)};
    gint64 n_rows = heatmap->n_rows, height = canvas->height;
    int rule = height >= 8 * canvas->scale * n_rows ? MAX(lround(canvas->scale), 1) : 0;
    guint32 *pixel = pmon_canvas_column(canvas, column);
    for (gint64 row = 0, y = 0; row < n_rows;) {
        /* Rows too thin for a line of pixels join the next one. */
        float value = NAN;
        gint64 end_y = y;
        for (; end_y == y; row++) {
            value = values ? more_striking(heatmap, value, values[row]) : NAN;
            end_y = (row + 1) * height / n_rows;
        }
        double share = (value - axis->low) / (axis->high - axis->low);
        guint32 shade = heatmap->shades[share > 0 ? (int)(MIN(share, 1) * (SHADES - 1) + 0.5) : 0];
        for (; y < end_y; y++, pixel += canvas->width) {
            if (row < n_rows && y >= end_y - rule)
                *pixel = 0;
            else if (isnan(value))
                *pixel = absent[values && is_stripe(column, y, canvas->scale)];
            else
                *pixel = shade;
        }
    }
}

static void paint(gint64 from, gint64 end, gpointer data)
{
    const PmonHeatmap *heatmap = data;
    double pixel_ns = heatmap->canvas.pixel_ns;
    g_autofree float *values = g_new0(float, heatmap->n_rows);
    for (gint64 column = from; column < end; column++) {
        gint64 start_ns = ceil(column * pixel_ns), end_ns = ceil((column + 1) * pixel_ns);
        for (guint row = 0; row < heatmap->n_rows; row++)
            values[row] = NAN;
        const Frame *frame;
        for (gint64 i = seek(heatmap, start_ns); (frame = frame_before(heatmap, i, end_ns)); i++)
            for (guint row = 0; row < heatmap->n_rows; row++)
                values[row] = more_striking(heatmap, values[row], frame->values[row]);
        gboolean watched = heatmap->end_frame && end_ns > pmon_heatmap_first_ns(heatmap) &&
                           start_ns < pmon_heatmap_last_ns(heatmap);
        paint_column(heatmap, column, watched ? values : NULL);
    }
}

static gboolean fit_axis(PmonHeatmap *heatmap, const PmonView *view)
{
    float min = NAN, max = NAN;
    const Frame *frame;
    for (gint64 i = seek(heatmap, view->end_ns - view->span_ns);
         (frame = frame_before(heatmap, i, view->end_ns)); i++) {
        min = fminf(min, frame->min);
        max = fmaxf(max, frame->max);
    }
    return pmon_value_axis_fit(&heatmap->axis, heatmap->kind, min, max, LEGEND_STEPS_HEIGHT);
}

PmonChanges pmon_heatmap_update(PmonHeatmap *heatmap, const PmonView *view, int width, int height,
                                double scale, const PmonStyle *style)
{
    g_return_val_if_fail(scale > 0, 0);
    PmonCanvas *canvas = &heatmap->canvas;
    PmonChanges changes = 0;
    gboolean resized = pmon_canvas_place(canvas, view, width, height, scale);
    if (fit_axis(heatmap, view) || resized || !pmon_style_equal(style, &heatmap->style)) {
        pmon_style_copy(&heatmap->style, style);
        pmon_canvas_keep(canvas, 0, 0);
        changes |= PMON_CHANGED_AXIS;
    }
    gint64 first_ns = pmon_heatmap_first_ns(heatmap), last_ns = pmon_heatmap_last_ns(heatmap);
    if (first_ns != heatmap->drawn_first_ns)
        pmon_canvas_keep(canvas, pmon_canvas_column_at(canvas, first_ns) + 2, G_MAXINT64);
    if (last_ns != heatmap->drawn_last_ns)
        pmon_canvas_keep(canvas, G_MININT64,
                         pmon_canvas_column_at(canvas, heatmap->drawn_last_ns) - 1);
    heatmap->drawn_first_ns = first_ns;
    heatmap->drawn_last_ns = last_ns;
    if (pmon_canvas_paint(canvas, paint, heatmap))
        changes |= PMON_CHANGED_PIXELS;
    return changes;
}

cairo_surface_t *pmon_heatmap_surface(const PmonHeatmap *heatmap)
{
    return heatmap->canvas.surface;
}

int pmon_heatmap_row_at(const PmonHeatmap *heatmap, double y, double height)
{
    if (!(y >= 0 && y < height))
        return -1;
    /* The last row that starts at or above this line of pixels, as they were drawn. */
    gint64 lines = heatmap->canvas.surface ? heatmap->canvas.height : (gint64)ceil(height);
    gint64 line = y / height * lines;
    return ((line + 1) * heatmap->n_rows - 1) / lines;
}

void pmon_heatmap_draw_rows(const PmonHeatmap *heatmap, cairo_t *cr, double height,
                            const PmonStyle *style)
{
    double row_height = height / heatmap->n_rows;
    guint stride = 1;
    while (stride < heatmap->n_rows && stride * row_height < 16)
        stride *= 2;
    for (guint row = 0; row < heatmap->n_rows; row += stride) {
        PmonTick tick = {.y = (row + 0.5) * row_height};
        g_snprintf(tick.label, sizeof tick.label, "%u", row);
        pmon_ticks_draw(&tick, 1, cr, height, style);
    }
}

static void draw_absent_key(cairo_t *cr, double x, double width, const PmonStyle *style)
{
    double left = x + width - 48;
    pmon_style_use(style, PMON_INK_GRID, cr);
    cairo_rectangle(cr, left, 4, 48, BAR_HEIGHT);
    cairo_fill(cr);
    pmon_style_use(style, PMON_INK_BASELINE, cr);
    for (int column = 0; column < 48; column++)
        for (int y = 0; y < BAR_HEIGHT; y++)
            if (is_stripe(column, y, 1))
                cairo_rectangle(cr, left + column, 4 + y, 1, 1);
    cairo_fill(cr);
    pmon_style_draw_label(style, cr, _("no value"), left + 24, 21, 0.5, x, x + width);
}

void pmon_heatmap_draw_legend(const PmonHeatmap *heatmap, cairo_t *cr, double width,
                              const PmonStyle *style)
{
    double key_width = 72, bar = CLAMP(width - key_width, 1, 340);
    draw_absent_key(cr, width - key_width, key_width, style);
    PmonTick ticks[PMON_MAX_TICKS];
    guint count = pmon_value_axis_ticks(&heatmap->axis, heatmap->unit, LEGEND_STEPS_HEIGHT, ticks);
    if (count < 2)
        return;
    cairo_pattern_t *scale = cairo_pattern_create_linear(0, 0, bar, 0);
    for (int i = 0; i <= 8; i++) {
        PmonColour shade = shade_at(i / 8.0);
        cairo_pattern_add_color_stop_rgb(scale, i / 8.0, shade.red, shade.green, shade.blue);
    }
    cairo_set_source(cr, scale);
    cairo_rectangle(cr, 0, 4, bar, BAR_HEIGHT);
    cairo_fill(cr);
    cairo_pattern_destroy(scale);

    /* The last label has the unit, and takes the room of the one before it if the bar is short. */
    double room = bar / (count - 1);
    for (guint i = 0; i + 1 < count; i++)
        if (i == 0 || (room >= 36 && (i + 2 < count || room >= 80)))
            pmon_style_draw_label(style, cr, ticks[i].label, i * room, 21, 0.5, 0, bar);
    g_autofree char *top = pmon_format_value(heatmap->axis.high, heatmap->unit);
    pmon_style_draw_label(style, cr, top, bar, 21, 1, 0, bar);
}
