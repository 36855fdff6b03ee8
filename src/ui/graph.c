#include "ui/graph.h"

#include "chart/strip.h"
#include "ui/paint.h"
#include "ui/threshold.h"

struct _PmonGraph {
    PmonPlot parent;
    PmonStrip *strip;
    PmonThreshold *threshold;
    GskRenderNode *picture, *axis;
    PmonChanges changes; /* of the strip, which those nodes lack */
};

G_DEFINE_FINAL_TYPE(PmonGraph, pmon_graph, PMON_TYPE_PLOT)

static void describe(PmonPlot *plot, gboolean is_new_scale)
{
    const PmonSchema *schema = pmon_scene_schema(pmon_plot_scene(plot));
    if (is_new_scale)
        pmon_strip_describe(PMON_GRAPH(plot)->strip, &schema->columns[pmon_plot_column(plot)]);
}

static void draw_axis(PmonGraph *self, int height, const PmonStyle *style)
{
    guint n_ticks;
    const PmonTick *ticks = pmon_strip_ticks(self->strip, &n_ticks);
    pmon_node_replace(&self->axis,
                      pmon_node_of_ticks(GTK_WIDGET(self), ticks, n_ticks, height, style));
}

static void paint_overlay(PmonGraph *self, GtkSnapshot *snapshot, const PmonOverlay *overlay,
                          const GdkRectangle *area, const PmonStyle *style)
{
    cairo_t *cr = pmon_sketch_begin(GTK_WIDGET(self), area->width, area->height);
    PmonPlotArea room = {cr, area->width, area->height, pmon_widget_scale(GTK_WIDGET(self))};
    pmon_overlay_draw(overlay, &room, pmon_strip_axis(self->strip), style);
    g_autoptr(GskRenderNode) node = pmon_sketch_end(cr, area->width, area->height);
    pmon_paint_node(snapshot, node, area->x, area->y);
}

static PmonOverlay overlay_of(PmonPlot *plot)
{
    PmonScene *scene = pmon_plot_scene(plot);
    return pmon_baseline_overlay(pmon_scene_baseline(scene), pmon_scene_timeline(scene),
                                 pmon_scene_dataset(scene), pmon_plot_column(plot));
}

static PmonChanges update_strip(PmonPlot *plot, const PmonOverlay *overlay,
                                const GdkRectangle *area, const PmonStyle *style)
{
    PmonGraph *self = PMON_GRAPH(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    const PmonDataset *dataset = pmon_scene_dataset(scene);
    pmon_strip_include(self->strip, fmin(pmon_threshold_of(plot), overlay->min),
                       fmax(pmon_threshold_of(plot), overlay->max));
    PmonChanges changes = pmon_strip_update(
        self->strip, pmon_dataset_history(dataset),
        pmon_dataset_series(dataset, 0, pmon_plot_column(plot)), &pmon_scene_timeline(scene)->view,
        area->width, area->height, pmon_widget_scale(GTK_WIDGET(plot)), style);
    self->changes |= changes;
    return changes;
}

static PmonRedraw advance(PmonPlot *plot, const GdkRectangle *area, const PmonStyle *style,
                          cairo_surface_t **picture)
{
    if (pmon_scene_baseline(pmon_plot_scene(plot)))
        return PMON_REDRAW_ALL;
    PmonOverlay none = overlay_of(plot);
    PmonChanges changes = update_strip(plot, &none, area, style);
    *picture = pmon_strip_surface(PMON_GRAPH(plot)->strip);
    return !changes                                                         ? PMON_REDRAW_NOTHING
           : changes & PMON_CHANGED_AXIS || !isnan(pmon_threshold_of(plot)) ? PMON_REDRAW_ALL
                                                                            : PMON_REDRAW_PICTURE;
}

static void paint(PmonPlot *plot, GtkSnapshot *snapshot, const GdkRectangle *area,
                  const PmonStyle *style)
{
    PmonGraph *self = PMON_GRAPH(plot);
    PmonOverlay overlay = overlay_of(plot);
    update_strip(plot, &overlay, area, style);
    if (self->changes & PMON_CHANGED_PIXELS)
        pmon_node_replace(&self->picture, pmon_node_from_surface(pmon_strip_surface(self->strip),
                                                                 area->width, area->height));
    if (self->changes & PMON_CHANGED_AXIS)
        draw_axis(self, area->height, style);
    self->changes = 0;
    pmon_paint_node(snapshot, self->axis, 0, area->y - PMON_TICK_OVERHANG);
    pmon_paint_node(snapshot, self->picture, area->x, area->y);
    if (!isnan(overlay.min))
        paint_overlay(self, snapshot, &overlay, area, style);
    pmon_threshold_paint(self->threshold, snapshot, area, style);
}

static PmonValueAxis *axis(PmonPlot *plot)
{
    return pmon_strip_axis(PMON_GRAPH(plot)->strip);
}

static void pmon_graph_finalize(GObject *object)
{
    PmonGraph *self = PMON_GRAPH(object);
    g_clear_pointer(&self->picture, gsk_render_node_unref);
    g_clear_pointer(&self->axis, gsk_render_node_unref);
    pmon_strip_free(self->strip);
    pmon_threshold_free(self->threshold);
    G_OBJECT_CLASS(pmon_graph_parent_class)->finalize(object);
}

static void pmon_graph_class_init(PmonGraphClass *klass)
{
    PmonPlotClass *plot_class = PMON_PLOT_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_graph_finalize;
    plot_class->describe = describe;
    plot_class->paint = paint;
    plot_class->axis = axis;
    plot_class->advance = advance;
}

static void pmon_graph_init(PmonGraph *self)
{
    self->strip = pmon_strip_new();
    self->threshold = pmon_threshold_new(PMON_PLOT(self));
}
