#include "chart/raster.h"

#include "chart/trace.h"

#define SLICES 4 /* to a pixel column */

/* A stretch of one slice, in device pixels from the top. Empty if top is below bottom. */
typedef struct {
    float top, bottom;
} Stretch;

#define NOTHING ((Stretch){INFINITY, -INFINITY})

typedef struct {
    Stretch line; /* what the line's centre passes through */
    Stretch band; /* from the least to the greatest value, where rows share a pixel */
    float y;      /* the line at the slice's middle, or NAN in a gap */
} Slice;

double pmon_fill_base(const PmonValueAxis *axis, double height)
{
    return pmon_value_axis_y(axis, CLAMP(0, axis->low, axis->high), height);
}

double pmon_fill_opacity(double y, double base_y, double height)
{
    double distance = fabs(y - base_y) / MAX(base_y, height - base_y);
    return PMON_FILL_BASE + (PMON_FILL_TOP - PMON_FILL_BASE) * distance;
}

PmonInk pmon_grid_ink(const PmonValueAxis *axis, const PmonTick *tick)
{
    double base = CLAMP(0, axis->low, axis->high);
    return fabs(tick->value - base) < axis->step / 2 ? PMON_INK_BASELINE : PMON_INK_GRID;
}

void pmon_backdrop_init(PmonBackdrop *backdrop, const PmonCanvas *canvas, const PmonValueAxis *axis,
                        const PmonTick *ticks, guint n_ticks, const PmonStyle *style)
{
    int height = canvas->height, thickness = MAX(lround(canvas->scale), 1);
    *backdrop = (PmonBackdrop){
        .colour = pmon_style_colour(style, PMON_INK_LINE),
        .empty = g_new(guint32, height),
        .filled = g_new(guint32, height),
        .opacity = g_new(float, height),
        .base_y = pmon_fill_base(axis, height / canvas->scale) * canvas->scale,
    };
    guint32 panel = pmon_pixel_over(style->ground, pmon_style_colour(style, PMON_INK_PANEL), 1);
    int panel_top = MIN(thickness, height), panel_end = height - thickness;
    for (int y = 0; y < height; y++)
        backdrop->empty[y] = y >= panel_top && y < panel_end ? panel : style->ground;
    for (guint i = 0; i < n_ticks; i++) {
        PmonColour ink = pmon_style_colour(style, pmon_grid_ink(axis, &ticks[i]));
        int top = lround(ticks[i].y * canvas->scale - thickness / 2.0);
        for (int y = MAX(top, 0); y < MIN(top + thickness, height); y++)
            backdrop->empty[y] = pmon_pixel_over(panel, ink, 1);
    }
    for (int y = 0; y < height; y++) {
        backdrop->opacity[y] = pmon_fill_opacity(y + 0.5, backdrop->base_y, height);
        backdrop->filled[y] =
            pmon_pixel_over(backdrop->empty[y], backdrop->colour, backdrop->opacity[y]);
    }
}

void pmon_backdrop_clear(PmonBackdrop *backdrop)
{
    g_clear_pointer(&backdrop->empty, g_free);
    g_clear_pointer(&backdrop->filled, g_free);
    g_clear_pointer(&backdrop->opacity, g_free);
}

int pmon_raster_margin(const PmonCanvas *canvas)
{
    return (int)ceil(PMON_LINE_WIDTH / 2 * canvas->scale) + 2;
}

static void widen(Stretch *stretch, float top, float bottom)
{
    stretch->top = MIN(stretch->top, top);
    stretch->bottom = MAX(stretch->bottom, bottom);
}

/* x is in slices from time 0. */
typedef struct {
    double x0, y0, x1, y1;
} Segment;

/* @slices holds those from @first to before @end. */
static void mark(Slice *slices, gint64 first, gint64 end, Segment s, gboolean is_band)
{
    double slope = s.x1 > s.x0 ? (s.y1 - s.y0) / (s.x1 - s.x0) : 0;
    gint64 last = MIN((gint64)floor(s.x1), end - 1);
    for (gint64 x = MAX((gint64)floor(s.x0), first); x <= last; x++) {
        Slice *slice = &slices[x - first];
        float enters = x > s.x0 ? s.y0 + (x - s.x0) * slope : s.y0;
        float leaves = x + 1 < s.x1 ? s.y0 + (x + 1 - s.x0) * slope : s.y1;
        widen(is_band ? &slice->band : &slice->line, MIN(enters, leaves), MAX(enters, leaves));
        if (!is_band && s.x0 <= x + 0.5 && x + 0.5 < s.x1)
            slice->y = s.y0 + (x + 0.5 - s.x0) * slope;
    }
}

static Segment segment_of(const PmonCanvas *canvas, const PmonValueAxis *axis, const PmonPoint *to,
                          double from_value, double to_value)
{
    double scale = canvas->scale, height = canvas->height / scale;
    return (Segment){to[-1].x * SLICES, pmon_value_axis_y(axis, from_value, height) * scale,
                     to->x * SLICES, pmon_value_axis_y(axis, to_value, height) * scale};
}

