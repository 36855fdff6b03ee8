/* What each kind of display does for a pane. */
#pragma once

#include <gtk/gtk.h>

typedef struct PmonPane PmonPane;

typedef struct {
    void (*hide)(PmonPane *pane);
    gboolean (*show)(PmonPane *pane, cairo_surface_t *picture);
    void (*clear)(PmonPane *pane);
} PmonPaneOps;

/* The start of a backend's own structure. */
struct PmonPane {
    const PmonPaneOps *ops;
    GtkWidget *widget;
    GdkRectangle area;  /* in the widget */
    GdkRectangle place; /* on its surface; empty while no picture can go there */
    int scale;
    gboolean is_shown;
};

/* NULL for another kind of surface. */
PmonPane *pmon_x11_pane_new(GdkSurface *surface);
PmonPane *pmon_wayland_pane_new(GdkSurface *surface);
