#include "chart/heatmap.h"

#include "chart/canvas.h"
#include "chart/shades.h"

#define SHADES 256
#define MIN_RULED_HEIGHT 8 /* of a band that has a line under it */

struct PmonHeatmap {
    PmonBands bands;
    guint column;
    PmonValueAxis axis;
    guint32 shades[SHADES];
    PmonCanvas canvas;

    /* What the image shows. */
    gboolean is_drawn;
    PmonStyle style;
    guint generation;
    gint64 first_ns, last_ns;
};

typedef struct {
    const PmonHeatmap *heatmap;
    const PmonDataset *dataset;
} Job;

PmonHeatmap *pmon_heatmap_new(void)
{
    PmonHeatmap *heatmap = g_new0(PmonHeatmap, 1);
    for (int i = 0; i < SHADES; i++)
        heatmap->shades[i] = pmon_pixel_over(0, pmon_shade_at(i / (SHADES - 1.0)), 1);
    return heatmap;
}

void pmon_heatmap_free(PmonHeatmap *heatmap)
{
    pmon_bands_clear(&heatmap->bands);
    pmon_canvas_clear(&heatmap->canvas);
    g_free(heatmap);
}

static const PmonColumn *column_of(const PmonHeatmap *heatmap)
{
    return &heatmap->bands.schema->columns[heatmap->column];
}

void pmon_heatmap_describe(PmonHeatmap *heatmap, const PmonSchema *schema, guint column)
{
    const PmonColumn *next = &schema->columns[column];
    if (!heatmap->bands.schema || !pmon_column_has_scale_of(next, column_of(heatmap)))
        heatmap->axis = (PmonValueAxis){0};
    pmon_bands_describe(&heatmap->bands, schema);
    heatmap->column = column;
    heatmap->is_drawn = FALSE;
}

PmonValueAxis *pmon_heatmap_axis(PmonHeatmap *heatmap)
{
    return &heatmap->axis;
}

const PmonBands *pmon_heatmap_bands(const PmonHeatmap *heatmap)
{
    return &heatmap->bands;
}

guint pmon_heatmap_entity(const PmonHeatmap *heatmap, guint band)
{
    return g_array_index(heatmap->bands.entities, guint, band);
}

static PmonStats band_stats(const Job *job, guint band, gint64 from_row, gint64 end_row)
{
    guint series = pmon_dataset_series(job->dataset, pmon_heatmap_entity(job->heatmap, band),
                                       job->heatmap->column);
    return pmon_history_row_stats(pmon_dataset_history(job->dataset), series, from_row, end_row);
}

static gboolean low_strikes(const PmonHeatmap *heatmap)
{
    return column_of(heatmap)->axis == PMON_AXIS_SUCCESS;
}

static double band_value(const Job *job, guint band, gint64 from_row, gint64 end_row)
{
    PmonStats stats = band_stats(job, band, from_row, end_row);
    return low_strikes(job->heatmap) ? stats.min : stats.max;
}

static gboolean strikes_more(const PmonHeatmap *heatmap, double value, double than)
{
    return isnan(than) ? !isnan(value) : low_strikes(heatmap) ? value < than : value > than;
}

static void paint_column(const Job *job, gint64 column, gint64 from_row, gint64 end_row)
{
    const PmonHeatmap *heatmap = job->heatmap;
    const PmonCanvas *canvas = &heatmap->canvas;
    const PmonValueAxis *axis = &heatmap->axis;
    PmonColour ink = pmon_style_colour(&heatmap->style, PMON_INK_BASELINE);
    guint32 absent[] = {pmon_pixel_over(0, ink, 0.25), pmon_pixel_over(0, ink, 1)};
    gint64 n_bands = heatmap->bands.entities->len, height = canvas->height;
    gboolean is_ruled = height >= MIN_RULED_HEIGHT * canvas->scale * n_bands;
    guint32 *pixel = pmon_canvas_column(canvas, column);
    for (gint64 band = 0, y = 0; band < n_bands;) {
        /* Bands too thin for a line of pixels join the next one. */
        double value = NAN;
        gint64 end_y = y;
        for (; end_y == y; band++) {
            double own = band_value(job, band, from_row, end_row);
            value = strikes_more(heatmap, own, value) ? own : value;
            end_y = (band + 1) * height / n_bands;
        }
        gboolean ends_core = band < n_bands && pmon_bands_number(&heatmap->bands, band) !=
                                                   pmon_bands_number(&heatmap->bands, band - 1);
        int rule = is_ruled && ends_core ? MAX(lround(canvas->scale), 1) : 0;
        double share = (value - axis->low) / (axis->high - axis->low);
        guint32 shade = heatmap->shades[share > 0 ? (int)(MIN(share, 1) * (SHADES - 1) + 0.5) : 0];
        for (; y < end_y; y++, pixel += canvas->width) {
            if (y >= end_y - rule)
                *pixel = 0;
            else if (isnan(value))
                *pixel = absent[from_row < end_row && pmon_is_stripe(column, y, canvas->scale)];
            else
                *pixel = shade;
        }
    }
}