static float coverage(const Stretch parts[SLICES], int y)
{
    float sum = 0;
    for (int i = 0; i < SLICES; i++) {
        float covered = MIN(parts[i].bottom, y + 1) - MAX(parts[i].top, y);
        sum += MAX(covered, 0);
    }
    return sum / SLICES;
}

/* Pixels that some part touches, and those that all parts cover. */
typedef struct {
    int from, end, solid_from, solid_end;
} Extent;

static Extent extent_of(const Stretch parts[SLICES], int height)
{
    Stretch any = NOTHING, all = {-INFINITY, INFINITY};
    for (int i = 0; i < SLICES; i++) {
        widen(&any, parts[i].top, parts[i].bottom);
        all = (Stretch){MAX(all.top, parts[i].top), MIN(all.bottom, parts[i].bottom)};
    }
    return (Extent){(int)CLAMP(any.top, 0, height), (int)ceilf(CLAMP(any.bottom, 0, height)),
                    (int)ceilf(CLAMP(all.top, 0, height)), (int)CLAMP(all.bottom, 0, height)};
}

/* @pen has a round pen's half height at each distance in slices, up to @reach. */
static void draw_column(const PmonCanvas *canvas, const PmonBackdrop *backdrop, guint32 *pixel,
                        const Slice *slices, const float *pen, int reach)
{
    Stretch lines[SLICES], bands[SLICES], fills[SLICES];
    float base = backdrop->base_y;
    for (int i = 0; i < SLICES; i++) {
        lines[i] = bands[i] = NOTHING;
        for (int d = -reach; d <= reach; d++) {
            const Slice *near = &slices[i + d];
            widen(&lines[i], near->line.top - pen[ABS(d)], near->line.bottom + pen[ABS(d)]);
            widen(&bands[i], near->band.top - pen[ABS(d)], near->band.bottom + pen[ABS(d)]);
        }
        float y = slices[i].y;
        fills[i] = isnan(y) ? NOTHING : (Stretch){MIN(y, base), MAX(y, base)};
    }
    Extent line = extent_of(lines, canvas->height), fill = extent_of(fills, canvas->height);
    Extent band = extent_of(bands, canvas->height);
    guint32 solid = pmon_pixel_over(0, backdrop->colour, 1);
    for (int y = 0; y < canvas->height; y++, pixel += canvas->width) {
        if (y >= line.solid_from && y < line.solid_end) {
            *pixel = solid;
            continue;
        }
        guint32 colour = backdrop->empty[y];
        if (y >= fill.solid_from && y < fill.solid_end)
            colour = backdrop->filled[y];
        else if (y >= fill.from && y < fill.end)
            colour = pmon_pixel_over(colour, backdrop->colour,
                                     backdrop->opacity[y] * coverage(fills, y));
        if (y >= band.solid_from && y < band.solid_end)
            colour = pmon_pixel_over(colour, backdrop->colour, PMON_BAND_OPACITY);
        else if (y >= band.from && y < band.end)
            colour =
                pmon_pixel_over(colour, backdrop->colour, PMON_BAND_OPACITY * coverage(bands, y));
        if (y >= line.from && y < line.end)
            colour = pmon_pixel_over(colour, backdrop->colour, coverage(lines, y));
        *pixel = colour;
    }
}

void pmon_raster_draw(const PmonCanvas *canvas, const PmonBackdrop *backdrop,
                      const PmonValueAxis *axis, const GArray *points, gint64 from, gint64 end)
{
    /* The line itself takes up half a slice to each side. */
    double radius = PMON_LINE_WIDTH / 2 * canvas->scale;
    int reach = MAX((int)(radius * SLICES - 0.5), 0);
    g_autofree float *pen = g_new(float, reach + 1);
    for (int d = 0; d <= reach; d++)
        pen[d] = sqrt(radius * radius - pow((d + (d ? 0.5 : 0)) / SLICES, 2));

    gint64 first_slice = from * SLICES - reach, end_slice = end * SLICES + reach;
    g_autofree Slice *slices = g_new0(Slice, end_slice - first_slice);
    for (gint64 i = 0; i < end_slice - first_slice; i++)
        slices[i] = (Slice){NOTHING, NOTHING, NAN};
    for (guint i = 1; i < points->len; i++) {
        const PmonPoint *to = &g_array_index(points, PmonPoint, i), *before = to - 1;
        if (to->starts)
            continue;
        mark(slices, first_slice, end_slice, segment_of(canvas, axis, to, before->value, to->value),
             FALSE);
        if (before->min == before->max && to->min == to->max)
            continue;
        mark(slices, first_slice, end_slice, segment_of(canvas, axis, to, before->min, to->min),
             TRUE);
        mark(slices, first_slice, end_slice, segment_of(canvas, axis, to, before->max, to->max),
             TRUE);
    }
    for (gint64 column = from; column < end; column++)
        draw_column(canvas, backdrop, pmon_canvas_column(canvas, column),
                    slices + (column * SLICES - first_slice), pen, reach);
}
