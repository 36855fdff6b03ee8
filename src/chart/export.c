#include "chart/export.h"

#include <glib/gi18n-lib.h>

#include "chart/heatmap.h"
#include "chart/outline.h"
#include "chart/raster.h"
#include "chart/readout.h"

#define MARGIN 16
#define HEADING_HEIGHT 26
#define SUBHEADING_HEIGHT 18
#define TITLE_HEIGHT 44
#define MIN_PLOT_HEIGHT 48
#define MIN_WIDTH 360
#define PLOT_LEFT (PMON_VALUE_AXIS_WIDTH + 4)
#define SVG_DETAIL 2 /* points for each logical pixel, so that it bears enlarging */

typedef struct {
    const PmonPicture *picture;
    PmonTimeline timeline; /* standing still */
    gboolean is_heat_map;
    int width, height, top;
    PmonPlotArea area;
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

static void draw_title(const Sheet *sheet, const PmonColumn *column, const PmonReadout *readout,
                       const PmonStyle *style)
{
    cairo_t *cr = sheet->area.cr;
    double width = sheet->area.width, room = width;
    /* The notes say whose numbers these are, so they must not be the part that is cut. */
    g_autofree char *notes = pmon_column_notes(column);
    if (notes)
        room -=
            8 + draw_text(cr, style, PMON_INK_LABEL, notes, PMON_LABEL_SIZE, width, -20, 1, room);
    draw_text(cr, style, PMON_INK_TEXT, column->title, 13, 0, -20, 0, room);
    if (readout->detail_scope) {
        g_autofree char *figures = g_strjoin(":   ", readout->detail_scope, readout->detail, NULL);
        draw_text(cr, style, PMON_INK_LABEL, figures, PMON_LABEL_SIZE, 0, -5, 0, width);
    }
}

static void draw_reason(const PmonPlotArea *area, const char *reason, const PmonStyle *style)
{
    g_autoptr(PangoLayout) layout = pmon_style_layout(style, area->cr, reason, 12, FALSE);
    pango_layout_set_width(layout, (area->width - 2 * MARGIN) * PANGO_SCALE);
    pango_layout_set_height(layout, area->height * PANGO_SCALE);
    pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
    int height;
    pango_layout_get_pixel_size(layout, NULL, &height);
    pmon_style_use(style, PMON_INK_LABEL, area->cr);
    cairo_move_to(area->cr, MARGIN, round((area->height - height) / 2.0));
    pango_cairo_show_layout(area->cr, layout);
    cairo_new_path(area->cr);
}

static void draw_selection(const Sheet *sheet, const PmonStyle *style)
{
    const PmonPlotArea *area = &sheet->area;
    gint64 from_ns, to_ns;
    if (!pmon_timeline_selection(&sheet->timeline, sheet->picture->dataset, &from_ns, &to_ns))
        return;
    double left = CLAMP(pmon_view_x(&sheet->timeline.view, from_ns, area->width), 0, area->width),
           right = CLAMP(pmon_view_x(&sheet->timeline.view, to_ns, area->width), 0, area->width);
    PmonColour ink =
        sheet->is_heat_map ? (PmonColour){1, 1, 1, 2} : pmon_style_colour(style, PMON_INK_TEXT);
    cairo_set_source_rgba(area->cr, ink.red, ink.green, ink.blue, ink.alpha * 0.12);
    cairo_rectangle(area->cr, left, 0, right - left, area->height);
    cairo_fill(area->cr);
}

/* FALSE if the period has no values. */
static gboolean draw_strip(const Sheet *sheet, const PmonPicturePlot *plot, const PmonStyle *style)
{
    const PmonDataset *dataset = sheet->picture->dataset;
    const PmonColumn *column = &pmon_dataset_schema(dataset)->columns[plot->column];
    const PmonHistory *history = pmon_dataset_history(dataset);
    const PmonView *view = &sheet->timeline.view;
    const PmonPlotArea *area = &sheet->area;
    guint series = pmon_dataset_series(dataset, 0, plot->column);
    pmon_style_use(style, PMON_INK_PANEL, area->cr);
    cairo_rectangle(area->cr, 0, 1, area->width, area->height - 2);
    cairo_fill(area->cr);
    PmonStats stats =
        pmon_history_stats(history, series, view->end_ns - view->span_ns, view->end_ns);
    if (!stats.rows)
        return FALSE;
    PmonValueAxis axis = plot->axis;
    PmonOverlay overlay =
        pmon_baseline_overlay(sheet->picture->baseline, &sheet->timeline, dataset, plot->column);
    pmon_value_axis_fit(&axis, column->axis, fmin(stats.min, overlay.min),
                        fmax(stats.max, overlay.max), area->height);
    PmonTick ticks[PMON_MAX_TICKS];
    guint n_ticks = pmon_value_axis_ticks(&axis, column->unit, area->height, ticks);
    for (guint i = 0; i < n_ticks; i++) {
        pmon_style_use(style, pmon_grid_ink(&axis, &ticks[i]), area->cr);
        cairo_rectangle(area->cr, 0, round(ticks[i].y - 0.5), area->width, 1);
        cairo_fill(area->cr);
    }
    pmon_ticks_draw(ticks, n_ticks, area->cr, area->height, style);
    pmon_outline_draw(area, history, series, view, &axis, style);
    pmon_overlay_draw(&overlay, area, &axis, style);
    return TRUE;
}

static void draw_heat_map(const Sheet *sheet, const PmonPicturePlot *plot, const PmonStyle *style)
{
    const PmonDataset *dataset = sheet->picture->dataset;
    const PmonPlotArea *area = &sheet->area;
    g_autoptr(PmonHeatmap) map = pmon_heatmap_new();
    pmon_heatmap_describe(map, pmon_dataset_schema(dataset), plot->column);
    *pmon_heatmap_axis(map) = plot->axis;
    pmon_heatmap_update(map, dataset, &sheet->timeline.view, area->width, area->height,
                        area->detail, style);
    pmon_bands_draw_numbers(pmon_heatmap_bands(map), area->cr, area->height, style);
    cairo_save(area->cr);
    cairo_set_source_surface(area->cr, pmon_heatmap_surface(map), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(area->cr), CAIRO_FILTER_NEAREST);
    cairo_paint(area->cr);
    pmon_bands_draw_names(pmon_heatmap_bands(map), area->cr, area->height, style);
    cairo_translate(area->cr, 0, area->height + PMON_TIME_AXIS_HEIGHT);
    pmon_heatmap_draw_legend(map, area->cr, area->width, style);
    cairo_restore(area->cr);
}

/* The origin is the plot's upper left corner. */
static void draw_plot(const Sheet *sheet, guint number)
{
    const PmonPicture *picture = sheet->picture;
    const PmonPicturePlot *plot = &picture->plots[number];
    g_auto(PmonReadout) readout =
        pmon_readout_of_period(picture->dataset, &sheet->timeline, PMON_ALL_ENTITIES, plot->column);
    PmonStyle style = picture->style;
    style.colour = number;
    style.grey = readout.reason != NULL;
    draw_title(sheet, &pmon_dataset_schema(picture->dataset)->columns[plot->column], &readout,
               &style);
    const char *reason = readout.reason;
    if (sheet->is_heat_map)
        draw_heat_map(sheet, plot, &style);
    else if (!draw_strip(sheet, plot, &style) && !reason)
        reason = _("This period has no values.");
    draw_selection(sheet, &style);
    if (reason)
        draw_reason(&sheet->area, reason, &style);
}

static void draw_sheet(cairo_t *cr, gpointer data)
{
    Sheet *sheet = data;
    const PmonPicture *picture = sheet->picture;
    PmonStyle style = picture->style;
    style.grey = FALSE;
    sheet->area.cr = cr;
    if (!sheet->area.detail)
        cairo_surface_get_device_scale(cairo_get_target(cr), &sheet->area.detail, NULL);

    pmon_style_use(&style, PMON_INK_PAPER, cr);
    cairo_paint(cr);
    cairo_translate(cr, PLOT_LEFT, 0);
    int width = sheet->area.width;
    draw_text(cr, &style, PMON_INK_TEXT, picture->heading, 16, 0, MARGIN + 14, 0, width);
    if (picture->subheading)
        draw_text(cr, &style, PMON_INK_LABEL, picture->subheading, 12, 0, MARGIN + 32, 0, width);
    cairo_translate(cr, 0, sheet->top);
    for (guint i = 0; i < picture->n_plots; i++) {
        cairo_translate(cr, 0, TITLE_HEIGHT);
        draw_plot(sheet, i);
        cairo_translate(cr, 0, sheet->area.height);
    }
    PmonTimeAxis axis;
    pmon_time_axis_init(&axis, &sheet->timeline.view,
                        pmon_timeline_base(&sheet->timeline, picture->dataset), width);
    pmon_time_axis_draw(&axis, cr, width, &style);
}

static Sheet lay_out(const PmonPicture *picture)
{
    Sheet sheet = {
        .picture = picture,
        .timeline = picture->timeline,
        .is_heat_map = pmon_schema_is_split(pmon_dataset_schema(picture->dataset)),
        .width = MAX(picture->width, MIN_WIDTH),
        .top = HEADING_HEIGHT + 8 + (picture->subheading ? SUBHEADING_HEIGHT : 0),
    };
    sheet.timeline.view.live = FALSE;
    int count = MAX(picture->n_plots, 1);
    int frame = sheet.top + PMON_TIME_AXIS_HEIGHT + MARGIN / 2 +
                (sheet.is_heat_map ? PMON_LEGEND_HEIGHT : 0);
    sheet.area.width = sheet.width - PLOT_LEFT - MARGIN;
    sheet.area.height = MAX((picture->height - frame) / count - TITLE_HEIGHT, MIN_PLOT_HEIGHT);
    sheet.height = MAX(picture->height, frame + count * (sheet.area.height + TITLE_HEIGHT));
    return sheet;
}

gboolean pmon_picture_export(const PmonPicture *picture, PmonPictureFormat format, const char *path,
                             GError **error)
{
    Sheet sheet = lay_out(picture);
    sheet.area.detail = format == PMON_PICTURE_SVG ? SVG_DETAIL : 0;
    return pmon_drawing_save(&(PmonDrawing){.format = format,
                                            .width = sheet.width,
                                            .height = sheet.height,
                                            .scale = picture->scale,
                                            .draw = draw_sheet,
                                            .data = &sheet},
                             path, error);
}
