#include "ui/heat_view.h"

#include <glib/gi18n-lib.h>

#include "chart/heatmap.h"
#include "model/unit.h"
#include "monitor/monitor.h"
#include "monitor/plan.h"
#include "ui/paint.h"
#include "ui/readout.h"

#define TITLE_LEFT 12
#define HEADER_HEIGHT 48
#define FOOTER_HEIGHT (PMON_TIME_AXIS_HEIGHT + PMON_LEGEND_HEIGHT + 4)
#define MIN_INTERVAL_MS 100

enum { TITLE, DETAIL, N_LABELS };
enum { CORE_CHOSEN, EVENT_WANTED, N_SIGNALS };
static guint signals[N_SIGNALS];

struct _PmonHeatView {
    GtkWidget parent;
    const PmonMachine *machine;
    PmonMonitor *monitor;
    PmonHeatmap *map;
    PmonColumn column;
    PmonView view;
    PmonCell *latest; /* for each core */
    int marked;       /* the core under the pointer or the keyboard, or -1 */
    PmonLabel labels[N_LABELS];
    GskRenderNode *frame; /* row numbers, time axis and legend */
    int frame_width, frame_height;
};

G_DEFINE_FINAL_TYPE(PmonHeatView, pmon_heat_view, GTK_TYPE_WIDGET)

static int map_height(GtkWidget *widget)
{
    return MAX(1, gtk_widget_get_height(widget) - HEADER_HEIGHT - FOOTER_HEIGHT);
}

static char *describe_core(PmonHeatView *self, guint index)
{
    PmonCell cell = self->latest[index];
    g_autofree char *cpus =
        pmon_cpus_format(((PmonCore *)self->machine->cores->pdata[index])->cpus);
    g_autofree char *value = isnan(cell.value) ? g_strdup(pmon_reason_text(cell.verdict.reason))
                                               : pmon_format_value(cell.value, self->column.unit);
    return g_strdup_printf(_("CPU %u (logical %s): %s%s"), index, cpus,
                           cell.counted < 1 ? "≈ " : "", value);
}

static void refresh(PmonHeatView *self)
{
    char *detail = self->marked >= 0 ? describe_core(self, self->marked) : NULL;
    for (guint i = 0; !detail && i < self->machine->cores->len; i++) {
        if (self->latest[i].verdict.status != PMON_STATUS_OK)
            detail = describe_core(self, i);
    }
    if (pmon_label_set(&self->labels[DETAIL],
                       detail ? detail : g_strdup(_("Click a row to open that core's window."))))
        gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                       self->labels[DETAIL].text, -1);
    pmon_view_clamp(&self->view, pmon_heatmap_first_ns(self->map), pmon_heatmap_last_ns(self->map));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_frame(const PmonFrame *frame, gpointer data)
{
    PmonHeatView *self = data;
    pmon_heatmap_append(self->map, frame);
    memcpy(self->latest, frame->cells, frame->n_entities * sizeof(PmonCell));
}

void pmon_heat_view_stop(PmonHeatView *self)
{
    g_clear_pointer(&self->monitor, pmon_monitor_free);
}

static void after_poll(gpointer self)
{
    refresh(self);
}

void pmon_heat_view_start(PmonHeatView *self, PmonCatalog *catalog, const char *spec,
                          guint interval_ms, gboolean share)
{
    pmon_heat_view_stop(self);
    self->machine = pmon_catalog_machine(catalog);
    interval_ms = MAX(interval_ms, MIN_INTERVAL_MS);
    const char *specs[] = {spec, NULL};
    PmonRequest request = {
        specs, {PMON_TARGET_CPUS, self->machine->online}, PMON_SPLIT_PER_CORE, share, interval_ms};
    self->monitor = pmon_monitor_new(catalog, &request, on_frame, self);
    pmon_monitor_attach(self->monitor, after_poll);
    const PmonPlan *plan = pmon_monitor_plan(self->monitor);
    if (g_strcmp0(self->column.spec, plan->columns[0].spec)) {
        pmon_column_clear(&self->column);
        pmon_column_copy(&self->column, &plan->columns[0]);
        g_clear_pointer(&self->map, pmon_heatmap_free);
        self->map = pmon_heatmap_new(plan->n_entities, &self->column);
    }
    self->latest = g_renew(PmonCell, self->latest, plan->n_entities);
    for (guint i = 0; i < plan->n_entities; i++)
        self->latest[i] = plan->bindings[i].verdict.reason
                              ? pmon_cell_absent(plan->bindings[i].verdict)
                              : pmon_cell_gap(PMON_REASON_STARTING);
    self->view = pmon_timeline_live_view(interval_ms);
    g_clear_pointer(&self->frame, gsk_render_node_unref);
    g_autofree char *title = pmon_readout_title(&self->column);
    pmon_label_set(&self->labels[TITLE], g_strconcat(title, " ▾", NULL));
    g_autofree char *name = g_strdup_printf(_("All CPUs: %s"), title);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    refresh(self);
}

