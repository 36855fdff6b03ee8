#include "ui/keys.h"

gpointer pmon_add_controller(gpointer widget, gpointer controller, const char *signal,
                             GCallback callback, gpointer data)
{
    g_signal_connect_swapped(controller, signal, callback, data);
    gtk_widget_add_controller(widget, controller);
    return controller;
}

void pmon_capture_key(GtkWidget *widget, guint key, const char *action)
{
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(shortcuts),
        gtk_shortcut_new(gtk_keyval_trigger_new(key, 0), gtk_named_action_new(action)));
    gtk_event_controller_set_propagation_phase(shortcuts, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(widget, shortcuts);
}

void pmon_pass_on_record_key(GtkWidget *widget)
{
    if (GTK_IS_POPOVER(widget))
        pmon_capture_key(widget, GDK_KEY_F5, "win.record");
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        pmon_pass_on_record_key(child);
}
