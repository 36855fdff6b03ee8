#include "chart/bands.h"

#include <glib/gi18n-lib.h>

#include "chart/axis.h"

#define NUMBER_HEIGHT 16
#define NAME_PADDING 3
#define NAME_BACKING_OPACITY 0.45

static int compare_entities(gconstpointer left, gconstpointer right, gpointer entities)
{
    const PmonEntity *one = (PmonEntity *)entities + *(const guint *)left,
                     *other = (PmonEntity *)entities + *(const guint *)right;
    return one->core != other->core ? one->core - other->core : one->id - other->id;
}

void pmon_bands_describe(PmonBands *bands, const PmonSchema *schema)
{
    pmon_schema_set(&bands->schema, schema);
    g_clear_pointer(&bands->entities, g_array_unref);
    bands->entities = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint entity = 0; entity < schema->n_entities; entity++)
        g_array_append_val(bands->entities, entity);
    /* Threads stay in the order of their coming, which their numbers need not keep. */
    if (!pmon_schema_has_threads(schema))
        g_array_sort_with_data(bands->entities, compare_entities, schema->entities);
}

void pmon_bands_clear(PmonBands *bands)
{
    g_clear_pointer(&bands->schema, pmon_schema_unref);
    g_clear_pointer(&bands->entities, g_array_unref);
}

gboolean pmon_bands_fit(PmonBands *bands, const PmonDataset *dataset, guint column,
                        const PmonView *view)
{
    if (!pmon_schema_has_threads(bands->schema))
        return FALSE;
    const PmonHistory *history = pmon_dataset_history(dataset);
    gint64 from_row = pmon_history_seek(history, view->end_ns - view->span_ns),
           end_row = pmon_history_seek_end(history, view->end_ns);
    g_autoptr(GArray) seen = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint entity = 0; entity < bands->schema->n_entities; entity++) {
        guint series = pmon_dataset_series(dataset, entity, column);
        if (pmon_history_row_stats(history, series, from_row, end_row).rows)
            g_array_append_val(seen, entity);
    }
    if (!seen->len || (seen->len == bands->entities->len &&
                       !memcmp(seen->data, bands->entities->data, seen->len * sizeof(guint))))
        return FALSE;
    g_array_unref(bands->entities);
    bands->entities = g_steal_pointer(&seen);
    return TRUE;
}

static const PmonEntity *entity_of(const PmonBands *bands, guint band)
{
    return &bands->schema->entities[g_array_index(bands->entities, guint, band)];
}

int pmon_bands_number(const PmonBands *bands, guint band)
{
    const PmonEntity *entity = entity_of(bands, band);
    return entity->core == PMON_NO_CORE ? entity->id : entity->core;
}

/* Every so-manyth of @count labels has room. */
static guint stride_of(guint count, double height)
{
    guint stride = 1;
    while (stride < count && stride * height / count < NUMBER_HEIGHT)
        stride *= 2;
    return stride;
}

void pmon_bands_draw_numbers(const PmonBands *bands, cairo_t *cr, double height,
                             const PmonStyle *style)
{
    guint n_bands = bands->entities->len, n_numbers = 0;
    for (guint band = 0; band < n_bands; band++)
        n_numbers += !band || pmon_bands_number(bands, band) != pmon_bands_number(bands, band - 1);
    guint stride = stride_of(n_numbers, height);
    const char *caption = pmon_schema_has_threads(bands->schema)            ? _("thread")
                          : bands->schema->entities[0].core == PMON_NO_CORE ? _("logical")
                                                                            : _("core");
    pmon_style_draw_label(style, cr, caption, -6, -PMON_CAPTION_HEIGHT / 2.0, 1,
                          -PMON_VALUE_AXIS_WIDTH, -6);
    for (guint band = 0, end = 0, count = 0; band < n_bands; band = end, count++) {
        while (end < n_bands && pmon_bands_number(bands, end) == pmon_bands_number(bands, band))
            end++;
        PmonTick tick = {.y = (band + end) * height / n_bands / 2};
        g_snprintf(tick.label, sizeof tick.label, "%d", pmon_bands_number(bands, band));
        pmon_ticks_draw(&tick, count % stride == 0, cr, height, style);
    }
}

void pmon_bands_draw_names(const PmonBands *bands, cairo_t *cr, double height,
                           const PmonStyle *style)
{
    guint n_bands = pmon_schema_has_threads(bands->schema) ? bands->entities->len : 0;
    for (guint band = 0; band < n_bands; band += stride_of(n_bands, height)) {
        g_autoptr(PangoLayout) layout =
            pmon_style_layout(style, cr, entity_of(bands, band)->name, PMON_LABEL_SIZE, FALSE);
        int width, own_height;
        pango_layout_get_pixel_size(layout, &width, &own_height);
        double top = round((band + 0.5) * height / n_bands - own_height / 2.0);
        top = MAX(MIN(top, height - own_height), 0);
        cairo_set_source_rgba(cr, 0, 0, 0, NAME_BACKING_OPACITY);
        cairo_rectangle(cr, 0, top, width + 2 * NAME_PADDING, own_height);
        cairo_fill(cr);
        cairo_set_source_rgb(cr, 1, 1, 1);
        cairo_move_to(cr, NAME_PADDING, top);
        pango_cairo_show_layout(cr, layout);
        cairo_new_path(cr);
    }
}
