#include "ui/window.h"

#include <glib/gi18n-lib.h>

#include "ui/paint.h"

/* Figures that change faster than this cannot be read. */
#define WORDS_PERIOD_US (450 * G_TIME_SPAN_MILLISECOND)
#define RANKING_HEIGHT 220

G_DEFINE_FINAL_TYPE(PmonWindow, pmon_window, GTK_TYPE_APPLICATION_WINDOW)

static void refresh_graphs(PmonWindow *self, gboolean words)
{
    const PmonSession *session = self->session;
    PmonTimeline *timeline = &self->timeline;
    pmon_view_clamp(&timeline->view, pmon_history_first_ns(session->history),
                    pmon_history_last_ns(session->history));
    for (guint i = 0; i < session->n_graphs; i++)
        pmon_graph_refresh(self->graphs[i], words);
    pmon_ruler_show(self->ruler, &timeline->view,
                    pmon_time_base(&timeline->view, session->history, session->file != NULL),
                    timeline->hover);
    if (words)
        self->words_us = g_get_monotonic_time();
}

static void refresh_ranking(PmonWindow *self)
{
    gboolean wanted = self->session->sampled != PMON_SAMPLE_NOTHING;
    if (wanted && !self->ranking_panel) {
        self->ranking_panel = g_object_new(PMON_TYPE_RANKING_PANEL, NULL);
        gtk_paned_set_end_child(self->paned, GTK_WIDGET(self->ranking_panel));
        int height = gtk_widget_get_height(GTK_WIDGET(self->paned));
        gtk_paned_set_position(self->paned, height - MIN(RANKING_HEIGHT, height / 3));
    } else if (!wanted && self->ranking_panel) {
        self->ranking_panel = NULL;
        gtk_paned_set_end_child(self->paned, NULL);
    }
    if (wanted && !self->is_dragging)
        pmon_ranking_panel_update(self->ranking_panel, self->session, &self->timeline);
}

void pmon_window_refresh_timeline(PmonWindow *self)
{
    refresh_graphs(self, TRUE);
    refresh_ranking(self);
    pmon_window_refresh_period(self);
}

void pmon_window_go_live(PmonWindow *self)
{
    const PmonSession *session = self->session;
    self->timeline.view = pmon_timeline_live_view(session->interval_ms);
    if (session->file)
        pmon_view_fit(&self->timeline.view, pmon_history_first_ns(session->history),
                      pmon_history_last_ns(session->history));
    pmon_window_refresh_timeline(self);
}

static gboolean is_minimised(PmonWindow *self)
{
    GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(self));
    return surface && gdk_toplevel_get_state(GDK_TOPLEVEL(surface)) & GDK_TOPLEVEL_STATE_MINIMIZED;
}

static void on_session_change(PmonSessionChange change, gpointer data)
{
    PmonWindow *self = data;
    if (change == PMON_SESSION_FRAMES) {
        if (!is_minimised(self) && !self->shows_heat)
            refresh_graphs(self, g_get_monotonic_time() - self->words_us >= WORDS_PERIOD_US);
        return;
    }
    if (change == PMON_SESSION_RESTART) {
        self->timeline = (PmonTimeline){.hover = -1};
        if (self->browser)
            gtk_window_destroy(self->browser);
        pmon_window_go_live(self);
    }
    pmon_window_refresh_timeline(self);
    pmon_window_refresh_bars(self);
    pmon_window_refresh_actions(self);
}

void pmon_window_suspend_heat(PmonWindow *self)
{
    if (self->heat_view)
        pmon_heat_view_stop(self->heat_view);
}

void pmon_window_resume_heat(PmonWindow *self)
{
    PmonSession *session = self->session;
    if (self->shows_heat && !session->is_paused)
        pmon_heat_view_start(self->heat_view, session->catalog, self->heat_spec,
                             session->interval_ms, pmon_settings_share(session->settings));
}

static void on_heat_core_chosen(PmonWindow *self, int core)
{
    if (self->session->core && (int)self->session->core->index == core)
        pmon_window_show_heat(self, FALSE);
    else
        pmon_window_launch_core(self, core);
}

static void on_heat_event_wanted(PmonWindow *self)
{
    pmon_window_pop_up_events(self, GTK_WIDGET(self->heat_view), PMON_PLOT_LEFT * 2, 24);
}

void pmon_window_show_heat(PmonWindow *self, gboolean shown)
{
    if (!self->heat_view) {
        self->heat_view = g_object_new(PMON_TYPE_HEAT_VIEW, "vexpand", TRUE, NULL);
        g_signal_connect_swapped(self->heat_view, "core-chosen", G_CALLBACK(on_heat_core_chosen),
                                 self);
        g_signal_connect_swapped(self->heat_view, "event-wanted", G_CALLBACK(on_heat_event_wanted),
                                 self);
        pmon_window_add_context_click(self, GTK_WIDGET(self->heat_view));
        gtk_box_insert_child_after(self->content, GTK_WIDGET(self->heat_view),
                                   GTK_WIDGET(self->paned));
    }
    self->shows_heat = shown;
    pmon_window_suspend_heat(self);
    if (shown && self->session->is_paused)
        pmon_session_set_paused(self->session, FALSE);
    pmon_window_resume_heat(self);
    gtk_widget_set_visible(GTK_WIDGET(self->heat_view), shown);
    gtk_widget_set_visible(GTK_WIDGET(self->paned), !shown);
    gtk_widget_grab_focus(shown ? GTK_WIDGET(self->heat_view)
                                : GTK_WIDGET(self->graphs[self->target]));
    on_session_change(PMON_SESSION_STATE, self);
}

