/* Keys that a widget's children must not swallow. */
#pragma once

#include <gtk/gtk.h>

void pmon_capture_key(GtkWidget *widget, guint key, const char *action);
