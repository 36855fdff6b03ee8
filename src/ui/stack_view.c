#include "ui/stack_view.h"

#include "chart/stack.h"
#include "ui/paint.h"

struct _PmonStackView {
    PmonPlot parent;
    PmonStack *stack;
    GArray *columns;
    GskRenderNode *picture, *axis;
    double pointer_y; /* negative while it is not on the picture */
};

G_DEFINE_FINAL_TYPE(PmonStackView, pmon_stack_view, PMON_TYPE_PLOT)

static void describe(PmonPlot *plot, gboolean is_new_scale)
{
    PmonStackView *self = PMON_STACK_VIEW(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    const PmonTree *tree = pmon_scene_tree(scene);
    guint series[PMON_MAX_LAYERS];
    g_array_set_size(self->columns, 0);
    for (int i = 0; i < pmon_tree_size(tree) && self->columns->len < PMON_MAX_LAYERS; i++) {
        int column = pmon_node_column(pmon_tree_node(tree, i), pmon_scene_schema(scene));
        if (pmon_tree_node(tree, i)->level > 1 || column < 0)
            continue;
        series[self->columns->len] = pmon_dataset_series(pmon_scene_dataset(scene), 0, column);
        g_array_append_val(self->columns, column);
    }
    pmon_stack_set_layers(self->stack, series, self->columns->len);
}

static void paint(PmonPlot *plot, GtkSnapshot *snapshot, const GdkRectangle *area,
                  const PmonStyle *style)
{
    PmonStackView *self = PMON_STACK_VIEW(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    if (style->grey)
        return;
    PmonChanges changes =
        pmon_stack_update(self->stack, pmon_dataset_history(pmon_scene_dataset(scene)),
                          &pmon_scene_timeline(scene)->view, area->width, area->height,
                          pmon_widget_scale(GTK_WIDGET(plot)), style);
    if (changes & PMON_CHANGED_PIXELS)
        pmon_node_replace(&self->picture, pmon_node_from_surface(pmon_stack_surface(self->stack),
                                                                 area->width, area->height));
    if (changes & PMON_CHANGED_AXIS) {
        PmonTick ticks[PMON_MAX_TICKS];
        guint n_ticks =
            pmon_value_axis_ticks(pmon_stack_axis(self->stack), "%", area->height, ticks);
        pmon_node_replace(
            &self->axis, pmon_node_of_ticks(GTK_WIDGET(plot), ticks, n_ticks, area->height, style));
    }
    pmon_paint_node(snapshot, self->axis, 0, area->y - PMON_TICK_OVERHANG);
    pmon_paint_node(snapshot, self->picture, area->x, area->y);
}

static PmonValueAxis *axis(PmonPlot *plot)
{
    return pmon_stack_axis(PMON_STACK_VIEW(plot)->stack);
}

static void point(PmonPlot *plot, double y)
{
    PMON_STACK_VIEW(plot)->pointer_y = y;
}

static int layer_under_pointer(PmonStackView *self)
{
    PmonScene *scene = pmon_plot_scene(PMON_PLOT(self));
    const PmonTimeline *timeline = pmon_scene_timeline(scene);
    const PmonDataset *dataset = pmon_scene_dataset(scene);
    if (self->pointer_y < 0 || timeline->hover < 0)
        return -1;
    double percent = 100 * (1 - self->pointer_y / MAX(pmon_plot_area(PMON_PLOT(self)).height, 1));
    return pmon_stack_layer_at(self->stack, pmon_dataset_history(dataset),
                               pmon_timeline_time_at(timeline, dataset, timeline->hover), percent);
}

static guint choose_column(PmonPlot *plot)
{
    PmonStackView *self = PMON_STACK_VIEW(plot);
    PmonScene *scene = pmon_plot_scene(plot);
    describe(plot, FALSE);
    int layer = layer_under_pointer(self);
    if (layer >= 0)
        return g_array_index(self->columns, guint, layer);
    g_auto(PmonDiagnosis) diagnosis = pmon_scene_diagnose(scene);
    int largest = 0;
    for (int i = 0; i < pmon_tree_size(diagnosis.tree); i++) {
        gboolean is_top = pmon_tree_node(diagnosis.tree, i)->level == 1;
        if (is_top && (diagnosis.leader == PMON_NO_NODE
                           ? diagnosis.figures[i].share > diagnosis.figures[largest].share
                           : pmon_tree_leads_to(diagnosis.tree, i, diagnosis.leader)))
            largest = i;
    }
    return self->columns->len
               ? (guint)MAX(0, pmon_node_column(pmon_tree_node(diagnosis.tree, largest),
                                                pmon_scene_schema(scene)))
               : 0;
}

static gboolean activate(PmonPlot *plot)
{
    return TRUE;
}

const GArray *pmon_stack_view_columns(PmonStackView *self)
{
    return self->columns;
}

static void pmon_stack_view_finalize(GObject *object)
{
    PmonStackView *self = PMON_STACK_VIEW(object);
    pmon_node_replace(&self->picture, NULL);
    pmon_node_replace(&self->axis, NULL);
    g_array_unref(self->columns);
    pmon_stack_free(self->stack);
    G_OBJECT_CLASS(pmon_stack_view_parent_class)->finalize(object);
}

static void pmon_stack_view_class_init(PmonStackViewClass *klass)
{
    PmonPlotClass *plot_class = PMON_PLOT_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_stack_view_finalize;
    plot_class->is_opaque = TRUE;
    plot_class->describe = describe;
    plot_class->paint = paint;
    plot_class->axis = axis;
    plot_class->point = point;
    plot_class->choose_column = choose_column;
    plot_class->activate = activate;
}

static void pmon_stack_view_init(PmonStackView *self)
{
    self->stack = pmon_stack_new();
    self->columns = g_array_new(FALSE, FALSE, sizeof(guint));
    self->pointer_y = -1;
}
