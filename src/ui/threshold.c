#include "ui/threshold.h"

#include "model/unit.h"
#include "ui/paint.h"

#define REACH 5 /* of the pointer, above and below the line */
#define SLACK 3 /* that the pointer moves before its direction counts */
#define DASH 6
#define NUDGES_PER_AXIS 20

struct PmonThreshold {
    PmonPlot *plot;
    double start_y;
    double dragged; /* NAN but during a drag, which would else fire on its way */
    PmonLabel label;
};

static PmonTrigger *trigger_of(PmonPlot *plot)
{
    return pmon_session_trigger(pmon_scene_session(pmon_plot_scene(plot)));
}

double pmon_threshold_of(PmonPlot *plot)
{
    const PmonTriggerSettings *settings = pmon_trigger_settings(trigger_of(plot));
    return settings && settings->condition.column == pmon_plot_column(plot)
               ? settings->condition.threshold
               : NAN;
}

/* At an edge where a locked axis does not reach it. */
static double y_of(PmonPlot *plot, double value)
{
    GdkRectangle area = pmon_plot_area(plot);
    double y = pmon_value_axis_y(pmon_plot_axis(plot), value, area.height);
    return area.y + floor(CLAMP(y, 0, area.height - 1));
}

static gboolean is_on_line(PmonPlot *plot, double x, double y)
{
    double value = pmon_threshold_of(plot);
    return !isnan(value) && x >= PMON_PLOT_LEFT && fabs(y - y_of(plot, value)) <= REACH;
}

void pmon_threshold_paint(PmonThreshold *self, GtkSnapshot *snapshot, const GdkRectangle *area,
                          const PmonStyle *style)
{
    static const PmonLabelStyle lettering = {0.8, .bold = TRUE, .opacity = 0.9};
    double value = pmon_threshold_of(self->plot);
    if (isnan(value))
        return;
    value = isnan(self->dragged) ? value : self->dragged;
    double y = y_of(self->plot, value);
    GdkRGBA ink = pmon_style_rgba(style, PMON_INK_CATCH);
    for (int x = 0; x < area->width; x += 2 * DASH)
        pmon_paint_box(snapshot, ink, 1, area->x + x, y, MIN(DASH + 2, area->width - x), 1);

    const PmonSchema *schema = pmon_scene_schema(pmon_plot_scene(self->plot));
    g_autofree char *number =
        pmon_format_value(value, schema->columns[pmon_plot_column(self->plot)].unit);
    gboolean is_below = pmon_trigger_settings(trigger_of(self->plot))->condition.is_below;
    PmonLabel *label = &self->label;
    pmon_label_set(label, g_strconcat(is_below ? "< " : "> ", number, NULL));
    pmon_label_prepare(label, GTK_WIDGET(self->plot), &lettering, area->width / 2);
    double top = y - label->height >= area->y ? y - label->height : y + 1;
    pmon_paint_box(snapshot, ink, 0.25, area->x, top, label->width + 8, label->height);
    pmon_paint_node(snapshot, label->node, area->x + 4, top);
}

/* It may go above the axis, which then grows; but a share ends at 100. */
static double within_range(PmonPlot *plot, double value)
{
    const PmonColumn *column =
        &pmon_scene_schema(pmon_plot_scene(plot))->columns[pmon_plot_column(plot)];
    return CLAMP(value, MIN(pmon_plot_axis(plot)->low, 0),
                 column->axis == PMON_AXIS_RATE ? INFINITY : 100);
}

void pmon_threshold_nudge(PmonPlot *plot, int direction)
{
    const PmonValueAxis *axis = pmon_plot_axis(plot);
    double step = (axis->high - axis->low) / NUDGES_PER_AXIS;
    if (step > 0)
        pmon_trigger_set_threshold(
            trigger_of(plot),
            within_range(plot, (round(pmon_threshold_of(plot) / step) + direction) * step));
}

static void on_motion(PmonThreshold *self, double x, double y)
{
    GtkWidget *widget = GTK_WIDGET(self->plot);
    gboolean can_drag = !isnan(self->dragged) || is_on_line(self->plot, x, y);
    if (can_drag != (gtk_widget_get_cursor(widget) != NULL))
        gtk_widget_set_cursor_from_name(widget, can_drag ? "ns-resize" : NULL);
}

static void on_drag_begin(PmonThreshold *self, double x, double y, GtkGesture *drag)
{
    self->start_y = y;
    if (!is_on_line(self->plot, x, y))
        gtk_gesture_set_state(drag, GTK_EVENT_SEQUENCE_DENIED);
}

/* A click on the line, or a drag along it, is still the plot's. */
static void on_drag_update(PmonThreshold *self, double dx, double dy, GtkGesture *drag)
{
    if (isnan(self->dragged)) {
        if (MAX(fabs(dx), fabs(dy)) < SLACK)
            return;
        gboolean is_upright = fabs(dy) > fabs(dx);
        gtk_gesture_set_state(drag,
                              is_upright ? GTK_EVENT_SEQUENCE_CLAIMED : GTK_EVENT_SEQUENCE_DENIED);
        if (!is_upright)
            return;
    }
    GdkRectangle area = pmon_plot_area(self->plot);
    self->dragged =
        within_range(self->plot, pmon_value_axis_value(pmon_plot_axis(self->plot),
                                                       self->start_y + dy - area.y, area.height));
    gtk_widget_queue_draw(GTK_WIDGET(self->plot));
}

static void on_drag_end(PmonThreshold *self)
{
    double value = self->dragged;
    self->dragged = NAN;
    if (!isnan(value) && !isnan(pmon_threshold_of(self->plot)))
        pmon_trigger_set_threshold(trigger_of(self->plot), value);
}

PmonThreshold *pmon_threshold_new(PmonPlot *plot)
{
    PmonThreshold *self = g_new(PmonThreshold, 1);
    *self = (PmonThreshold){.plot = plot, .dragged = NAN};
    GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new()),
                       *motion = gtk_event_controller_motion_new();
    /* Before the drag that selects. */
    gtk_event_controller_set_propagation_phase(drag, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    gtk_widget_add_controller(GTK_WIDGET(plot), drag);
    gtk_widget_add_controller(GTK_WIDGET(plot), motion);
    return self;
}

void pmon_threshold_free(PmonThreshold *self)
{
    pmon_label_clear(&self->label);
    g_free(self);
}