const char *pmon_window_target_spec(PmonWindow *self)
{
    return self->shows_heat ? self->heat_spec : self->session->graphs[self->target].column.spec;
}

void pmon_window_choose_event(PmonWindow *self, const char *spec)
{
    g_autofree char *chosen = g_strdup(spec);
    self->is_unlock_dismissed = FALSE;
    if (self->shows_heat) {
        g_free(self->heat_spec);
        self->heat_spec = g_steal_pointer(&chosen);
        pmon_window_resume_heat(self);
        return;
    }
    /* What is replaced is the likeliest next choice. */
    pmon_settings_add_recent(self->session->settings, pmon_window_target_spec(self));
    const char *specs[PMON_GRAPHS] = {NULL};
    specs[self->target] = chosen;
    pmon_session_set_events(self->session, specs);
}

static void pmon_window_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
    PmonWindow *self = PMON_WINDOW(widget);
    GTK_WIDGET_CLASS(pmon_window_parent_class)->size_allocate(widget, width, height, baseline);
    if (self->popover)
        gtk_popover_present(GTK_POPOVER(self->popover));
}

static void on_surface_state(PmonWindow *self)
{
    if (self->session->listener)
        pmon_session_set_unseen(self->session, is_minimised(self));
}

static void pmon_window_realize(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(pmon_window_parent_class)->realize(widget);
    /* The application's icon at 64 pixels: loading an SVG renderer for it would cost 7 MB. */
    g_autoptr(GdkTexture) icon =
        gdk_texture_new_from_resource("/org/perfmonitor/PerfMonitor/window-icon.png");
    gdk_toplevel_set_icon_list(GDK_TOPLEVEL(gtk_native_get_surface(GTK_NATIVE(widget))),
                               &(GList){icon});
    g_signal_connect_object(gtk_native_get_surface(GTK_NATIVE(widget)), "notify::state",
                            G_CALLBACK(on_surface_state), widget, G_CONNECT_SWAPPED);
}

static void pmon_window_dispose(GObject *object)
{
    PmonWindow *self = PMON_WINDOW(object);
    self->session->listener = NULL;
    pmon_window_suspend_heat(self);
    self->heat_view = NULL;
    if (self->browser)
        gtk_window_destroy(self->browser);
    g_clear_pointer(&self->popover, gtk_widget_unparent);
    g_clear_pointer(&self->core_load, pmon_core_load_free);
    g_clear_handle_id(&self->notice_timer, g_source_remove);
    g_clear_pointer(&self->heat_spec, g_free);
    g_clear_pointer(&self->noticed_recording, g_free);
    G_OBJECT_CLASS(pmon_window_parent_class)->dispose(object);
}

#define CHILD(name)                                                                                \
    {                                                                                              \
#name, G_STRUCT_OFFSET(PmonWindow, name)                                                   \
    }

static void pmon_window_class_init(PmonWindowClass *klass)
{
    static const struct {
        const char *name;
        gssize offset;
    } children[] = {
        CHILD(title),        CHILD(subtitle),      CHILD(quiet_line),    CHILD(unlock_label),
        CHILD(notice_label), CHILD(period_label),  CHILD(record_button), CHILD(record_label),
        CHILD(unlock_bar),   CHILD(unlock_button), CHILD(notice_bar),    CHILD(notice_open),
        CHILD(period_bar),   CHILD(live_button),   CHILD(save_button),   CHILD(clear_button),
        CHILD(graphs_page),  CHILD(menu_button),   CHILD(content),       CHILD(strips),
        CHILD(paned),        CHILD(ruler),
    };
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = pmon_window_dispose;
    widget_class->realize = pmon_window_realize;
    widget_class->size_allocate = pmon_window_size_allocate;
    g_type_ensure(PMON_TYPE_RULER);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/org/perfmonitor/PerfMonitor/window.ui");
    for (guint i = 0; i < G_N_ELEMENTS(children); i++)
        gtk_widget_class_bind_template_child_full(widget_class, children[i].name, FALSE,
                                                  children[i].offset);
}

static void pmon_window_init(PmonWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->heat_spec = g_strdup("cpu-busy");
    if (!gdk_display_is_composited(gdk_display_get_default()))
        gtk_widget_add_css_class(GTK_WIDGET(self), "uncomposited");
}

PmonWindow *pmon_window_new(GtkApplication *application, PmonSession *session)
{
    PmonWindow *self = g_object_new(PMON_TYPE_WINDOW, "application", application, NULL);
    self->session = session;
    self->core_load = session->file ? NULL : pmon_core_load_new(session->catalog);
    for (guint i = 0; i < session->n_graphs; i++) {
        self->graphs[i] = pmon_graph_new(session, &self->timeline, i);
        gtk_box_append(self->strips, GTK_WIDGET(self->graphs[i]));
        pmon_window_add_graph_input(self, self->graphs[i]);
    }
    gtk_menu_button_set_create_popup_func(self->menu_button, pmon_window_fill_menu_button, self,
                                          NULL);
    pmon_window_add_actions(self);
    pmon_window_add_navigation(self);
    pmon_window_accept_drops(self);
    session->listener = on_session_change;
    session->listener_data = self;
    on_session_change(PMON_SESSION_RESTART, self);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->graphs[0]));
    return self;
}
