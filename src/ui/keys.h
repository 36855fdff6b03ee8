/* Hearing of keys and clicks, also those that a widget's children would swallow. */
#pragma once

#include <gtk/gtk.h>

/* Gives @controller to @widget, and returns it. @callback gets @data first. */
gpointer pmon_add_controller(gpointer widget, gpointer controller, const char *signal,
                             GCallback callback, gpointer data);
void pmon_capture_key(GtkWidget *widget, guint key, const char *action);
/* An open menu keeps keys from the window, and F5 must work at any time. For each popover within
 * @widget. */
void pmon_pass_on_record_key(GtkWidget *widget);
