#include "chart/strip.h"

#include "chart/raster.h"
#include "chart/trace.h"

struct PmonStrip {
    char *unit;
    PmonAxis kind;
    PmonValueAxis axis;
    double least, most;
    PmonTick ticks[PMON_MAX_TICKS];
    guint n_ticks;
    PmonCanvas canvas;
    PmonBackdrop backdrop; /* empty while it needs making */
    GArray *points;

    /* What the image shows. */
    PmonStyle style;
    guint generation;
    gint64 first_row, end_row;
    gint64 settled_end;
    gboolean is_blank;
};

typedef struct {
    PmonStrip *strip;
    const PmonHistory *history;
    guint series;
} Job;

PmonStrip *pmon_strip_new(void)
{
    PmonStrip *strip = g_new0(PmonStrip, 1);
    strip->unit = g_strdup("");
    strip->least = strip->most = NAN;
    strip->points = g_array_new(FALSE, FALSE, sizeof(PmonPoint));
    return strip;
}

void pmon_strip_free(PmonStrip *strip)
{
    if (!strip)
        return;
    pmon_canvas_clear(&strip->canvas);
    pmon_backdrop_clear(&strip->backdrop);
    g_array_unref(strip->points);
    g_free(strip->unit);
    g_free(strip);
}

void pmon_strip_describe(PmonStrip *strip, const PmonColumn *column)
{
    g_free(strip->unit);
    strip->unit = g_strdup(column->unit ? column->unit : "");
    strip->kind = column->axis;
    strip->axis = (PmonValueAxis){0};
    pmon_backdrop_clear(&strip->backdrop);
}

void pmon_strip_include(PmonStrip *strip, double least, double most)
{
    strip->least = least;
    strip->most = most;
}

PmonValueAxis *pmon_strip_axis(PmonStrip *strip)
{
    return &strip->axis;
}

static void paint(gint64 from, gint64 end, gpointer data)
{
    const Job *job = data;
    PmonStrip *strip = job->strip;
    int margin = pmon_raster_margin(&strip->canvas);
    pmon_trace(job->history, job->series, strip->canvas.pixel_ns, strip->canvas.scale,
               from - margin, end + margin, strip->points);
    pmon_raster_draw(&strip->canvas, &strip->backdrop, &strip->axis, strip->points, from, end);
}

/* Gives up the pixels that rows came to or left. */
static void follow_history(PmonStrip *strip, const PmonHistory *history, guint series)
{
    PmonCanvas *canvas = &strip->canvas;
    int margin = pmon_raster_margin(canvas);
    if (strip->generation != pmon_history_generation(history, series)) {
        pmon_canvas_keep(canvas, 0, 0);
    } else {
        if (strip->end_row != pmon_history_end_row(history))
            pmon_canvas_keep(canvas, G_MININT64, strip->settled_end - margin);
        if (strip->first_row != pmon_history_first_row(history))
            pmon_canvas_keep(canvas, pmon_trace_settled_start(history, canvas->pixel_ns) + margin,
                             G_MAXINT64);
    }
    strip->generation = pmon_history_generation(history, series);
    strip->first_row = pmon_history_first_row(history);
    strip->end_row = pmon_history_end_row(history);
    strip->settled_end = pmon_trace_settled_end(history, canvas->pixel_ns);
}

/* Whether no line reaches into the view, not even the edge of one that has left it. */
static gboolean is_blank(const PmonHistory *history, guint series, const PmonView *view, int width)
{
    gint64 margin_ns = view->span_ns / MAX(width, 1) * 4;
    return isnan(pmon_history_stats(history, series, view->end_ns - view->span_ns - margin_ns,
                                    view->end_ns + margin_ns)
                     .max);
}

PmonChanges pmon_strip_update(PmonStrip *strip, const PmonHistory *history, guint series,
                              const PmonView *view, int width, int height, double scale,
                              const PmonStyle *style)
{
    g_return_val_if_fail(series < pmon_history_n_series(history) && scale > 0, 0);
    PmonCanvas *canvas = &strip->canvas;
    PmonChanges changes = 0;
    gboolean resized = pmon_canvas_resize(canvas, width, height, scale);
    double plot_height = canvas->height / scale;
    PmonStats seen =
        pmon_history_stats(history, series, view->end_ns - view->span_ns, view->end_ns);
    gboolean refitted = pmon_value_axis_fit(&strip->axis, strip->kind, fmin(seen.min, strip->least),
                                            fmax(seen.max, strip->most), plot_height);

    if (resized || refitted || !strip->backdrop.empty || !pmon_style_equal(style, &strip->style)) {
        pmon_style_copy(&strip->style, style);
        strip->n_ticks =
            pmon_value_axis_ticks(&strip->axis, strip->unit, plot_height, strip->ticks);
        pmon_backdrop_clear(&strip->backdrop);
        pmon_backdrop_init(&strip->backdrop, canvas, &strip->axis, strip->ticks, strip->n_ticks,
                           style);
        pmon_canvas_keep(canvas, 0, 0);
        changes |= PMON_CHANGED_AXIS;
    }
    gboolean was_blank = strip->is_blank;
    strip->is_blank = isnan(seen.max) && is_blank(history, series, view, width);
    if (was_blank && strip->is_blank && !changes)
        return 0;
    pmon_canvas_place(canvas, view);
    follow_history(strip, history, series);
    if (pmon_canvas_paint(canvas, paint, &(Job){strip, history, series}))
        changes |= PMON_CHANGED_PIXELS;
    return changes;
}

cairo_surface_t *pmon_strip_surface(const PmonStrip *strip)
{
    return strip->canvas.surface;
}

const PmonTick *pmon_strip_ticks(const PmonStrip *strip, guint *n_ticks)
{
    *n_ticks = strip->n_ticks;
    return strip->ticks;
}
