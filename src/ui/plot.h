/* What a graph and the heat map have in common: a column's title and figures, over a picture on
 * the timeline. */
#pragma once

#include "chart/axis.h"
#include "ui/scene.h"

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

PmonValueAxis *pmon_plot_axis(PmonPlot *self);
/* @y is in the widget, or -1. Returns whether that is on the picture. */
gboolean pmon_plot_point(PmonPlot *self, double y);
gboolean pmon_plot_activate(PmonPlot *self);
