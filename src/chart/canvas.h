/* An image that scrolls through time by whole device pixels.
 *
 * Pixel columns are numbered from time 0, so what a column shows never depends on where the view
 * ends, and a scrolled image equals one drawn afresh. */
#pragma once

#include "chart/view.h"

/* Starts as all zero. */
typedef struct {
    cairo_surface_t *surface;
    int width, height; /* in device pixels */
    double scale;
    gint64 span_ns;
    double pixel_ns;
    gint64 left;     /* the number of the first column */
    gint64 valid[2]; /* the columns from the first to before the second need no drawing */
} PmonCanvas;

typedef void (*PmonPaintFunc)(gint64 from, gint64 end, gpointer data);

/* TRUE if the image's size or scale changed. */
gboolean pmon_canvas_resize(PmonCanvas *canvas, int width, int height, double scale);
/* Scrolls it to @view, once it has a size. */
void pmon_canvas_place(PmonCanvas *canvas, const PmonView *view);
/* The columns outside these need drawing again. */
void pmon_canvas_keep(PmonCanvas *canvas, gint64 from, gint64 end);
/* Calls @paint for the columns that need it. FALSE if none does. */
gboolean pmon_canvas_paint(PmonCanvas *canvas, PmonPaintFunc paint, gpointer data);
void pmon_canvas_clear(PmonCanvas *canvas);

/* A column's top pixel; each further one is canvas->width on. */
static inline guint32 *pmon_canvas_column(const PmonCanvas *canvas, gint64 column)
{
    return (guint32 *)cairo_image_surface_get_data(canvas->surface) + (column - canvas->left);
}

static inline gint64 pmon_canvas_column_at(const PmonCanvas *canvas, gint64 time_ns)
{
    return floor(time_ns / canvas->pixel_ns);
}

/* @colour, faded to @opacity, over a premultiplied pixel. */
static inline guint32 pmon_pixel_over(guint32 pixel, PmonColour colour, double opacity)
{
    guint32 alpha = (int)(colour.alpha * opacity * 510 + 1) / 2, rest = 256 - alpha - (alpha >> 7);
    guint32 under =
        ((pixel & 0xff00ff) * rest >> 8 & 0xff00ff) | ((pixel >> 8 & 0xff00ff) * rest & 0xff00ff00);
    return under + (alpha << 24 | (guint32)(colour.red * alpha + 0.5) << 16 |
                    (guint32)(colour.green * alpha + 0.5) << 8 |
                    (guint32)(colour.blue * alpha + 0.5));
}
