#include "ui/heat_view.h"

#include <glib/gi18n-lib.h>

#include "chart/heatmap.h"
#include "chart/readout.h"
#include "ui/keys.h"
#include "ui/launch.h"
#include "ui/paint.h"

#define NO_BAND (-1)
#define NO_MARK (-1)
#define NAMES_WIDTH 200
#define LEGEND_ROOM (PMON_LEGEND_HEIGHT + 2)

struct _PmonHeatView {
    PmonPlot parent;
    PmonHeatmap *map;
    int marked; /* the ID of the entity under the pointer or the keyboard, whose band may move */
    GskRenderNode *picture, *numbers, *names, *legend;
};

G_DEFINE_FINAL_TYPE(PmonHeatView, pmon_heat_view, PMON_TYPE_PLOT)

static void describe(PmonPlot *plot, gboolean is_new_scale)
{
    PmonHeatView *self = PMON_HEAT_VIEW(plot);
    const PmonSchema *schema = pmon_scene_schema(pmon_plot_scene(plot));
    const PmonSchema *earlier = pmon_heatmap_bands(self->map)->schema;
    if (earlier && pmon_schema_has_threads(earlier) != pmon_schema_has_threads(schema))
        self->marked = NO_MARK;
    pmon_heatmap_describe(self->map, schema, pmon_plot_column(plot));
}

static int count_bands(const PmonHeatView *self)
{
    return pmon_heatmap_bands(self->map)->entities->len;
}

static const PmonEntity *entity_in(const PmonHeatView *self, int band)
{
    return &pmon_heatmap_bands(self->map)->schema->entities[pmon_heatmap_entity(self->map, band)];
}

static int marked_band(const PmonHeatView *self)
{
    int band = self->marked == NO_MARK ? NO_BAND : count_bands(self) - 1;
    while (band != NO_BAND && entity_in(self, band)->id != self->marked)
        band--;
    return band;
}

static void draw_surround(PmonHeatView *self, const GdkRectangle *area, const PmonStyle *style)
{
    const PmonBands *bands = pmon_heatmap_bands(self->map);
    int height = PMON_CAPTION_HEIGHT + area->height;
    cairo_t *cr = pmon_sketch_begin(GTK_WIDGET(self), PMON_PLOT_LEFT, height);
    cairo_translate(cr, PMON_PLOT_LEFT, PMON_CAPTION_HEIGHT);
    pmon_bands_draw_numbers(bands, cr, area->height, style);
    pmon_node_replace(&self->numbers, pmon_sketch_end(cr, PMON_PLOT_LEFT, height));
    pmon_node_replace(&self->names, NULL);
    if (pmon_schema_has_threads(bands->schema)) {
        cr = pmon_sketch_begin(GTK_WIDGET(self), NAMES_WIDTH, area->height);
        pmon_bands_draw_names(bands, cr, area->height, style);
        self->names = pmon_sketch_end(cr, NAMES_WIDTH, area->height);
    }
    cr = pmon_sketch_begin(GTK_WIDGET(self), area->width, PMON_LEGEND_HEIGHT);
    pmon_heatmap_draw_legend(self->map, cr, area->width, style);
    pmon_node_replace(&self->legend, pmon_sketch_end(cr, area->width, PMON_LEGEND_HEIGHT));
}

