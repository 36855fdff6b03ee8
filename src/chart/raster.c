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
    guint32 panel = pmon_pixel_over(0, pmon_style_colour(style, PMON_INK_PANEL), 1);
    int panel_top = MIN(thickness, height), panel_end = height - thickness;
    for (int y = 0; y < height; y++)
        backdrop->empty[y] = y >= panel_top && y < panel_end ? panel : 0;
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

/* x is in slices from time 0; @slices holds those from @first to before @end. */
static void mark_segment(Slice *slices, gint64 first, gint64 end, double x0, double y0, double x1,
                         double y1)
{
    double slope = x1 > x0 ? (y1 - y0) / (x1 - x0) : 0;
    gint64 last = MIN((gint64)floor(x1), end - 1);
    for (gint64 x = MAX((gint64)floor(x0), first); x <= last; x++) {
        Slice *slice = &slices[x - first];
        float enters = x > x0 ? y0 + (x - x0) * slope : y0;
        float leaves = x + 1 < x1 ? y0 + (x + 1 - x0) * slope : y1;
        widen(&slice->line, MIN(enters, leaves), MAX(enters, leaves));
        if (x0 <= x + 0.5 && x + 0.5 < x1)
            slice->y = y0 + (x + 0.5 - x0) * slope;
    }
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
    Stretch lines[SLICES], fills[SLICES];
    float base = backdrop->base_y;
    for (int i = 0; i < SLICES; i++) {
        lines[i] = NOTHING;
        for (int d = -reach; d <= reach; d++)
            widen(&lines[i], slices[i + d].line.top - pen[ABS(d)],
                  slices[i + d].line.bottom + pen[ABS(d)]);
        float y = slices[i].y;
        fills[i] = isnan(y) ? NOTHING : (Stretch){MIN(y, base), MAX(y, base)};
    }
    Extent line = extent_of(lines, canvas->height), fill = extent_of(fills, canvas->height);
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
        slices[i] = (Slice){NOTHING, NAN};
    double last_x = 0, last_y = 0, height = canvas->height / canvas->scale;
    for (guint i = 0; i < points->len; i++) {
        const PmonPoint *point = &g_array_index(points, PmonPoint, i);
        double x = point->x * SLICES;
        double y = pmon_value_axis_y(axis, point->value, height) * canvas->scale;
        if (!point->starts)
            mark_segment(slices, first_slice, end_slice, last_x, last_y, x, y);
        last_x = x;
        last_y = y;
    }
    for (gint64 column = from; column < end; column++)
        draw_column(canvas, backdrop, pmon_canvas_column(canvas, column),
                    slices + (column * SLICES - first_slice), pen, reach);
}
