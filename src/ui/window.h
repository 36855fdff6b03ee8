/* The main window. Its parts, each in a file of its own, share the fields. */
#pragma once

#include <gtk/gtk.h>

#include "ui/core_load.h"
#include "ui/graph.h"
#include "ui/heat_view.h"
#include "ui/ranking_panel.h"
#include "ui/ruler.h"

#define PMON_TYPE_WINDOW (pmon_window_get_type())
G_DECLARE_FINAL_TYPE(PmonWindow, pmon_window, PMON, WINDOW, GtkApplicationWindow)

struct _PmonWindow {
    GtkApplicationWindow parent;
    GtkLabel *title, *subtitle, *quiet_line, *unlock_label, *notice_label, *period_label;
    GtkWidget *record_button, *record_label, *unlock_bar, *unlock_button, *notice_bar, *notice_open;
    GtkWidget *period_bar, *live_button, *save_button, *clear_button, *graphs_page;
    GtkMenuButton *menu_button;
    GtkBox *content, *strips;
    GtkPaned *paned;
    PmonRuler *ruler;
    PmonGraph *graphs[PMON_GRAPHS];
    /* Made when first needed. */
    PmonHeatView *heat_view;
    PmonRankingPanel *ranking_panel;
    GtkWindow *browser;
    GtkWidget *popover;

    PmonSession *session; /* borrowed */
    PmonCoreLoad *core_load;
    PmonTimeline timeline;
    PmonView exported_view;
    guint target; /* the graph that menus and actions are about */
    char *heat_spec;
    gboolean shows_heat, is_dragging, is_unlock_dismissed;
    double drag_x, pointer_x;
    gint64 drag_ns, words_us;
    char *noticed_recording;
    guint notice_timer;
};

PmonWindow *pmon_window_new(GtkApplication *application, PmonSession *session);
/* After the view, the selection or the hover line changed. */
void pmon_window_refresh_timeline(PmonWindow *self);
void pmon_window_go_live(PmonWindow *self);
void pmon_window_show_heat(PmonWindow *self, gboolean shown);
/* Lets go of the All CPUs view's counters, so that the graphs choose first; resume afterwards. */
void pmon_window_suspend_heat(PmonWindow *self);
void pmon_window_resume_heat(PmonWindow *self);
/* For the target graph, or the All CPUs view. */
const char *pmon_window_target_spec(PmonWindow *self);
void pmon_window_choose_event(PmonWindow *self, const char *spec);

/* bars.c */
void pmon_window_refresh_bars(PmonWindow *self);
void pmon_window_refresh_period(PmonWindow *self);
void pmon_window_dismiss_notice(PmonWindow *self);
/* Takes @error, which may be NULL. */
void pmon_window_tell_error(PmonWindow *self, GError *error);

/* actions.c */
void pmon_window_add_actions(PmonWindow *self);
void pmon_window_refresh_actions(PmonWindow *self);

/* navigation.c */
void pmon_window_add_navigation(PmonWindow *self);
void pmon_window_add_graph_input(PmonWindow *self, PmonGraph *graph);
void pmon_window_add_context_click(PmonWindow *self, GtkWidget *widget);

/* menus.c and event_menu.c: all are about the target. @x and @y lie in @widget. */
void pmon_window_pop_up_events(PmonWindow *self, GtkWidget *widget, double x, double y);
void pmon_window_pop_up_settings(PmonWindow *self, GtkWidget *widget, double x, double y);
void pmon_window_fill_menu_button(GtkMenuButton *button, gpointer window);
GMenuModel *pmon_window_event_menu(PmonWindow *self);
GMenuModel *pmon_window_presets_menu(PmonWindow *self);
/* @text has no mnemonic. @target may be NULL. */
void pmon_menu_add(GMenu *menu, const char *text, const char *action, GVariant *target);
/* Both take @inner. */
void pmon_menu_add_submenu(GMenu *menu, const char *text, gpointer inner);
void pmon_menu_add_section(GMenu *menu, const char *label, gpointer inner);

/* launch.c. The signal asks a window to come to the front. */
#define PMON_RAISE_SIGNAL SIGUSR1
void pmon_window_launch_recording(PmonWindow *self, const char *path);
void pmon_window_launch_core(PmonWindow *self, int core);
void pmon_window_accept_drops(PmonWindow *self);

/* files.c */
typedef void (*PmonFileFunc)(PmonWindow *window, const char *path);
/* With a @suggested_name it asks where to save, else what to open. @patterns end with NULL. */
void pmon_window_ask_for_file(PmonWindow *self, GtkWindow *parent, const char *title,
                              const char *suggested_name, const char *const *patterns,
                              PmonFileFunc func);
void pmon_window_open(PmonWindow *self);
void pmon_window_save(PmonWindow *self, gboolean selection_only);
void pmon_window_export(PmonWindow *self);

/* browser.c, process_chooser.c and dialogs.c */
void pmon_window_show_browser(PmonWindow *self);
void pmon_window_show_process_chooser(PmonWindow *self);
void pmon_window_show_shortcuts(PmonWindow *self);
void pmon_window_show_about(PmonWindow *self);
void pmon_window_ask_preset_name(PmonWindow *self);
/* A modal window that Escape closes. */
GtkWindow *pmon_window_new_dialog(PmonWindow *self, const char *title, GtkWidget *content);
