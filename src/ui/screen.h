/* Keeping menus on the screen. */
#pragma once

#include <gtk/gtk.h>

/* Moves @anchor, which is in @widget's coordinates, onto the nearest monitor.
 * Under X11, GTK cannot place a menu whose anchor is off the screen. */
void pmon_move_onto_screen(GtkWidget *widget, GdkRectangle *anchor);
