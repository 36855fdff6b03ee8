#include "ui/offset_track.h"

#include <glib/gi18n-lib.h>

#include "ui/keys.h"
#include "ui/paint.h"

#define HEIGHT 22
#define PADDING 6
#define LEAST_WIDTH 4 /* so that one which is out of view shows on which side it is */

struct _PmonOffsetTrack {
    GtkWidget parent;
    PmonScene *scene;
    PmonLabel label;
    gint64 grabbed_ns; /* the shift when the drag began */
};

G_DEFINE_FINAL_TYPE(PmonOffsetTrack, pmon_offset_track, GTK_TYPE_WIDGET)

static double x_of(PmonOffsetTrack *self, gint64 own_ns)
{
    const PmonTimeline *timeline = pmon_scene_timeline(self->scene);
    gint64 offset_ns = pmon_baseline_offset(pmon_scene_baseline(self->scene), timeline,
                                            pmon_scene_dataset(self->scene));
    return round(
        pmon_view_x(&timeline->view, own_ns + offset_ns, pmon_plot_width(GTK_WIDGET(self))));
}

static void pmon_offset_track_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    static const PmonLabelStyle lettering = {0.8, .keeps_end = TRUE, .opacity = 0.9};
    PmonOffsetTrack *self = PMON_OFFSET_TRACK(widget);
    const PmonBaseline *baseline = pmon_scene_baseline(self->scene);
    if (!baseline)
        return;
    const PmonHistory *history = pmon_dataset_history(baseline->dataset);
    int width = pmon_plot_width(widget);
    double start = x_of(self, pmon_history_first_ns(history)),
           end = x_of(self, pmon_history_last_ns(history));
    double left = CLAMP(start, 0, width - LEAST_WIDTH),
           right = CLAMP(end, left + LEAST_WIDTH, width);
    GdkRGBA ink = pmon_widget_colour(widget);
    pmon_paint_box(snapshot, ink, 0.12, PMON_PLOT_LEFT + left, 1, right - left, HEIGHT - 4);
    pmon_paint_box(snapshot, ink, PMON_BASELINE_OPACITY, PMON_PLOT_LEFT + left, 1, right - left, 1);
    pmon_label_prepare(&self->label, widget, &lettering, width - 2 * PADDING);
    pmon_paint_node(snapshot, self->label.node,
                    PMON_PLOT_LEFT + MIN(left + PADDING, width - PADDING - self->label.width),
                    floor((HEIGHT - 1 - self->label.height) / 2.0));
}

static void refresh(PmonOffsetTrack *self)
{
    const PmonBaseline *baseline = pmon_scene_baseline(self->scene);
    gtk_widget_set_visible(GTK_WIDGET(self), baseline != NULL);
    if (!baseline) {
        pmon_label_set(&self->label, g_strdup(""));
        gtk_accessible_reset_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL);
        return;
    }
    char *text = baseline->shift_ns ? g_strdup_printf(_("%s, shifted by %+.3f s"), baseline->name,
                                                      (double)baseline->shift_ns / 1e9)
                                    : g_strdup_printf(_("%s: drag to shift"), baseline->name);
    if (pmon_label_set(&self->label, text))
        gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                       self->label.text, -1);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void shift(PmonOffsetTrack *self, gint64 shift_ns, gboolean is_dragging)
{
    pmon_scene_timeline(self->scene)->is_dragging = is_dragging;
    if (pmon_scene_baseline(self->scene))
        pmon_scene_baseline(self->scene)->shift_ns = shift_ns / PMON_NS_PER_MS * PMON_NS_PER_MS;
    pmon_scene_moved(self->scene);
}

static void on_drag_begin(PmonOffsetTrack *self)
{
    self->grabbed_ns = pmon_scene_baseline(self->scene)->shift_ns;
}

static void on_drag_update(PmonOffsetTrack *self, double dx)
{
    double pixel_ns =
        (double)pmon_scene_timeline(self->scene)->view.span_ns / pmon_plot_width(GTK_WIDGET(self));
    shift(self, self->grabbed_ns + (gint64)(dx * pixel_ns), TRUE);
}

static void on_drag_end(PmonOffsetTrack *self)
{
    pmon_scene_timeline(self->scene)->is_dragging = FALSE;
    pmon_scene_moved(self->scene);
}

static void on_click(PmonOffsetTrack *self, int n_press)
{
    if (n_press == 2)
        shift(self, self->grabbed_ns = 0, FALSE);
}

static void pmon_offset_track_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_offset_track_parent_class)->css_changed(widget, change);
    pmon_label_forget_layout(&PMON_OFFSET_TRACK(widget)->label);
}

static void pmon_offset_track_finalize(GObject *object)
{
    pmon_label_clear(&PMON_OFFSET_TRACK(object)->label);
    G_OBJECT_CLASS(pmon_offset_track_parent_class)->finalize(object);
}

static void pmon_offset_track_class_init(PmonOffsetTrackClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = pmon_offset_track_finalize;
    GTK_WIDGET_CLASS(klass)->snapshot = pmon_offset_track_snapshot;
    GTK_WIDGET_CLASS(klass)->css_changed = pmon_offset_track_css_changed;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_LABEL);
}

static void pmon_offset_track_init(PmonOffsetTrack *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    gtk_widget_set_size_request(widget, -1, HEIGHT);
    gtk_widget_set_cursor_from_name(widget, "ew-resize");
    gtk_widget_set_tooltip_text(widget,
                                _("The thin line in each graph. Drag it, or press Alt+← and "
                                  "Alt+→; a double click puts it back."));
    GtkGesture *drag = pmon_add_controller(self, gtk_gesture_drag_new(), "drag-begin",
                                           G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
    pmon_add_controller(self, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_click), self);
}

GtkWidget *pmon_offset_track_new(PmonScene *scene)
{
    PmonOffsetTrack *self = g_object_new(PMON_TYPE_OFFSET_TRACK, NULL);
    self->scene = scene;
    pmon_scene_follow(scene, "rows", G_CALLBACK(refresh), self);
    pmon_scene_follow(scene, "moved", G_CALLBACK(refresh), self);
    return GTK_WIDGET(self);
}
