#include "ui/plots.h"

#include <glib/gi18n-lib.h>

#include "ui/graph.h"
#include "ui/heat_view.h"
#include "ui/keys.h"
#include "ui/presence.h"
#include "ui/stack_view.h"

/* Not a whole share of the usual window, so that a cut-off graph shows that there are more. */
#define SCROLLED_GRAPH_HEIGHT 124
#define MIN_HEIGHT 64

/* The plots for one shape of dataset. Graphs stay while the heat map is shown, and the reverse. */
typedef struct {
    GtkWidget *widget; /* NULL until needed */
    GPtrArray *plots;
    guint n_columns, current;
} Page;

enum { GRAPHS, HEAT, STACK, N_PAGES };

struct _PmonPlots {
    GtkBox parent;
    PmonScene *scene;
    PmonMenuOpener opener;
    GtkWidget *placeholder;
    Page pages[N_PAGES];
    Page *shown;            /* NULL until there is a schema */
    PmonPresence *presence; /* while realized */
};

static guint current_changed_signal;

G_DEFINE_FINAL_TYPE(PmonPlots, pmon_plots, GTK_TYPE_BOX)

PmonPlot *pmon_plots_at(PmonPlots *self, guint number)
{
    return self->shown && number < self->shown->plots->len ? self->shown->plots->pdata[number]
                                                           : NULL;
}

PmonPlot *pmon_plots_current(PmonPlots *self)
{
    return self->shown ? pmon_plots_at(self, self->shown->current) : NULL;
}

void pmon_plots_focus_current(PmonPlots *self)
{
    if (pmon_plots_current(self))
        gtk_widget_grab_focus(GTK_WIDGET(pmon_plots_current(self)));
}

static void on_plot_focus(PmonPlots *self, GtkEventController *focus)
{
    if (self->shown && g_ptr_array_find(self->shown->plots, gtk_event_controller_get_widget(focus),
                                        &self->shown->current))
        g_signal_emit(self, current_changed_signal, 0);
}

static void refresh(PmonPlots *self, gboolean with_figures)
{
    for (guint i = 0; pmon_plots_at(self, i); i++)
        pmon_plot_refresh(pmon_plots_at(self, i), with_figures);
}

static void on_rows(PmonPlots *self, gboolean with_figures)
{
    gboolean in_frame = !self->presence || pmon_presence_awaits_frame(self->presence);
    for (guint i = 0; pmon_plots_at(self, i); i++)
        in_frame |= pmon_plot_take_rows(pmon_plots_at(self, i), with_figures) == PMON_REDRAW_ALL;
    gboolean is_shown = TRUE;
    for (guint i = 0; pmon_plots_at(self, i); i++)
        is_shown &= pmon_plot_show_rows(pmon_plots_at(self, i), in_frame);
    if (!is_shown && self->presence)
        pmon_presence_expect_frame(self->presence);
}

static void before_frame(PmonPlots *self)
{
    for (guint i = 0; pmon_plots_at(self, i); i++)
        pmon_plot_join_frame(pmon_plots_at(self, i));
}

static void on_moved(PmonPlots *self)
{
    refresh(self, TRUE);
}

static void on_scrolled(PmonPlots *self)
{
    refresh(self, FALSE);
}

/* The plot that the user works with stays in sight when a panel takes the room. */
static void on_room_changed(PmonPlots *self, GtkAdjustment *adjustment)
{
    if (self->shown) {
        double height = gtk_adjustment_get_upper(adjustment) / self->shown->plots->len;
        gtk_adjustment_clamp_page(adjustment, self->shown->current * height,
                                  (self->shown->current + 1) * height);
    }
    refresh(self, FALSE);
}

static GtkWidget *in_scroller(PmonPlots *self, GtkWidget *box)
{
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", box, "scroll-to-focus", TRUE, NULL);
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", viewport, "vexpand", TRUE,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, "focusable", FALSE,
                                       "min-content-height", MIN_HEIGHT, NULL);
    GtkAdjustment *adjustment = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
    g_signal_connect_object(adjustment, "value-changed", G_CALLBACK(on_scrolled), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(adjustment, "changed", G_CALLBACK(on_room_changed), self,
                            G_CONNECT_SWAPPED);
    return scroller;
}

static void fill_page(PmonPlots *self, Page *page, const PmonSchema *schema)
{
    GType types[N_PAGES] = {
        [GRAPHS] = PMON_TYPE_GRAPH, [HEAT] = PMON_TYPE_HEAT_VIEW, [STACK] = PMON_TYPE_STACK_VIEW};
    guint count = page == &self->pages[GRAPHS] ? schema->n_columns : 1;
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL,
                                  "homogeneous", TRUE, "margin-top", 2, NULL);
    for (guint i = 0; i < count; i++) {
        PmonPlot *plot = pmon_plot_new(types[page - self->pages], self->scene, i);
        pmon_add_controller(plot, gtk_event_controller_focus_new(), "enter",
                            G_CALLBACK(on_plot_focus), self);
        pmon_navigation_add_to_plot(plot, &self->opener);
        if (count > PMON_GRAPHS)
            gtk_widget_set_size_request(GTK_WIDGET(plot), -1, SCROLLED_GRAPH_HEIGHT);
        gtk_box_append(GTK_BOX(box), GTK_WIDGET(plot));
        g_ptr_array_add(page->plots, plot);
    }
    page->n_columns = schema->n_columns;
    page->current = MIN(page->current, count - 1);
    page->widget = in_scroller(self, box);
    gtk_box_append(GTK_BOX(self), page->widget);
}

