/* The pointer and the keyboard on the graphs: click, drag, wheel, hover and arrows. */
#include "ui/paint.h"
#include "ui/window.h"

#define DRAG_THRESHOLD 5
#define WHEEL_ZOOM 1.25
#define KEY_ZOOM 2.0
#define PAN_STEP 0.1
#define SELECT_STEP 0.025

static gint64 first_ns(const PmonWindow *self)
{
    return pmon_history_first_ns(self->session->history);
}

static gint64 last_ns(const PmonWindow *self)
{
    return pmon_history_last_ns(self->session->history);
}

static gint64 within_history(const PmonWindow *self, gint64 time_ns)
{
    return CLAMP(time_ns, first_ns(self), last_ns(self));
}

/* As a share of the plots' width; outside 0 to 1 beside them. */
static double share_at(const PmonWindow *self, double x)
{
    return (x - PMON_PLOT_LEFT) / pmon_plot_width(GTK_WIDGET(self->graphs[0]));
}

static gint64 time_at(const PmonWindow *self, double x)
{
    return within_history(self,
                          pmon_view_time(&self->timeline.view, CLAMP(share_at(self, x), 0, 1), 1));
}

static GtkWidget *widget_of(gpointer controller)
{
    return gtk_event_controller_get_widget(controller);
}

static void make_target(PmonWindow *self, GtkWidget *widget)
{
    if (PMON_IS_GRAPH(widget))
        self->target = pmon_graph_index(PMON_GRAPH(widget));
    gtk_widget_grab_focus(widget);
}

static void on_drag_begin(GtkGestureDrag *drag, double x, double y, PmonWindow *self)
{
    make_target(self, widget_of(drag));
    self->drag_x = x;
    self->drag_ns = time_at(self, x);
}

static void on_drag_update(GtkGestureDrag *drag, double dx, double dy, PmonWindow *self)
{
    self->is_dragging |= fabs(dx) >= DRAG_THRESHOLD;
    if (!self->is_dragging)
        return;
    self->timeline.anchor_ns = self->drag_ns;
    self->timeline.cursor_ns = time_at(self, self->drag_x + dx);
    pmon_window_refresh_timeline(self);
}

static void on_drag_end(GtkGestureDrag *drag, double dx, double dy, PmonWindow *self)
{
    double x, y;
    if (self->is_dragging) {
        self->is_dragging = FALSE;
        pmon_window_refresh_timeline(self);
    } else if (gtk_gesture_drag_get_start_point(drag, &x, &y)) {
        pmon_window_pop_up_events(self, widget_of(drag), x, y);
    }
}

static void on_context_click(GtkGestureClick *click, int n_press, double x, double y,
                             PmonWindow *self)
{
    make_target(self, widget_of(click));
    gtk_gesture_set_state(GTK_GESTURE(click), GTK_EVENT_SEQUENCE_CLAIMED);
    pmon_window_pop_up_settings(self, widget_of(click), x, y);
}

void pmon_window_add_context_click(PmonWindow *self, GtkWidget *widget)
{
    GtkGesture *click = gtk_gesture_click_new();
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), GDK_BUTTON_SECONDARY);
    g_signal_connect(click, "released", G_CALLBACK(on_context_click), self);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
}

static void set_hover(PmonWindow *self, double hover)
{
    if (hover == self->timeline.hover || !self->session->listener)
        return;
    self->timeline.hover = hover;
    pmon_window_refresh_timeline(self);
}

static void on_motion(GtkEventController *motion, double x, double y, PmonWindow *self)
{
    double share = share_at(self, x);
    self->pointer_x = x;
    set_hover(self,
              share >= 0 && share <= 1 && pmon_graph_is_on_plot(PMON_GRAPH(widget_of(motion)), y)
                  ? share
                  : -1);
}

static void on_leave(PmonWindow *self)
{
    set_hover(self, -1);
}

static gboolean on_scroll(GtkEventController *scroll, double dx, double dy, PmonWindow *self)
{
    /* A touchpad reports pixels, and a wheel notches. */
    double notches = gtk_event_controller_scroll_get_unit(GTK_EVENT_CONTROLLER_SCROLL(scroll)) ==
                             GDK_SCROLL_UNIT_WHEEL
                         ? 1
                         : 0.04;
    gboolean shift = gtk_event_controller_get_current_event_state(scroll) & GDK_SHIFT_MASK;
    if (shift || fabs(dx) > fabs(dy))
        pmon_view_pan(&self->timeline.view, (dx + dy) * notches * PAN_STEP, first_ns(self),
                      last_ns(self));
    else
        pmon_view_zoom(&self->timeline.view, pow(WHEEL_ZOOM, dy * notches),
                       CLAMP(share_at(self, self->pointer_x), 0, 1), first_ns(self), last_ns(self));
    pmon_window_refresh_timeline(self);
    return GDK_EVENT_STOP;
}

