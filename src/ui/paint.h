/* Drawing that the graphs, the time axis and the heat map share. Nodes are kept between frames, so
 * that GTK repaints only what changed. */
#pragma once

#include <gtk/gtk.h>

#include "chart/axis.h"

#define PMON_PLOT_LEFT PMON_VALUE_AXIS_WIDTH
#define PMON_PLOT_RIGHT 12

typedef struct {
    double size; /* relative to the widget's font */
    gboolean bold, wraps;
    gboolean keeps_end; /* shorten it in the middle */
    double opacity;
} PmonLabelStyle;

/* Starts as all zero. */
typedef struct {
    char *text;
    GskRenderNode *node;
    int room, width, height, baseline;
    gboolean is_whole;
} PmonLabel;

/* Takes @text. TRUE if it differs from the last. */
gboolean pmon_label_set(PmonLabel *label, char *text);
/* Lays it out, if that is due, within @room pixels. */
void pmon_label_prepare(PmonLabel *label, GtkWidget *widget, const PmonLabelStyle *style, int room);
void pmon_label_forget_layout(PmonLabel *label);
void pmon_label_clear(PmonLabel *label);

void pmon_paint_node(GtkSnapshot *snapshot, GskRenderNode *node, double x, double y);
void pmon_paint_box(GtkSnapshot *snapshot, GdkRGBA colour, double opacity, double x, double y,
                    double width, double height);
/* A node with a copy of an image surface's pixels, of the given logical size. */
GskRenderNode *pmon_node_from_surface(cairo_surface_t *surface, int width, int height);
/* Takes @node, which may be NULL. */
void pmon_node_replace(GskRenderNode **slot, GskRenderNode *node);

#define PMON_TICK_OVERHANG 4 /* of the top label, above the picture */
/* The labels left of a picture of @height. */
GskRenderNode *pmon_node_of_ticks(GtkWidget *widget, const PmonTick *ticks, guint n_ticks,
                                  int height, const PmonStyle *style);

/* For a drawing that is made once: draw, then turn the context into a node. */
cairo_t *pmon_sketch_begin(GtkWidget *widget, int width, int height);
GskRenderNode *pmon_sketch_end(cairo_t *cr, int width, int height);

/* Device pixels to a logical one, with a fraction where GTK and the compositor offer that. */
double pmon_widget_scale(GtkWidget *widget);
/* The window's background as a pixel, or 0 if that is not opaque. */
guint32 pmon_widget_ground(GtkWidget *widget);
/* The size of a digit in the widget's font. */
GtkRequisition pmon_widget_letter(GtkWidget *widget);
GdkRGBA pmon_widget_colour(GtkWidget *widget);
PmonStyle pmon_widget_style(GtkWidget *widget, guint colour);
GdkRGBA pmon_style_rgba(const PmonStyle *style, PmonInk ink);

static inline int pmon_plot_width(GtkWidget *widget)
{
    return MAX(1, gtk_widget_get_width(widget) - PMON_PLOT_LEFT - PMON_PLOT_RIGHT);
}
