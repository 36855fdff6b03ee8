#include "ui/navigation.h"

#include "ui/keys.h"
#include "ui/paint.h"

#define DRAG_THRESHOLD 5
#define WHEEL_ZOOM 1.25
#define KEY_ZOOM 2.0
#define PAN_STEP 0.1
#define SELECT_STEP 0.025
#define SHIFT_STEPS 200        /* of a baseline, across the view */
#define NOTCHES_PER_PIXEL 0.04 /* a touchpad reports pixels, and a wheel notches */

typedef struct {
    PmonPlot *plot;
    PmonScene *scene;
    PmonTimeline *timeline;
    const PmonMenuOpener *opener;
    double x, y, drag_x;
    gint64 drag_ns;
} Pointer;

/* As a share of the plots' width; outside 0 to 1 beside them. */
static double share_at(const Pointer *pointer, double x)
{
    return (x - PMON_PLOT_LEFT) / pmon_plot_width(GTK_WIDGET(pointer->plot));
}

static gint64 time_at(const Pointer *pointer, double x)
{
    return pmon_timeline_time_at(pointer->timeline, pmon_scene_dataset(pointer->scene),
                                 share_at(pointer, x));
}

/* With a @y of -1, the pointer is not on the plot. */
static void hover(Pointer *pointer, double x, double y)
{
    double share = share_at(pointer, x), before = pointer->timeline->hover;
    pointer->timeline->hover = share;
    if (!pmon_plot_point(pointer->plot, y) || share < 0 || share > 1)
        pointer->timeline->hover = -1;
    if (pointer->timeline->hover != before)
        pmon_scene_moved(pointer->scene);
}

static void on_motion(Pointer *pointer, double x, double y)
{
    /* GTK repeats the last motion, which must not bring back the line that a drag took away. */
    if (x != pointer->x || pointer->timeline->hover >= 0 ||
        !pmon_scene_selection(pointer->scene, NULL, NULL))
        hover(pointer, x, pointer->timeline->is_dragging ? -1 : y);
    pointer->x = x;
    pointer->y = y;
}

static void on_leave(Pointer *pointer)
{
    hover(pointer, 0, -1);
}

static void on_drag_begin(Pointer *pointer, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(pointer->plot));
    pointer->drag_x = x;
    pointer->drag_ns = time_at(pointer, x);
}

static void on_drag_update(Pointer *pointer, double dx, double dy)
{
    pointer->timeline->is_dragging |= fabs(dx) >= DRAG_THRESHOLD;
    if (!pointer->timeline->is_dragging)
        return;
    pmon_timeline_select(pointer->timeline, pointer->drag_ns,
                         time_at(pointer, pointer->drag_x + dx));
    pointer->timeline->hover = -1;
    pmon_scene_moved(pointer->scene);
}

static void on_drag_end(Pointer *pointer, double dx, double dy, GtkGestureDrag *drag)
{
    double x, y;
    /* Without an event, another gesture has taken the drag over. */
    gboolean is_released =
        gtk_event_controller_get_current_event(GTK_EVENT_CONTROLLER(drag)) != NULL;
    if (pointer->timeline->is_dragging) {
        pointer->timeline->is_dragging = FALSE;
        pmon_scene_moved(pointer->scene);
    } else if (is_released && gtk_gesture_drag_get_start_point(drag, &x, &y)) {
        pmon_plot_point(pointer->plot, y);
        if (!pmon_plot_activate(pointer->plot))
            pointer->opener->pop_up(PMON_MENU_EVENTS, pointer->plot, x, y, pointer->opener->data);
    }
}

static void on_context_click(Pointer *pointer, int n_press, double x, double y, GtkGesture *click)
{
    gtk_widget_grab_focus(GTK_WIDGET(pointer->plot));
    gtk_gesture_set_state(click, GTK_EVENT_SEQUENCE_CLAIMED);
    pointer->opener->pop_up(PMON_MENU_SETTINGS, pointer->plot, x, y, pointer->opener->data);
}

static gboolean on_scroll(Pointer *pointer, double dx, double dy, GtkEventControllerScroll *scroll)
{
    /* Over a title, the wheel goes to the graphs' scroller if they do not all fit. */
    GtkWidget *column = gtk_widget_get_parent(GTK_WIDGET(pointer->plot));
    if (pointer->y < pmon_plot_area(pointer->plot).y &&
        gtk_widget_get_height(column) > gtk_widget_get_height(gtk_widget_get_parent(column)))
        return GDK_EVENT_PROPAGATE;
    const PmonDataset *dataset = pmon_scene_dataset(pointer->scene);
    double notches = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL
                         ? 1
                         : NOTCHES_PER_PIXEL;
    GdkModifierType state =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
    if (state & GDK_SHIFT_MASK || fabs(dx) > fabs(dy))
        pmon_timeline_pan(pointer->timeline, dataset, (dx + dy) * notches * PAN_STEP);
    else
        pmon_timeline_zoom(pointer->timeline, dataset, pow(WHEEL_ZOOM, dy * notches),
                           CLAMP(share_at(pointer, pointer->x), 0, 1));
    pmon_scene_moved(pointer->scene);
    return GDK_EVENT_STOP;
}

void pmon_navigation_pop_up(PmonPlot *plot, PmonMenuKind kind, const PmonMenuOpener *opener)
{
    gtk_widget_grab_focus(GTK_WIDGET(plot));
    opener->pop_up(kind, plot, PMON_PLOT_LEFT * 2, 24, opener->data);
}