static void paint(gint64 from, gint64 end, gpointer data)
{
    const Job *job = data;
    const PmonHistory *history = pmon_dataset_history(job->dataset);
    double pixel_ns = job->heatmap->canvas.pixel_ns;
    for (gint64 column = from; column < end; column++)
        paint_column(job, column, pmon_history_seek(history, ceil(column * pixel_ns)),
                     pmon_history_seek_end(history, ceil((column + 1) * pixel_ns)));
}

static gboolean fit_axis(PmonHeatmap *heatmap, const Job *job, const PmonView *view)
{
    const PmonHistory *history = pmon_dataset_history(job->dataset);
    gint64 from_row = pmon_history_seek(history, view->end_ns - view->span_ns),
           end_row = pmon_history_seek_end(history, view->end_ns);
    PmonStats seen = PMON_NO_STATS;
    for (guint band = 0; band < heatmap->bands.entities->len; band++)
        seen = pmon_stats_pool(seen, band_stats(job, band, from_row, end_row));
    return pmon_value_axis_fit(&heatmap->axis, column_of(heatmap)->axis, seen.min, seen.max,
                               PMON_LEGEND_STEPS_HEIGHT);
}

/* Gives up the pixels that rows came to or left. */
static void follow_history(PmonHeatmap *heatmap, const PmonDataset *dataset)
{
    PmonCanvas *canvas = &heatmap->canvas;
    const PmonHistory *history = pmon_dataset_history(dataset);
    gint64 first_ns = pmon_history_first_ns(history), last_ns = pmon_history_last_ns(history);
    guint generation =
        pmon_history_generation(history, pmon_dataset_series(dataset, 0, heatmap->column));
    if (generation != heatmap->generation)
        pmon_canvas_keep(canvas, 0, 0);
    if (first_ns != heatmap->first_ns)
        pmon_canvas_keep(canvas, pmon_canvas_column_at(canvas, first_ns) + 2, G_MAXINT64);
    if (last_ns != heatmap->last_ns)
        pmon_canvas_keep(canvas, G_MININT64, pmon_canvas_column_at(canvas, heatmap->last_ns) - 1);
    heatmap->generation = generation;
    heatmap->first_ns = first_ns;
    heatmap->last_ns = last_ns;
}

PmonChanges pmon_heatmap_update(PmonHeatmap *heatmap, const PmonDataset *dataset,
                                const PmonView *view, int width, int height, double scale,
                                const PmonStyle *style)
{
    g_return_val_if_fail(scale > 0 && heatmap->bands.schema == pmon_dataset_schema(dataset), 0);
    Job job = {heatmap, dataset};
    PmonChanges changes = 0;
    gboolean resized = pmon_canvas_resize(&heatmap->canvas, width, height, scale);
    pmon_canvas_place(&heatmap->canvas, view);
    resized |= pmon_bands_fit(&heatmap->bands, dataset, heatmap->column, view);
    if (fit_axis(heatmap, &job, view) || resized || !heatmap->is_drawn ||
        !pmon_style_equal(style, &heatmap->style)) {
        pmon_style_copy(&heatmap->style, style);
        pmon_canvas_keep(&heatmap->canvas, 0, 0);
        changes |= PMON_CHANGED_AXIS;
    }
    heatmap->is_drawn = TRUE;
    follow_history(heatmap, dataset);
    if (pmon_canvas_paint(&heatmap->canvas, paint, &job))
        changes |= PMON_CHANGED_PIXELS;
    return changes;
}

cairo_surface_t *pmon_heatmap_surface(const PmonHeatmap *heatmap)
{
    return heatmap->canvas.surface;
}

int pmon_heatmap_band_at(const PmonHeatmap *heatmap, const PmonDataset *dataset, gint64 time_ns,
                         double y, double height)
{
    if (!(y >= 0 && y < height))
        return -1;
    gint64 lines = heatmap->canvas.surface ? heatmap->canvas.height : (gint64)ceil(height);
    gint64 line = y / height * lines, n_bands = heatmap->bands.entities->len, row;
    /* The last band that starts at or above this line of pixels, and those drawn with it. */
    gint64 last = ((line + 1) * n_bands - 1) / lines, best = last;
    if (!pmon_history_row_at(pmon_dataset_history(dataset), time_ns, &row))
        return last;
    Job job = {heatmap, dataset};
    for (gint64 band = last - 1; band >= 0 && band * lines / n_bands == last * lines / n_bands;
         band--) {
        if (strikes_more(heatmap, band_value(&job, band, row, row + 1),
                         band_value(&job, best, row, row + 1)))
            best = band;
    }
    return best;
}

void pmon_heatmap_draw_legend(const PmonHeatmap *heatmap, cairo_t *cr, double width,
                              const PmonStyle *style)
{
    pmon_legend_draw(&heatmap->axis, column_of(heatmap)->unit, cr, width, style);
}
