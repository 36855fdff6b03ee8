#include "ui/window.h"

#include <glib/gi18n-lib.h>

#include "session/titles.h"
#include "ui/actions.h"
#include "ui/catch_bar.h"
#include "ui/compare_panel.h"
#include "ui/event_menu.h"
#include "ui/jumps.h"
#include "ui/keys.h"
#include "ui/launch.h"
#include "ui/menu_items.h"
#include "ui/notice_bar.h"
#include "ui/offset_track.h"
#include "ui/period_bar.h"
#include "ui/ruler.h"
#include "ui/screen.h"
#include "ui/settings_menu.h"
#include "ui/title.h"
#include "ui/tree_panel.h"
#include "ui/unlock_bar.h"
#include "ui/what_ran.h"
#include "ui/what_ran_offer.h"

/* Of a panel as it opens. */
#define PANEL_SHARE 0.5
#define PANEL_HEIGHT 230
#define GRAPHS_HEIGHT 316 /* four of the lowest, with the ruler and the selection's bar */

struct _PmonWindow {
    GtkApplicationWindow parent;
    GtkHeaderBar *header;
    GtkWidget *record_button;
    GtkLabel *record_label;
    GtkMenuButton *menu_button;
    GtkBox *content, *timeline_views;
    GtkPaned *paned;
    PmonScene *scene;
    PmonPlots *plots;
    GtkWidget *popover;
    int height; /* of the last layout */
};

G_DEFINE_FINAL_TYPE(PmonWindow, pmon_window, GTK_TYPE_APPLICATION_WINDOW)

static GtkWidget *make_popover(PmonWindow *self, PmonMenuKind kind)
{
    PmonPlot *plot = pmon_plots_current(self->plots);
    guint column = plot ? pmon_plot_column(plot) : 0;
    g_autoptr(GMenuModel) model = kind == PMON_MENU_EVENTS
                                      ? pmon_event_menu_new(self->scene, column)
                                      : pmon_settings_menu_new(self->scene, column);
    if (kind == PMON_MENU_EVENTS && pmon_session_can_catch(pmon_scene_session(self->scene)))
        pmon_menu_add(G_MENU(model), _("Catch When…"), "win.catch-when", NULL);
    GtkWidget *popover = gtk_popover_menu_new_from_model_full(model, GTK_POPOVER_MENU_NESTED);
    gtk_popover_set_has_arrow(GTK_POPOVER(popover), FALSE);
    pmon_pass_on_record_key(popover);
    g_signal_connect_object(popover, "closed", G_CALLBACK(pmon_plots_focus_current), self->plots,
                            G_CONNECT_SWAPPED);
    return popover;
}

/* It hangs on the window, so that its clicks and keys do not reach a plot. */
static void pop_up(PmonMenuKind kind, PmonPlot *plot, double x, double y, gpointer data)
{
    PmonWindow *self = data;
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    self->popover = make_popover(self, kind);
    gtk_widget_set_parent(self->popover, GTK_WIDGET(self));
    gtk_widget_translate_coordinates(GTK_WIDGET(plot), GTK_WIDGET(self), x, y, &x, &y);
    GdkRectangle anchor = {x, y, 1, 1};
    pmon_move_onto_screen(GTK_WIDGET(self), &anchor);
    gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &anchor);
    gtk_widget_set_halign(self->popover, GTK_ALIGN_START);
    pmon_scene_timeline(self->scene)->hover = -1;
    pmon_scene_moved(self->scene);
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