static gboolean on_plot_key(Pointer *pointer, guint key)
{
    if (key != GDK_KEY_Return && key != GDK_KEY_KP_Enter && key != GDK_KEY_space)
        return GDK_EVENT_PROPAGATE;
    if (!pmon_plot_activate(pointer->plot))
        pmon_navigation_pop_up(pointer->plot, PMON_MENU_EVENTS, pointer->opener);
    return GDK_EVENT_STOP;
}

void pmon_navigation_add_to_plot(PmonPlot *plot, const PmonMenuOpener *opener)
{
    PmonScene *scene = pmon_plot_scene(plot);
    Pointer *pointer = g_new(Pointer, 1);
    *pointer = (Pointer){
        .plot = plot, .scene = scene, .timeline = pmon_scene_timeline(scene), .opener = opener};
    g_object_set_data_full(G_OBJECT(plot), "pointer", pointer, g_free);
    GtkGesture *drag = pmon_add_controller(plot, gtk_gesture_drag_new(), "drag-end",
                                           G_CALLBACK(on_drag_end), pointer);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), pointer);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), pointer);
    GtkEventController *motion = pmon_add_controller(plot, gtk_event_controller_motion_new(),
                                                     "motion", G_CALLBACK(on_motion), pointer);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), pointer);
    gtk_gesture_single_set_button(pmon_add_controller(plot, gtk_gesture_click_new(), "released",
                                                      G_CALLBACK(on_context_click), pointer),
                                  GDK_BUTTON_SECONDARY);
    pmon_add_controller(plot,
                        gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                        "scroll", G_CALLBACK(on_scroll), pointer);
    pmon_add_controller(plot, gtk_event_controller_key_new(), "key-pressed",
                        G_CALLBACK(on_plot_key), pointer);
}

/* The factor for the view's span; 0 for a key that does not zoom. */
static double zoom_of(guint key)
{
    if (key == GDK_KEY_plus || key == GDK_KEY_equal || key == GDK_KEY_KP_Add)
        return 1 / KEY_ZOOM;
    return key == GDK_KEY_minus || key == GDK_KEY_KP_Subtract ? KEY_ZOOM : 0;
}

static gboolean on_axis_key(PmonScene *scene, guint key, guint code, GdkModifierType state)
{
    PmonTimeline *timeline = pmon_scene_timeline(scene);
    const PmonDataset *dataset = pmon_scene_dataset(scene);
    int direction = key == GDK_KEY_Left ? -1 : key == GDK_KEY_Right;
    if (direction && state & GDK_ALT_MASK && pmon_scene_baseline(scene))
        pmon_scene_baseline(scene)->shift_ns +=
            direction * MAX(timeline->view.span_ns / SHIFT_STEPS, PMON_NS_PER_MS);
    else if (direction && state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK))
        pmon_timeline_nudge(timeline, dataset, direction * SELECT_STEP, !(state & GDK_SHIFT_MASK));
    else if (direction)
        pmon_timeline_pan(timeline, dataset, direction * PAN_STEP);
    else if (zoom_of(key) > 0)
        pmon_timeline_zoom(timeline, dataset, zoom_of(key), -1);
    else if (key == GDK_KEY_Home)
        pmon_timeline_show_all(timeline, dataset);
    else if (key == GDK_KEY_End)
        pmon_timeline_go_home(timeline, dataset);
    else if (key == GDK_KEY_a && state & GDK_CONTROL_MASK)
        pmon_timeline_select(timeline, pmon_timeline_time_at(timeline, dataset, 0),
                             pmon_timeline_time_at(timeline, dataset, 1));
    else if (key == GDK_KEY_Escape)
        pmon_timeline_select(timeline, 0, 0);
    else
        return GDK_EVENT_PROPAGATE;
    pmon_scene_moved(scene);
    return GDK_EVENT_STOP;
}

void pmon_navigation_add_keys(GtkWidget *widget, PmonScene *scene)
{
    /* Before a scroller within takes Home and End for itself. */
    gtk_event_controller_set_propagation_phase(
        pmon_add_controller(widget, gtk_event_controller_key_new(), "key-pressed",
                            G_CALLBACK(on_axis_key), scene),
        GTK_PHASE_CAPTURE);
}

/* Arrows and Home are the view's own, and so is what is typed into a field. */
static gboolean on_key_in_view(PmonScene *scene, guint key, guint code, GdkModifierType state,
                               GtkEventController *keys)
{
    GtkWidget *focus =
        gtk_root_get_focus(gtk_widget_get_root(gtk_event_controller_get_widget(keys)));
    gboolean is_zoom = zoom_of(key) > 0;
    if (!focus || state & GDK_CONTROL_MASK || gtk_widget_get_ancestor(focus, GTK_TYPE_POPOVER) ||
        (GTK_IS_EDITABLE(focus) && (is_zoom || *gtk_editable_get_text(GTK_EDITABLE(focus)))))
        return GDK_EVENT_PROPAGATE;
    return (is_zoom || key == GDK_KEY_Escape || key == GDK_KEY_End) &&
           on_axis_key(scene, key, code, state);
}

void pmon_navigation_add_keys_to_view(GtkWidget *view, PmonScene *scene)
{
    gtk_event_controller_set_propagation_phase(
        pmon_add_controller(view, gtk_event_controller_key_new(), "key-pressed",
                            G_CALLBACK(on_key_in_view), scene),
        GTK_PHASE_CAPTURE);
}
