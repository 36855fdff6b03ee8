#include "ui/keys.h"

void pmon_capture_key(GtkWidget *widget, guint key, const char *action)
{
    GtkEventController *shortcuts = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(shortcuts),
        gtk_shortcut_new(gtk_keyval_trigger_new(key, 0), gtk_named_action_new(action)));
    gtk_event_controller_set_propagation_phase(shortcuts, GTK_PHASE_CAPTURE);
    gtk_widget_add_controller(widget, shortcuts);
}
