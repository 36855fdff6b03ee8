/* What a graph, the heat map and the stack have in common: a column's title and figures, over a
 * picture on the timeline. */
#pragma once

#include "chart/axis.h"
#include "ui/scene.h"

/* What it takes to show new rows. */
typedef enum { PMON_REDRAW_NOTHING, PMON_REDRAW_PICTURE, PMON_REDRAW_ALL } PmonRedraw;

#define PMON_TYPE_PLOT (pmon_plot_get_type())
G_DECLARE_DERIVABLE_TYPE(PmonPlot, pmon_plot, PMON, PLOT, GtkWidget)

struct _PmonPlotClass {
    GtkWidgetClass parent;
    int legend_height;  /* of the room between the figures and the picture */
    gboolean is_opaque; /* the picture has strong colours everywhere, so marks on it are white */
    /* For each new schema and column. With @is_new_scale, the axis should start afresh. */
    void (*describe)(PmonPlot *self, gboolean is_new_scale);
    /* @area is the picture's. */
    void (*paint)(PmonPlot *self, GtkSnapshot *snapshot, const GdkRectangle *area,
                  const PmonStyle *style);
    PmonValueAxis *(*axis)(PmonPlot *self);

    /* The rest may be NULL. The pointer is at @y of the picture, or with -1 not on it. */
    void (*point)(PmonPlot *self, double y);
    /* Brings the picture up to date outside a frame. With PMON_REDRAW_PICTURE, it is @picture. */
    PmonRedraw (*advance)(PmonPlot *self, const GdkRectangle *area, const PmonStyle *style,
                          cairo_surface_t **picture);
    /* The entity that the figures are about, or PMON_ALL_ENTITIES. */
    guint (*entity)(PmonPlot *self);
    /* For one that has no event menu: the column that the figures are about. */
    guint (*choose_column)(PmonPlot *self);
    /* A click or Enter. FALSE leaves it to open the event menu. */
    gboolean (*activate)(PmonPlot *self);
    /* For the tooltip: what that does. */
    const char *(*hint)(PmonPlot *self);
};

/* @type is a plot's. @number is its place among the others, which gives its colour. */
PmonPlot *pmon_plot_new(GType type, PmonScene *scene, guint number);
PmonScene *pmon_plot_scene(PmonPlot *self);
guint pmon_plot_column(PmonPlot *self);
void pmon_plot_set_column(PmonPlot *self, guint column);
/* As it was last drawn. */
GdkRectangle pmon_plot_area(PmonPlot *self);
/* Redraws the picture, and with @with_figures the rest too. */
void pmon_plot_refresh(PmonPlot *self, gboolean with_figures);
/* The same for new rows, in two steps, so that all plots can choose one way. Without @in_frame, a
 * picture that is all that changed goes onto a pane. FALSE if a frame was asked for. */
PmonRedraw pmon_plot_take_rows(PmonPlot *self, gboolean with_figures);
gboolean pmon_plot_show_rows(PmonPlot *self, gboolean in_frame);
/* Before each frame, which must take the place of a pane. */
void pmon_plot_join_frame(PmonPlot *self);

PmonValueAxis *pmon_plot_axis(PmonPlot *self);
/* @y is in the widget, or -1. Returns whether that is on the picture. */
gboolean pmon_plot_point(PmonPlot *self, double y);
gboolean pmon_plot_activate(PmonPlot *self);