static void draw_frame(PmonHeatView *self, const PmonStyle *style, int width, int height)
{
    GtkWidget *widget = GTK_WIDGET(self);
    PmonTimeAxis axis;
    pmon_time_axis_init(&axis, &self->view, pmon_time_base(&self->view, NULL, FALSE), width);
    cairo_t *rows = pmon_sketch_begin(widget, PMON_PLOT_LEFT, height);
    cairo_translate(rows, PMON_PLOT_LEFT, 0);
    pmon_heatmap_draw_rows(self->map, rows, height, style);
    cairo_t *footer = pmon_sketch_begin(widget, width, FOOTER_HEIGHT);
    pmon_time_axis_draw(&axis, footer, width, style);
    cairo_translate(footer, 0, PMON_TIME_AXIS_HEIGHT);
    pmon_heatmap_draw_legend(self->map, footer, width, style);

    GskRenderNode *parts[] = {pmon_sketch_end(rows, PMON_PLOT_LEFT, height),
                              pmon_sketch_end(footer, width, FOOTER_HEIGHT)};
    GtkSnapshot *snapshot = gtk_snapshot_new();
    pmon_paint_node(snapshot, parts[0], 0, HEADER_HEIGHT);
    pmon_paint_node(snapshot, parts[1], PMON_PLOT_LEFT, HEADER_HEIGHT + height);
    gsk_render_node_unref(parts[0]);
    gsk_render_node_unref(parts[1]);
    g_clear_pointer(&self->frame, gsk_render_node_unref);
    self->frame = gtk_snapshot_free_to_node(snapshot);
    self->frame_width = width;
    self->frame_height = height;
}

static void pmon_heat_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    static const PmonLabelStyle styles[N_LABELS] = {{1, .bold = TRUE, .opacity = 1},
                                                    {0.85, .opacity = 0.75}};
    PmonHeatView *self = PMON_HEAT_VIEW(widget);
    if (!self->map)
        return;
    int width = pmon_plot_width(widget), height = map_height(widget);
    for (int i = 0, y = 6; i < N_LABELS; y += self->labels[i++].height) {
        pmon_label_prepare(&self->labels[i], widget, &styles[i],
                           gtk_widget_get_width(widget) - 2 * TITLE_LEFT);
        pmon_paint_node(snapshot, self->labels[i].node, TITLE_LEFT, y);
    }
    PmonStyle style = pmon_widget_style(widget, 0);
    PmonChanges changes = pmon_heatmap_update(self->map, &self->view, width, height,
                                              gtk_widget_get_scale_factor(widget), &style);
    if (changes & PMON_CHANGED_AXIS || !self->frame || width != self->frame_width ||
        height != self->frame_height)
        draw_frame(self, &style, width, height);
    gtk_snapshot_append_node(snapshot, self->frame);
    GskRenderNode *map = pmon_node_from_surface(pmon_heatmap_surface(self->map), width, height);
    pmon_paint_node(snapshot, map, PMON_PLOT_LEFT, HEADER_HEIGHT);
    gsk_render_node_unref(map);
    if (self->marked >= 0) {
        double row_height = (double)height / self->machine->cores->len;
        pmon_paint_box(snapshot, pmon_widget_colour(widget), 1, PMON_PLOT_LEFT + width + 2,
                       HEADER_HEIGHT + floor(self->marked * row_height), 4,
                       MAX(2, floor(row_height)));
    }
}

static void mark(PmonHeatView *self, int core)
{
    if (core != self->marked) {
        self->marked = core;
        refresh(self);
    }
}

static void on_motion(PmonHeatView *self, double x, double y)
{
    mark(self, pmon_heatmap_row_at(self->map, y - HEADER_HEIGHT, map_height(GTK_WIDGET(self))));
}

static void on_leave(PmonHeatView *self)
{
    mark(self, -1);
}

static void activate(PmonHeatView *self)
{
    if (self->marked >= 0)
        g_signal_emit(self, signals[CORE_CHOSEN], 0, self->marked);
    else
        g_signal_emit(self, signals[EVENT_WANTED], 0);
}

static void on_click(PmonHeatView *self, int n_press, double x, double y)
{
    on_motion(self, x, y);
    if (n_press == 1 && (self->marked >= 0 || y < HEADER_HEIGHT))
        activate(self);
}

static gboolean on_key(PmonHeatView *self, guint key)
{
    if (key == GDK_KEY_Up || key == GDK_KEY_Down)
        mark(self, CLAMP(self->marked + (key == GDK_KEY_Up ? -1 : 1), -1,
                         (int)self->machine->cores->len - 1));
    else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
        activate(self);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

static void pmon_heat_view_css_changed(GtkWidget *widget, GtkCssStyleChange *change)
{
    GTK_WIDGET_CLASS(pmon_heat_view_parent_class)->css_changed(widget, change);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_forget_layout(&PMON_HEAT_VIEW(widget)->labels[i]);
}

static void pmon_heat_view_finalize(GObject *object)
{
    PmonHeatView *self = PMON_HEAT_VIEW(object);
    pmon_heat_view_stop(self);
    for (guint i = 0; i < N_LABELS; i++)
        pmon_label_clear(&self->labels[i]);
    g_clear_pointer(&self->frame, gsk_render_node_unref);
    g_clear_pointer(&self->map, pmon_heatmap_free);
    pmon_column_clear(&self->column);
    g_free(self->latest);
    G_OBJECT_CLASS(pmon_heat_view_parent_class)->finalize(object);
}

static void pmon_heat_view_class_init(PmonHeatViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->finalize = pmon_heat_view_finalize;
    widget_class->snapshot = pmon_heat_view_snapshot;
    widget_class->css_changed = pmon_heat_view_css_changed;
    gtk_widget_class_set_css_name(widget_class, "graph");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    signals[CORE_CHOSEN] = g_signal_new("core-chosen", PMON_TYPE_HEAT_VIEW, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT);
    signals[EVENT_WANTED] = g_signal_new("event-wanted", PMON_TYPE_HEAT_VIEW, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void pmon_heat_view_init(PmonHeatView *self)
{
    GtkWidget *widget = GTK_WIDGET(self);
    GtkEventController *motion = gtk_event_controller_motion_new(),
                       *keys = gtk_event_controller_key_new();
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_click), self);
    gtk_widget_add_controller(widget, motion);
    gtk_widget_add_controller(widget, keys);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
    gtk_widget_set_focusable(widget, TRUE);
    self->marked = -1;
}