static void paint(PmonPlot *plot, GtkSnapshot *snapshot, const GdkRectangle *area,
                  const PmonStyle *style)
{
    PmonHeatView *self = PMON_HEAT_VIEW(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    PmonChanges changes =
        pmon_heatmap_update(self->map, pmon_scene_dataset(scene), &pmon_scene_timeline(scene)->view,
                            area->width, area->height, pmon_widget_scale(GTK_WIDGET(plot)), style);
    if (changes & PMON_CHANGED_AXIS)
        draw_surround(self, area, style);
    if (changes & PMON_CHANGED_PIXELS)
        pmon_node_replace(&self->picture, pmon_node_from_surface(pmon_heatmap_surface(self->map),
                                                                 area->width, area->height));
    pmon_paint_node(snapshot, self->legend, area->x, area->y - LEGEND_ROOM);
    pmon_paint_node(snapshot, self->numbers, 0, area->y - PMON_CAPTION_HEIGHT);
    /* The reason for a grey map must be legible on it. */
    if (style->grey)
        gtk_snapshot_push_opacity(snapshot, 0.25);
    pmon_paint_node(snapshot, self->picture, area->x, area->y);
    pmon_paint_node(snapshot, self->names, area->x, area->y);
    if (style->grey)
        gtk_snapshot_pop(snapshot);
    double band_height = (double)area->height / count_bands(self);
    int marked = marked_band(self);
    if (marked != NO_BAND)
        pmon_paint_box(snapshot, pmon_widget_colour(GTK_WIDGET(plot)), 1, area->x + area->width + 2,
                       area->y + floor(marked * band_height), 4, MAX(2, floor(band_height)));
}

static PmonValueAxis *axis(PmonPlot *plot)
{
    return pmon_heatmap_axis(PMON_HEAT_VIEW(plot)->map);
}

static void mark(PmonHeatView *self, int band)
{
    int id = band == NO_BAND ? NO_MARK : entity_in(self, band)->id;
    if (id != self->marked) {
        self->marked = id;
        pmon_plot_refresh(PMON_PLOT(self), TRUE);
    }
}

static void point(PmonPlot *plot, double y)
{
    PmonHeatView *self = PMON_HEAT_VIEW(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    const PmonTimeline *timeline = pmon_scene_timeline(scene);
    /* The pointer also leaves when the map gives way to the graphs. */
    if (!gtk_widget_get_mapped(GTK_WIDGET(plot)) || !pmon_schema_is_split(pmon_scene_schema(scene)))
        self->marked = NO_MARK;
    else
        mark(self, pmon_heatmap_band_at(self->map, pmon_scene_dataset(scene),
                                        pmon_view_time(&timeline->view, timeline->hover, 1), y,
                                        pmon_plot_area(plot).height));
}

static guint entity(PmonPlot *plot)
{
    PmonHeatView *self = PMON_HEAT_VIEW(plot);
    int band = marked_band(self);
    return band == NO_BAND ? PMON_ALL_ENTITIES : pmon_heatmap_entity(self->map, band);
}

static gboolean activate(PmonPlot *plot)
{
    PmonScene *scene = pmon_plot_scene(plot);
    PmonControls *controls = pmon_scene_controls(scene);
    if (!controls || entity(plot) == PMON_ALL_ENTITIES)
        return FALSE;
    const PmonEntity *chosen = &pmon_scene_schema(scene)->entities[entity(plot)];
    const PmonCore *own = pmon_controls_watched(controls)->core;
    if (chosen->kind == PMON_ENTITY_THREAD)
        pmon_launch_thread(scene, chosen->id);
    else if (own && (int)own->index == chosen->core)
        pmon_controls_show(controls, PMON_VIEW_GRAPHS);
    else
        pmon_launch_core(scene, chosen->core);
    return TRUE;
}

static const char *hint(PmonPlot *plot)
{
    return pmon_schema_has_threads(pmon_scene_schema(pmon_plot_scene(plot)))
               ? _("Each band is a thread. Click one to graph it in a new window.")
               : _("Each band is a logical CPU. Click one to open its core's window.");
}

static gboolean on_key(PmonHeatView *self, guint key)
{
    if (key != GDK_KEY_Up && key != GDK_KEY_Down)
        return GDK_EVENT_PROPAGATE;
    int band = marked_band(self) + (key == GDK_KEY_Up ? -1 : 1);
    mark(self, CLAMP(band, NO_BAND, count_bands(self) - 1));
    return GDK_EVENT_STOP;
}

static void pmon_heat_view_finalize(GObject *object)
{
    PmonHeatView *self = PMON_HEAT_VIEW(object);
    pmon_node_replace(&self->picture, NULL);
    pmon_node_replace(&self->numbers, NULL);
    pmon_node_replace(&self->names, NULL);
    pmon_node_replace(&self->legend, NULL);
    pmon_heatmap_free(self->map);
    G_OBJECT_CLASS(pmon_heat_view_parent_class)->finalize(object);
}

static void pmon_heat_view_class_init(PmonHeatViewClass *klass)
{
    PmonPlotClass *plot_class = PMON_PLOT_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_heat_view_finalize;
    plot_class->legend_height = LEGEND_ROOM;
    plot_class->is_opaque = TRUE;
    plot_class->describe = describe;
    plot_class->paint = paint;
    plot_class->axis = axis;
    plot_class->point = point;
    plot_class->entity = entity;
    plot_class->activate = activate;
    plot_class->hint = hint;
}

static void pmon_heat_view_init(PmonHeatView *self)
{
    pmon_add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                        self);
    self->map = pmon_heatmap_new();
    self->marked = NO_MARK;
}