static void fill_menu_button(GtkMenuButton *button, gpointer self)
{
    GtkWidget *popover = make_popover(self, PMON_MENU_SETTINGS), *widget = GTK_WIDGET(button);
    GdkRectangle anchor = {0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
    pmon_move_onto_screen(widget, &anchor);
    gtk_menu_button_set_popover(button, popover);
    gtk_popover_set_pointing_to(GTK_POPOVER(popover), &anchor);
}

/* That of the content, before the first layout. */
static int default_height(PmonWindow *self)
{
    int width, height, header;
    gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
    gtk_widget_measure(GTK_WIDGET(self->header), GTK_ORIENTATION_VERTICAL, -1, &header, NULL, NULL,
                       NULL);
    return height - header;
}

static int usual_position(int height)
{
    int panel_height = MAX(MIN(height * PANEL_SHARE, height - GRAPHS_HEIGHT), PANEL_HEIGHT);
    return MAX(height - panel_height, 0);
}

static void show_panel(PmonWindow *self)
{
    GtkWidget *panel = gtk_paned_get_end_child(self->paned);
    GType wanted = pmon_scene_shows_what_ran(self->scene) ? PMON_TYPE_WHAT_RAN
                   : pmon_scene_baseline(self->scene)     ? PMON_TYPE_COMPARE_PANEL
                                                          : G_TYPE_NONE;
    if (wanted == (panel ? G_OBJECT_TYPE(panel) : G_TYPE_NONE))
        return;
    if (panel && gtk_widget_get_focus_child(panel))
        pmon_plots_focus_current(self->plots);
    gtk_paned_set_end_child(self->paned, wanted == G_TYPE_NONE ? NULL
                                         : wanted == PMON_TYPE_WHAT_RAN
                                             ? pmon_what_ran_new(self->scene)
                                             : pmon_compare_panel_new(self->scene));
    int height = gtk_widget_get_height(GTK_WIDGET(self->paned));
    if (!height)
        height = default_height(self);
    gtk_paned_set_position(self->paned, usual_position(height));
}

static void refresh(PmonWindow *self)
{
    PmonSession *session = pmon_scene_session(self->scene);
    g_autofree char *title = pmon_session_title(session);
    g_autofree char *whole = g_strconcat("PerfMonitor – ", title, NULL);
    gtk_window_set_title(GTK_WINDOW(self), whole);
    gtk_widget_set_visible(self->record_button, pmon_session_can_record(session));
    gtk_label_set_text(self->record_label,
                       pmon_session_is_recording(session) ? _("Stop") : _("Record"));
    show_panel(self);
}

static void pmon_window_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    PmonWindow *self = PMON_WINDOW(widget);
    /* The panel grows with the window, but in a small one the graphs give way first. */
    GtkWidget *panel = gtk_paned_get_end_child(self->paned);
    if (panel && height != self->height)
        gtk_paned_set_resize_end_child(self->paned,
                                       height > self->height
                                           ? gtk_widget_get_height(panel) < height * PANEL_SHARE
                                           : gtk_widget_get_height(panel) * height / self->height >=
                                                 PANEL_HEIGHT);
    gboolean grows = self->height && height > self->height;
    self->height = height;
    GTK_WIDGET_CLASS(pmon_window_parent_class)->size_allocate(widget, width, height, baseline);
    /* They are also the first to get their room back. */
    int usual = usual_position(gtk_widget_get_height(GTK_WIDGET(self->paned)));
    if (panel && grows && gtk_paned_get_position(self->paned) < MIN(usual, GRAPHS_HEIGHT)) {
        gtk_paned_set_position(self->paned, usual);
        GTK_WIDGET_CLASS(pmon_window_parent_class)->size_allocate(widget, width, height, baseline);
    }
    if (self->popover)
        gtk_popover_present(GTK_POPOVER(self->popover));
}

static void pmon_window_realize(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(pmon_window_parent_class)->realize(widget);
    /* The application's icon at 64 pixels: loading an SVG renderer for it would cost 7 MB. */
    g_autoptr(GdkTexture) icon =
        gdk_texture_new_from_resource("/org/perfmonitor/PerfMonitor/window-icon.png");
    gdk_toplevel_set_icon_list(GDK_TOPLEVEL(gtk_native_get_surface(GTK_NATIVE(widget))),
                               &(GList){icon});
}