static void empty_page(PmonPlots *self, Page *page)
{
    if (self->shown == page)
        self->shown = NULL;
    g_ptr_array_set_size(page->plots, 0);
    if (page->widget)
        gtk_box_remove(GTK_BOX(self), g_steal_pointer(&page->widget));
}

static void on_restarted(PmonPlots *self)
{
    empty_page(self, &self->pages[GRAPHS]);
    empty_page(self, &self->pages[STACK]);
}

static void on_changed(PmonPlots *self)
{
    const PmonSchema *schema = pmon_scene_schema(self->scene);
    Page *page = !schema                        ? NULL
                 : pmon_scene_tree(self->scene) ? &self->pages[STACK]
                 : pmon_schema_is_split(schema) ? &self->pages[HEAT]
                                                : &self->pages[GRAPHS];
    if (page && page->n_columns != schema->n_columns)
        empty_page(self, page);
    if (page && !page->widget)
        fill_page(self, page, schema);
    gtk_widget_set_visible(self->placeholder, !page);
    if (page == self->shown)
        return;
    self->shown = page;
    /* A drag on the plots that go will never end. */
    pmon_scene_timeline(self->scene)->is_dragging = FALSE;
    refresh(self, TRUE);
    for (guint i = 0; i < N_PAGES; i++) {
        if (self->pages[i].widget)
            gtk_widget_set_visible(self->pages[i].widget, &self->pages[i] == page);
    }
    pmon_plots_focus_current(self);
}

void pmon_plots_show_column(PmonPlots *self, guint column)
{
    PmonPlot *current = pmon_plots_current(self);
    if (!current || column >= self->shown->n_columns)
        return;
    for (guint i = 0; pmon_plots_at(self, i); i++) {
        if (pmon_plot_column(pmon_plots_at(self, i)) == column)
            pmon_plot_set_column(pmon_plots_at(self, i), pmon_plot_column(current));
    }
    pmon_plot_set_column(current, column);
    g_signal_emit(self, current_changed_signal, 0);
}

void pmon_plots_pop_up(PmonPlots *self, PmonPlot *plot, PmonMenuKind kind)
{
    if (plot && (kind != PMON_MENU_EVENTS || !PMON_IS_STACK_VIEW(plot)))
        pmon_navigation_pop_up(plot, kind, &self->opener);
}

static void pmon_plots_realize(GtkWidget *widget)
{
    PmonPlots *self = PMON_PLOTS(widget);
    GTK_WIDGET_CLASS(pmon_plots_parent_class)->realize(widget);
    self->presence =
        pmon_presence_new(self->scene, gtk_native_get_surface(gtk_widget_get_native(widget)));
    g_signal_connect_swapped(gtk_widget_get_frame_clock(widget), "before-paint",
                             G_CALLBACK(before_frame), self);
}

static void pmon_plots_unrealize(GtkWidget *widget)
{
    g_signal_handlers_disconnect_by_data(gtk_widget_get_frame_clock(widget), widget);
    g_clear_pointer(&PMON_PLOTS(widget)->presence, pmon_presence_free);
    GTK_WIDGET_CLASS(pmon_plots_parent_class)->unrealize(widget);
}

static void pmon_plots_dispose(GObject *object)
{
    PmonPlots *self = PMON_PLOTS(object);
    self->shown = NULL;
    G_OBJECT_CLASS(pmon_plots_parent_class)->dispose(object);
    for (guint i = 0; i < N_PAGES; i++)
        g_clear_pointer(&self->pages[i].plots, g_ptr_array_unref);
}

static void pmon_plots_class_init(PmonPlotsClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = pmon_plots_dispose;
    GTK_WIDGET_CLASS(klass)->realize = pmon_plots_realize;
    GTK_WIDGET_CLASS(klass)->unrealize = pmon_plots_unrealize;
    current_changed_signal = g_signal_new("current-changed", PMON_TYPE_PLOTS, G_SIGNAL_RUN_LAST, 0,
                                          NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void pmon_plots_init(PmonPlots *self)
{
    for (guint i = 0; i < N_PAGES; i++)
        self->pages[i].plots = g_ptr_array_new();
    self->placeholder =
        g_object_new(GTK_TYPE_LABEL, "label", _("No rows have come yet."), "vexpand", TRUE, NULL);
    gtk_widget_add_css_class(self->placeholder, "dim-label");
    gtk_box_append(GTK_BOX(self), self->placeholder);
}

PmonPlots *pmon_plots_new(PmonScene *scene, const PmonMenuOpener *opener)
{
    PmonPlots *self = g_object_new(PMON_TYPE_PLOTS, "orientation", GTK_ORIENTATION_VERTICAL, NULL);
    self->scene = scene;
    self->opener = *opener;
    g_signal_connect_object(scene, "rows", G_CALLBACK(on_rows), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(scene, "moved", G_CALLBACK(on_moved), self, G_CONNECT_SWAPPED);
    pmon_scene_follow(scene, "restarted", G_CALLBACK(on_restarted), self);
    pmon_scene_follow(scene, "changed", G_CALLBACK(on_changed), self);
    return self;
}
