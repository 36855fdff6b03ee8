/* The small dialogs. */
#include <glib/gi18n-lib.h>

#include "catalog/presets.h"
#include "config.h"
#include "ui/window.h"

static void add_shortcut(GtkGrid *grid, int row, const char *keys, const char *meaning)
{
    gtk_grid_attach(
        grid,
        g_object_new(GTK_TYPE_SHORTCUT_LABEL, "accelerator", keys, "halign", GTK_ALIGN_END, NULL),
        0, row, 1, 1);
    gtk_grid_attach(grid, g_object_new(GTK_TYPE_LABEL, "label", meaning, "xalign", 0.0, NULL), 1,
                    row, 1, 1);
}

GtkWindow *pmon_window_new_dialog(PmonWindow *self, const char *title, GtkWidget *content)
{
    GtkWidget *dialog =
        g_object_new(GTK_TYPE_WINDOW, "title", title, "transient-for", self, "modal", TRUE,
                     "destroy-with-parent", TRUE, "child", content, NULL);
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(shortcuts),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("window.close")));
    gtk_event_controller_set_propagation_phase(shortcuts, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(dialog, shortcuts);
    gtk_widget_add_css_class(content, "dialog-content");
    return GTK_WINDOW(dialog);
}

void pmon_window_show_shortcuts(PmonWindow *self)
{
    static const char *const shortcuts[][2] = {
        {"F5", N_("Start or stop recording")},
        {"<Control>p", N_("Pause, and release the counters")},
        {"Up Down", N_("Go to another graph")},
        {"Return", N_("Event menu of this graph")},
        {"<Alt>1...4", N_("Event menu of graph 1 to 4")},
        {"F10", N_("Settings menu")},
        {"<Control>f", N_("Search all events")},
        {"plus minus", N_("Zoom, as the wheel does")},
        {"Left Right", N_("Look back or ahead")},
        {"Home", N_("Show the whole history")},
        {"End", N_("Return to live")},
        {"<Shift>Left", N_("Select a period, as a drag does")},
        {"<Control>Left", N_("Move the selection")},
        {"<Control>a", N_("Select all that is on show")},
        {"Escape", N_("Clear the selection")},
        {"<Control>l", N_("Lock this graph's axis")},
        {"<Control>r", N_("What ran")},
        {"<Control>g", N_("All CPUs")},
        {"<Control>o", N_("Open a recording")},
        {"<Control>s", N_("Save the selection or the history")},
        {"<Control>e", N_("Export a picture")},
        {"<Control>n", N_("New window")},
        {"<Control>q", N_("Close")},
    };
    GtkWidget *grid =
        g_object_new(GTK_TYPE_GRID, "row-spacing", 6, "column-spacing", 14, "margin-end", 12, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(shortcuts); i++)
        add_shortcut(GTK_GRID(grid), i, shortcuts[i][0], _(shortcuts[i][1]));
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", grid, "hscrollbar-policy",
                                       GTK_POLICY_NEVER, "propagate-natural-height", TRUE,
                                       "max-content-height", 600, "focusable", TRUE, NULL);
    gtk_window_present(pmon_window_new_dialog(self, _("Shortcuts"), scroller));
}

void pmon_window_show_about(PmonWindow *self)
{
    gtk_show_about_dialog(GTK_WINDOW(self), "program-name", "PerfMonitor", "version", PMON_VERSION,
                          "logo-icon-name", PMON_APP_ID, "comments",
                          _("Live graphs of what a CPU core is doing"), "license-type",
                          GTK_LICENSE_MIT_X11, NULL);
}

static void save_preset(GtkEntry *entry)
{
    GtkWindow *dialog = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(entry)));
    PmonSession *session = PMON_WINDOW(gtk_window_get_transient_for(dialog))->session;
    const char *specs[PMON_GRAPHS];
    for (guint i = 0; i < PMON_GRAPHS; i++)
        specs[i] = session->graphs[i].column.spec;
    g_autoptr(GError) error = NULL;
    if (pmon_presets_save(session->catalog, gtk_editable_get_text(GTK_EDITABLE(entry)), specs,
                          &error))
        gtk_window_destroy(dialog);
    else
        gtk_label_set_text(GTK_LABEL(gtk_widget_get_prev_sibling(GTK_WIDGET(entry))),
                           error->message);
}

void pmon_window_ask_preset_name(PmonWindow *self)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10), *entry = gtk_entry_new();
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", _("A name for these four events:"), "xalign", 0.0,
                     "wrap", TRUE, "max-width-chars", 40, "mnemonic-widget", entry, NULL);
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Save"), "use-underline", TRUE,
                                     "halign", GTK_ALIGN_END, NULL);
    gtk_widget_add_css_class(button, "suggested-action");
    g_signal_connect(entry, "activate", G_CALLBACK(save_preset), NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(save_preset), entry);
    gtk_box_append(GTK_BOX(box), label);
    gtk_box_append(GTK_BOX(box), entry);
    gtk_box_append(GTK_BOX(box), button);
    gtk_window_present(pmon_window_new_dialog(self, _("Save as Preset"), box));
}
