#include "ui/ruler.h"

#include "ui/jumps.h"
#include "ui/keys.h"
#include "ui/paint.h"

#define MARK_SIZE 6

struct _PmonRuler {
    GtkWidget parent;
    PmonScene *scene;
    PmonTimeAxis drawn;
    gboolean has_drawn_marks;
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

static const PmonSpike *spike_at(PmonRuler *self, guint index)
{
    return pmon_trigger_spike(pmon_session_trigger(pmon_scene_session(self->scene)), index);
}

/* From the plots' left edge. FALSE if it is out of view. */
static gboolean place_mark(PmonRuler *self, const PmonSpike *spike, double *left, double *right)
{
    const PmonView *view = &pmon_scene_timeline(self->scene)->view;
    int width = pmon_plot_width(GTK_WIDGET(self));
    *left = MAX(pmon_view_x(view, spike->from_ns, width), 0);
    *right = MIN(pmon_view_x(view, spike->to_ns, width), width);
    return *left <= *right;
}

/* The last one within reach of @x, or NULL. */
static const PmonSpike *find_mark(PmonRuler *self, double x, double reach)
{
    const PmonSpike *found = NULL, *spike;
    double left, right;
    for (guint i = 0; (spike = spike_at(self, i)); i++) {
        if (place_mark(self, spike, &left, &right) && x - PMON_PLOT_LEFT >= left - reach &&
            x - PMON_PLOT_LEFT <= right + reach)
            found = spike;
    }
    return found;
}

/* A triangle that points at the plots, as wide at its tip as the spike is long. */
static void draw_marks(PmonRuler *self, cairo_t *cr, const PmonStyle *style)
{
    const PmonSpike *spike;
    double left, right;
    for (guint i = 0; (spike = spike_at(self, i)); i++) {
        if (!place_mark(self, spike, &left, &right))
            continue;
        cairo_move_to(cr, left, 0);
        cairo_line_to(cr, right, 0);
        cairo_line_to(cr, right + MARK_SIZE, MARK_SIZE);
        cairo_line_to(cr, left - MARK_SIZE, MARK_SIZE);
        cairo_close_path(cr);
    }
    pmon_style_use(style, PMON_INK_CATCH, cr);
    cairo_fill(cr);
}

static gboolean shows_marks(PmonRuler *self)
{
    return find_mark(self, 0, INFINITY) != NULL;
}

static void on_click(PmonRuler *self, int n_press, double x, double y)
{
    const PmonSpike *spike = find_mark(self, x, 0);
    spike = spike ? spike : find_mark(self, x, MARK_SIZE);
    if (spike)
        pmon_jump_to_spike(self->scene, spike);
}

static void on_motion(PmonRuler *self, double x, double y)
{
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                    find_mark(self, x, MARK_SIZE) ? "pointer" : NULL);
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
    draw_marks(self, cr, &style);
    self->has_drawn_marks = shows_marks(self);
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
    if (!looks_the_same(&axis, &self->drawn) || self->has_drawn_marks || shows_marks(self))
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
    pmon_add_controller(self, gtk_gesture_click_new(), "released", G_CALLBACK(on_click), self);
    pmon_add_controller(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion),
                        self);
}

GtkWidget *pmon_ruler_new(PmonScene *scene)
{
    PmonRuler *self = g_object_new(PMON_TYPE_RULER, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "rows", G_CALLBACK(refresh), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