static void show_flame_graph(GtkWidget *widget, const char *action, GVariant *value)
{
    GtkWidget *panel = gtk_paned_get_end_child(PMON_WINDOW(widget)->paned);
    if (panel && PMON_IS_WHAT_RAN(panel))
        pmon_what_ran_show_running_flame(PMON_WHAT_RAN(panel));
}

static void pmon_window_dispose(GObject *object)
{
    PmonWindow *self = PMON_WINDOW(object);
    pmon_scene_close(self->scene);
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    G_OBJECT_CLASS(pmon_window_parent_class)->dispose(object);
}

static void pmon_window_finalize(GObject *object)
{
    g_object_unref(PMON_WINDOW(object)->scene);
    G_OBJECT_CLASS(pmon_window_parent_class)->finalize(object);
}

static void pmon_window_class_init(PmonWindowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_window_dispose;
    G_OBJECT_CLASS(klass)->finalize = pmon_window_finalize;
    gtk_widget_class_install_action(widget_class, "win.flame-graph", NULL, show_flame_graph);
    widget_class->realize = pmon_window_realize;
    widget_class->size_allocate = pmon_window_size_allocate;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/window.ui");
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, header);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, record_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, record_label);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, menu_button);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, content);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, timeline_views);
    gtk_widget_class_bind_template_child(widget_class, PmonWindow, paned);
}

static void pmon_window_init(PmonWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    if (!gdk_display_is_composited(gdk_display_get_default()))
        gtk_widget_add_css_class(GTK_WIDGET(self), "uncomposited");
}

GtkWindow *pmon_window_new(GtkApplication *application, PmonScene *scene)
{
    PmonWindow *self = g_object_new(PMON_TYPE_WINDOW, "application", application, NULL);
    self->scene = scene;
    self->plots = pmon_plots_new(scene, &(PmonMenuOpener){.pop_up = pop_up, .data = self});
    pmon_actions_add(GTK_APPLICATION_WINDOW(self), scene, self->plots);
    gtk_header_bar_set_title_widget(self->header, pmon_title_new(scene));
    gtk_menu_button_set_create_popup_func(self->menu_button, fill_menu_button, self, NULL);
    gtk_box_append(self->timeline_views, GTK_WIDGET(self->plots));
    gtk_box_append(self->timeline_views, pmon_ruler_new(scene));
    gtk_box_append(self->timeline_views, pmon_offset_track_new(scene));
    gtk_box_append(self->timeline_views, pmon_period_bar_new(scene));
    gtk_box_append(self->timeline_views, pmon_tree_panel_new(scene));
    gtk_box_append(self->timeline_views, pmon_what_ran_offer_new(scene));
    gtk_box_append(self->timeline_views, pmon_catch_bar_new(GTK_WINDOW(self), scene, self->plots));
    gtk_box_append(self->content, pmon_notice_bar_new(scene));
    if (pmon_scene_controls(scene)) {
        gtk_box_prepend(self->content, pmon_unlock_bar_new(scene));
        gtk_box_append(self->content, pmon_obstacle_line_new(scene));
    }
    /* A panel keeps the arrows and Home for itself. */
    pmon_navigation_add_keys_to_view(GTK_WIDGET(self), scene);
    for (GtkWidget *part = gtk_widget_get_first_child(GTK_WIDGET(self->content)); part;
         part = gtk_widget_get_next_sibling(part))
        pmon_navigation_add_keys(
            part == GTK_WIDGET(self->paned) ? GTK_WIDGET(self->timeline_views) : part, scene);
    pmon_jumps_add_keys(GTK_WIDGET(self->content), self->plots);
    pmon_launch_accept_drops(scene, GTK_WIDGET(self->content));
    pmon_scene_follow(scene, "changed", G_CALLBACK(refresh), self);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(pmon_plots_current(self->plots)));
    return GTK_WINDOW(self);
}
