#include "ui/ruler.h"

#include "ui/paint.h"

struct _PmonRuler {
    GtkWidget parent;
    PmonScene *scene;
    PmonTimeAxis drawn;
};

G_DEFINE_FINAL_TYPE(PmonRuler, pmon_ruler, GTK_TYPE_WIDGET)

static void compute_axis(PmonRuler *self, PmonTimeAxis *axis)
{
    int width = pmon_plot_width(GTK_WIDGET(self));
    const PmonTimeline *timeline = pmon_scene_timeline(self->scene);
    PmonTimeBase base = pmon_timeline_base(timeline, pmon_scene_dataset(self->scene));
    pmon_time_axis_init(axis, &timeline->view, base, width);
    if (timeline->hover < 0)
        return;
    double x = timeline->hover * width;
    guint kept = 0;
    for (guint i = 0; i < axis->n_ticks && kept + 1 < PMON_MAX_TIME_TICKS; i++) {
        if (fabs(axis->ticks[i].x - x) > 72)
            axis->ticks[kept++] = axis->ticks[i];
    }
    g_autofree char *label = pmon_time_format(base, pmon_view_time(&timeline->view, x, width),
                                              timeline->view.span_ns / 100);
    axis->ticks[kept].x = x;
    g_strlcpy(axis->ticks[kept].label, label, sizeof axis->ticks[kept].label);
    axis->n_ticks = kept + 1;
}

static void pmon_ruler_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonRuler *self = PMON_RULER(widget);
    int width = gtk_widget_get_width(widget);
    PmonStyle style = pmon_widget_style(widget, 0);
    compute_axis(self, &self->drawn);
    cairo_t *cr = pmon_sketch_begin(widget, width, PMON_TIME_AXIS_HEIGHT);
    cairo_translate(cr, PMON_PLOT_LEFT, 0);
    pmon_time_axis_draw(&self->drawn, cr, pmon_plot_width(widget), &style);
    GskRenderNode *node = pmon_sketch_end(cr, width, PMON_TIME_AXIS_HEIGHT);
    gtk_snapshot_append_node(snapshot, node);
    gsk_render_node_unref(node);
}

static gboolean looks_the_same(const PmonTimeAxis *left, const PmonTimeAxis *right)
{
    for (guint i = 0; i < left->n_ticks && left->n_ticks == right->n_ticks; i++) {
        if (fabs(left->ticks[i].x - right->ticks[i].x) > 0.1 ||
            !g_str_equal(left->ticks[i].label, right->ticks[i].label))
            return FALSE;
    }
    return left->n_ticks == right->n_ticks;
}

static void refresh(PmonRuler *self)
{
    PmonTimeAxis axis;
    compute_axis(self, &axis);
    if (!looks_the_same(&axis, &self->drawn))
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void pmon_ruler_class_init(PmonRulerClass *klass)
{
    GTK_WIDGET_CLASS(klass)->snapshot = pmon_ruler_snapshot;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_PRESENTATION);
}

static void pmon_ruler_init(PmonRuler *self)
{
    gtk_widget_set_size_request(GTK_WIDGET(self), -1, PMON_TIME_AXIS_HEIGHT);
}

GtkWidget *pmon_ruler_new(PmonScene *scene)
{
    PmonRuler *self = g_object_new(PMON_TYPE_RULER, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "rows", G_CALLBACK(refresh), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
