#include "ui/graph.h"

#include <glib/gi18n-lib.h>

#include "ui/paint.h"
#include "ui/readout.h"

#define PADDING 4
#define SWATCH_LEFT 12
#define TITLE_LEFT 26
#define GAP 8

enum { TITLE, ARROW, VALUE, DETAIL, REASON, N_LABELS };

static const PmonLabelStyle label_styles[N_LABELS] = {
    /* A title ends with its scope, which must not get lost. */
    [TITLE] = {1, .bold = TRUE, .keeps_end = TRUE, .opacity = 1},
    [ARROW] = {0.9, .opacity = 0.6},
    [VALUE] = {1.6, .opacity = 1},
    [DETAIL] = {0.8, .opacity = 0.7},
    [REASON] = {0.9, .wraps = TRUE, .opacity = 0.8},
};

struct _PmonGraph {
    GtkWidget parent;
    const PmonSession *session;
    const PmonTimeline *timeline;
    guint index;
    PmonStrip *strip;
    guint revision; /* of the column that the strip was described for */
    PmonLabel labels[N_LABELS];
    GskRenderNode *plot, *axis;
    int plot_top, axis_height;
};

G_DEFINE_FINAL_TYPE(PmonGraph, pmon_graph, GTK_TYPE_WIDGET)

static const PmonGraphState *state_of(const PmonGraph *self)
{
    return &self->session->graphs[self->index];
}

static PmonLabel *prepared(PmonGraph *self, guint label, int room)
{
    pmon_label_prepare(&self->labels[label], GTK_WIDGET(self), &label_styles[label], room);
    return &self->labels[label];
}

/* The title with the period's figures under it, and the value to their right. */
static void paint_header(PmonGraph *self, GtkSnapshot *snapshot, const PmonStyle *style)
{
    int right = gtk_widget_get_width(GTK_WIDGET(self)) - PMON_PLOT_RIGHT;
    const PmonLabel *value = prepared(self, VALUE, right / 2),
                    *arrow = prepared(self, ARROW, right);
    int room = right - value->width - GAP - TITLE_LEFT;
    const PmonLabel *title = prepared(self, TITLE, room - arrow->width - PADDING);
    /* The figures pass under the value where they need the whole width. */
    const PmonLabel *detail = prepared(self, DETAIL, right - TITLE_LEFT);
    int baseline = MAX(value->baseline, title->baseline + PADDING),
        top = baseline - title->baseline;
    pmon_paint_box(snapshot, pmon_style_rgba(style, PMON_INK_LINE), 1, SWATCH_LEFT, baseline - 9, 8,
                   8);
    pmon_paint_node(snapshot, title->node, TITLE_LEFT, top);
    pmon_paint_node(snapshot, arrow->node, TITLE_LEFT + title->width + PADDING,
                    baseline - arrow->baseline);
    pmon_paint_node(snapshot, value->node, right - value->width, baseline - value->baseline);
    pmon_paint_node(snapshot, detail->node, right - detail->width, baseline + PADDING);
    self->plot_top = baseline + PADDING + detail->height + 1;
}

static void update_plot(PmonGraph *self, const PmonStyle *style, int width, int height)
{
    GtkWidget *widget = GTK_WIDGET(self);
    PmonChanges changes = pmon_strip_update(
        self->strip, self->session->history, state_of(self)->history_column, &self->timeline->view,
        width, height, gtk_widget_get_scale_factor(widget), style);
    if (changes & PMON_CHANGED_PIXELS || !self->plot) {
        g_clear_pointer(&self->plot, gsk_render_node_unref);
        self->plot = pmon_node_from_surface(pmon_strip_surface(self->strip), width, height);
    }
    if (changes & PMON_CHANGED_AXIS || !self->axis || height != self->axis_height) {
        guint n_ticks;
        const PmonTick *ticks = pmon_strip_ticks(self->strip, &n_ticks);
        cairo_t *cr = pmon_sketch_begin(widget, PMON_PLOT_LEFT, height + PADDING);
        cairo_translate(cr, PMON_PLOT_LEFT, PADDING);
        pmon_ticks_draw(ticks, n_ticks, cr, height, style);
        g_clear_pointer(&self->axis, gsk_render_node_unref);
        self->axis = pmon_sketch_end(cr, PMON_PLOT_LEFT, height + PADDING);
        self->axis_height = height;
    }
}

static void paint_marks(PmonGraph *self, GtkSnapshot *snapshot, int width, int height)
{
    const PmonTimeline *timeline = self->timeline;
    GdkRGBA ink = pmon_widget_colour(GTK_WIDGET(self));
    if (pmon_timeline_has_selection(timeline)) {
        gint64 from_ns, to_ns;
        pmon_timeline_period(timeline, &from_ns, &to_ns);
        double left = floor(pmon_view_x(&timeline->view, from_ns, width)),
               right = ceil(pmon_view_x(&timeline->view, to_ns, width));
        pmon_paint_box(snapshot, ink, 0.12, PMON_PLOT_LEFT + MAX(left, 0), self->plot_top,
                       MIN(right, width) - MAX(left, 0), height);
        double edges[] = {left, right - 1};
        for (guint i = 0; i < G_N_ELEMENTS(edges); i++)
            pmon_paint_box(snapshot, ink, 0.35, PMON_PLOT_LEFT + edges[i], self->plot_top,
                           edges[i] >= 0 && edges[i] < width, height);
    }
    if (timeline->hover >= 0)
        pmon_paint_box(snapshot, ink, 0.55,
                       PMON_PLOT_LEFT + MIN(floor(timeline->hover * width), width - 1),
                       self->plot_top, 1, height);
}