/* Shift moves one end of the selection, which starts at the right edge; Control moves both. */
static void move_selection(PmonWindow *self, int direction, gboolean whole)
{
    PmonTimeline *timeline = &self->timeline;
    if (!pmon_timeline_has_selection(timeline))
        timeline->anchor_ns = timeline->cursor_ns = within_history(self, timeline->view.end_ns);
    gint64 step_ns = direction * (gint64)(timeline->view.span_ns * SELECT_STEP);
    if (whole) {
        step_ns = CLAMP(step_ns, first_ns(self) - MIN(timeline->anchor_ns, timeline->cursor_ns),
                        last_ns(self) - MAX(timeline->anchor_ns, timeline->cursor_ns));
        timeline->anchor_ns += step_ns;
    }
    timeline->cursor_ns = within_history(self, timeline->cursor_ns + step_ns);
}

static void zoom_by_key(PmonWindow *self, double factor)
{
    PmonTimeline *timeline = &self->timeline;
    double anchor = timeline->view.live && !self->session->file ? 1 : 0.5;
    if (pmon_timeline_has_selection(timeline))
        anchor = CLAMP(
            pmon_view_x(&timeline->view, timeline->anchor_ns / 2 + timeline->cursor_ns / 2, 1), 0,
            1);
    pmon_view_zoom(&timeline->view, factor, anchor, first_ns(self), last_ns(self));
}

static gboolean on_page_key(GtkEventController *keys, guint key, guint code, GdkModifierType state,
                            PmonWindow *self)
{
    PmonTimeline *timeline = &self->timeline;
    int direction = key == GDK_KEY_Left ? -1 : key == GDK_KEY_Right;
    if (direction && state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) {
        move_selection(self, direction, !(state & GDK_SHIFT_MASK));
    } else if (direction) {
        pmon_view_pan(&timeline->view, direction * PAN_STEP, first_ns(self), last_ns(self));
    } else if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add) {
        zoom_by_key(self, 1 / KEY_ZOOM);
    } else if (key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract) {
        zoom_by_key(self, KEY_ZOOM);
    } else if (key == GDK_KEY_Home) {
        pmon_view_fit(&timeline->view, first_ns(self), last_ns(self));
    } else if (key == GDK_KEY_End) {
        pmon_window_go_live(self);
    } else if (key == GDK_KEY_a && state & GDK_CONTROL_MASK) {
        timeline->anchor_ns = within_history(self, timeline->view.end_ns - timeline->view.span_ns);
        timeline->cursor_ns = within_history(self, timeline->view.end_ns);
    } else if (key == GDK_KEY_Escape) {
        timeline->anchor_ns = timeline->cursor_ns = 0;
    } else {
        return GDK_EVENT_PROPAGATE;
    }
    pmon_window_refresh_timeline(self);
    return GDK_EVENT_STOP;
}

static gboolean on_graph_key(GtkEventController *keys, guint key, guint code, GdkModifierType state,
                             PmonWindow *self)
{
    if (key != GDK_KEY_Return && key != GDK_KEY_KP_Enter && key != GDK_KEY_space)
        return GDK_EVENT_PROPAGATE;
    gtk_widget_activate_action(GTK_WIDGET(self), "win.event-menu", "i",
                               pmon_graph_index(PMON_GRAPH(widget_of(keys))));
    return GDK_EVENT_STOP;
}

static void on_graph_focus(GtkEventController *focus, PmonWindow *self)
{
    self->target = pmon_graph_index(PMON_GRAPH(widget_of(focus)));
    pmon_window_refresh_actions(self);
}

static void add_controller(PmonWindow *self, gpointer widget, gpointer controller,
                           const char *signal, GCallback callback)
{
    g_signal_connect(controller, signal, callback, self);
    gtk_widget_add_controller(widget, controller);
}

void pmon_window_add_graph_input(PmonWindow *self, PmonGraph *graph)
{
    GtkGesture *drag = gtk_gesture_drag_new();
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    add_controller(self, graph, drag, "drag-end", G_CALLBACK(on_drag_end));
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    add_controller(self, graph, motion, "motion", G_CALLBACK(on_motion));
    add_controller(self, graph, gtk_event_controller_key_new(), "key-pressed",
                   G_CALLBACK(on_graph_key));
    add_controller(self, graph, gtk_event_controller_focus_new(), "enter",
                   G_CALLBACK(on_graph_focus));
    pmon_window_add_context_click(self, GTK_WIDGET(graph));
}

void pmon_window_add_navigation(PmonWindow *self)
{
    add_controller(self, self->strips,
                   gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                   G_CALLBACK(on_scroll));
    add_controller(self, self->graphs_page, gtk_event_controller_key_new(), "key-pressed",
                   G_CALLBACK(on_page_key));
}
