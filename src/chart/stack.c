#include "chart/stack.h"

#include "chart/canvas.h"

#define OPACITY 0.85

struct PmonStack {
    PmonCanvas canvas;
    PmonValueAxis axis;
    guint series[PMON_MAX_LAYERS], n_layers;
    const PmonHistory *history; /* only compared, outside an update */
    PmonStyle style;
    gint64 first_ns, last_ns; /* the history's, when it was last drawn */
    guint generation;
};

PmonStack *pmon_stack_new(void)
{
    return g_new0(PmonStack, 1);
}

void pmon_stack_free(PmonStack *stack)
{
    pmon_canvas_clear(&stack->canvas);
    g_free(stack);
}

void pmon_stack_set_layers(PmonStack *stack, const guint *series, guint count)
{
    count = MIN(count, PMON_MAX_LAYERS);
    if (count != stack->n_layers || memcmp(series, stack->series, count * sizeof *series) != 0)
        stack->history = NULL;
    stack->n_layers = count;
    memcpy(stack->series, series, count * sizeof *series);
}

PmonColour pmon_stack_colour(const PmonStyle *style, guint layer)
{
    PmonStyle own = {.dark = style->dark, .colour = layer, .grey = layer >= PMON_COLOURS};
    return pmon_style_colour(&own, PMON_INK_LINE);
}

/* Where each layer ends, in percent; the one after the last is the floor. FALSE for a gap. */
static gboolean find_tops(const PmonStack *stack, const PmonHistory *history, gint64 from_ns,
                          gint64 to_ns, double *tops)
{
    tops[stack->n_layers] = 0;
    for (guint i = stack->n_layers; i-- > 0;)
        tops[i] = tops[i + 1] + pmon_history_stats(history, stack->series[i], from_ns, to_ns).mean;
    return stack->n_layers && !isnan(tops[0]);
}

static double y_of(const PmonStack *stack, double percent)
{
    const PmonCanvas *canvas = &stack->canvas;
    return canvas->scale *
           pmon_value_axis_y(&stack->axis, MIN(percent, 100), canvas->height / canvas->scale);
}

static void paint_column(const PmonStack *stack, gint64 column)
{
    const PmonCanvas *canvas = &stack->canvas;
    guint32 *pixels = pmon_canvas_column(canvas, column);
    for (int y = 0; y < canvas->height; y++)
        pixels[(gsize)y * canvas->width] = 0;
    gint64 from_ns = (gint64)((double)column * canvas->pixel_ns),
           to_ns = (gint64)((double)(column + 1) * canvas->pixel_ns);
    double tops[PMON_MAX_LAYERS + 1];
    if (to_ns <= stack->first_ns || from_ns >= stack->last_ns ||
        !find_tops(stack, stack->history, from_ns, MAX(to_ns, from_ns + 1), tops))
        return;
    for (guint i = 0; i < stack->n_layers; i++) {
        guint32 pixel = pmon_pixel_over(0, pmon_stack_colour(&stack->style, i), OPACITY);
        int end = MIN((int)round(y_of(stack, tops[i + 1])), canvas->height);
        for (int y = MAX((int)round(y_of(stack, tops[i])), 0); y < end; y++)
            pixels[(gsize)y * canvas->width] = pixel;
    }
}

static void paint(gint64 from, gint64 end, gpointer stack)
{
    for (gint64 column = from; column < end; column++)
        paint_column(stack, column);
}

PmonChanges pmon_stack_update(PmonStack *stack, const PmonHistory *history, const PmonView *view,
                              int width, int height, double scale, const PmonStyle *style)
{
    PmonCanvas *canvas = &stack->canvas;
    guint generation = stack->n_layers ? pmon_history_generation(history, stack->series[0]) : 0;
    gboolean is_new = pmon_canvas_resize(canvas, width, height, scale);
    pmon_canvas_place(canvas, view);
    is_new |= history != stack->history || style->dark != stack->style.dark ||
              generation != stack->generation;
    gint64 first_ns = pmon_history_first_ns(history), last_ns = pmon_history_last_ns(history);
    if (is_new) {
        stack->axis = (PmonValueAxis){0};
        pmon_value_axis_fit(&stack->axis, PMON_AXIS_SHARE, 0, 100, height);
        pmon_canvas_keep(canvas, 0, 0);
    } else if (first_ns != stack->first_ns || last_ns != stack->last_ns) {
        pmon_canvas_keep(canvas,
                         first_ns == stack->first_ns ? G_MININT64
                                                     : pmon_canvas_column_at(canvas, first_ns) + 1,
                         pmon_canvas_column_at(canvas, stack->last_ns) - 1);
    }
    stack->history = history;
    stack->style.dark = style->dark;
    stack->generation = generation;
    stack->first_ns = first_ns;
    stack->last_ns = last_ns;
    return (pmon_canvas_paint(canvas, paint, stack) ? PMON_CHANGED_PIXELS : 0) |
           (is_new ? PMON_CHANGED_AXIS : 0);
}

cairo_surface_t *pmon_stack_surface(const PmonStack *stack)
{
    return stack->canvas.surface;
}

PmonValueAxis *pmon_stack_axis(PmonStack *stack)
{
    return &stack->axis;
}

int pmon_stack_layer_at(const PmonStack *stack, const PmonHistory *history, gint64 time_ns,
                        double percent)
{
    double tops[PMON_MAX_LAYERS + 1];
    if (!find_tops(stack, history, time_ns, time_ns + 1, tops))
        return -1;
    int layer = (int)stack->n_layers - 1;
    while (layer > 0 && tops[layer] < percent)
        layer--;
    return layer;
}