static void pmon_graph_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    PmonGraph *self = PMON_GRAPH(widget);
    PmonStyle style = pmon_widget_style(widget, self->index);
    style.grey = self->labels[REASON].text != NULL;
    paint_header(self, snapshot, &style);
    int width = pmon_plot_width(widget),
        height = MAX(1, gtk_widget_get_height(widget) - self->plot_top - 2);
    update_plot(self, &style, width, height);
    pmon_paint_node(snapshot, self->axis, 0, self->plot_top - PADDING);
    pmon_paint_node(snapshot, self->plot, PMON_PLOT_LEFT, self->plot_top);
    paint_marks(self, snapshot, width, height);
    if (style.grey) {
        const PmonLabel *reason = prepared(self, REASON, width - 2 * GAP);
        int top = self->plot_top + MIN((height - reason->height) / 2, height - reason->height);
        pmon_paint_node(snapshot, reason->node, PMON_PLOT_LEFT + GAP, top);
    }
}

static void tell_screen_reader(PmonGraph *self)
{
    const PmonColumn *column = &state_of(self)->column;
    const char *reason = self->labels[REASON].text, *title = self->labels[TITLE].text;
    g_autofree char *name = g_str_equal(column->title, column->name)
                                ? g_strdup(title)
                                : g_strdup_printf("%s (%s)", title, column->name);
    g_autofree char *description =
        reason ? g_strdup(reason)
               : g_strjoin("; ", self->labels[VALUE].text, self->labels[DETAIL].text, NULL);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
}

void pmon_graph_refresh(PmonGraph *self, gboolean words)
{
    const PmonGraphState *state = state_of(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    gboolean changed = state->revision != self->revision;
    if (changed)
        pmon_strip_describe(self->strip, &state->column);
    self->revision = state->revision;
    if (!words && !changed)
        return;
    changed |= pmon_label_set(&self->labels[TITLE], pmon_readout_title(&state->column));
    changed |= pmon_label_set(&self->labels[VALUE],
                              pmon_readout_value(self->session, self->timeline, self->index));
    changed |= pmon_label_set(&self->labels[DETAIL],
                              pmon_readout_detail(self->session, self->timeline, self->index));
    changed |=
        pmon_label_set(&self->labels[REASON], pmon_readout_reason(self->session, self->index));
    if (changed)
        tell_screen_reader(self);
}

static gboolean pmon_graph_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                         GtkTooltip *tooltip)
{
    PmonGraph *self = PMON_GRAPH(widget);
    /* Over a running plot it would hide what the pointer is there to read. */
    if (!by_keyboard && y > self->plot_top && !self->labels[REASON].text)
        return FALSE;
    g_autofree char *text = pmon_readout_tooltip(state_of(self));
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void forget_drawings(PmonGraph *self)
{
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_forget_layout(&self->labels[i]);
    g_clear_pointer(&self->plot, gsk_render_node_unref);
    g_clear_pointer(&self->axis, gsk_render_node_unref);
}

static void pmon_graph_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_graph_parent_class)->css_changed(widget, change);
    forget_drawings(PMON_GRAPH(widget));
}

static void pmon_graph_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                               int *minimum, int *natural, int *minimum_baseline,
                               int *natural_baseline)
{
    *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? 240 : 64;
}

static void pmon_graph_finalize(GObject *object)
{
    PmonGraph *self = PMON_GRAPH(object);
    forget_drawings(self);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_clear(&self->labels[i]);
    pmon_strip_free(self->strip);
    G_OBJECT_CLASS(pmon_graph_parent_class)->finalize(object);
}

static void pmon_graph_class_init(PmonGraphClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_graph_finalize;
    widget_class->snapshot = pmon_graph_snapshot;
    widget_class->measure = pmon_graph_measure;
    widget_class->query_tooltip = pmon_graph_query_tooltip;
    widget_class->css_changed = pmon_graph_css_changed;
    gtk_widget_class_set_css_name(widget_class, "graph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void pmon_graph_init(PmonGraph *self)
{
    self->strip = pmon_strip_new();
    pmon_label_set(&self->labels[ARROW], g_strdup("▾"));
}

PmonGraph *pmon_graph_new(const PmonSession *session, const PmonTimeline *timeline, guint index)
{
    PmonGraph *self = g_object_new(PMON_TYPE_GRAPH, "focusable", TRUE, "has-tooltip", TRUE,
                                   "vexpand", TRUE, NULL);
    self->session = session;
    self->timeline = timeline;
    self->index = index;
    return self;
}

guint pmon_graph_index(PmonGraph *self)
{
    return self->index;
}

PmonStrip *pmon_graph_strip(PmonGraph *self)
{
    return self->strip;
}

gboolean pmon_graph_is_on_plot(PmonGraph *self, double y)
{
    return y >= self->plot_top;
}
