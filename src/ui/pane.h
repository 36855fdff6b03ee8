/* Puts a picture on the screen between GTK's frames.
 *
 * A frame costs several times what its picture does. With a Wayland compositor that keeps the last
 * buffer, GTK's cairo renderer even repaints the whole window: it adds what one buffer lacks to
 * what the other lacks, and so never gets past their first, full painting. A pane lies over
 * what GTK drew until the next frame, in which the widget must draw the picture itself. */
#pragma once

#include <gtk/gtk.h>

typedef struct PmonPane PmonPane;

/* For a mapped widget, until it is unmapped. NULL where the display or renderer allows none. */
PmonPane *pmon_pane_new(GtkWidget *widget);
void pmon_pane_free(PmonPane *pane);
/* In each snapshot of the widget: takes the picture away with this frame. */
void pmon_pane_place(PmonPane *pane, const GdkRectangle *area);
/* @picture is an opaque image that fills the area. FALSE if it takes a frame after all. */
gboolean pmon_pane_show(PmonPane *pane, cairo_surface_t *picture);
gboolean pmon_pane_is_shown(const PmonPane *pane);
