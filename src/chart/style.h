/* The charts' colours and lettering. */
#pragma once

#include <pango/pangocairo.h>

#define PMON_COLOURS 4
#define PMON_LABEL_SIZE 10.5 /* of axis labels, in logical pixels */
#define PMON_LINE_WIDTH 1.5
#define PMON_BAND_OPACITY 0.42 /* of the range of rows that share a pixel */
#define PMON_FILL_TOP 0.36     /* the fill's opacity, far from the baseline and at it */
#define PMON_FILL_BASE 0.08

typedef struct {
    gboolean dark;
    guint colour;     /* the graph's number; colours repeat after PMON_COLOURS */
    gboolean grey;    /* the graph is not counting */
    const char *font; /* a family, or NULL for the default; borrowed for the call */
    guint32 ground;   /* the opaque pixel that a strip is drawn on, or 0 to leave it clear */
} PmonStyle;

typedef struct {
    double red, green, blue, alpha;
} PmonColour;

typedef enum {
    PMON_INK_LINE, /* the graph's own colour */
    PMON_INK_TEXT,
    PMON_INK_LABEL, /* quieter text */
    PMON_INK_GRID,
    PMON_INK_BASELINE,
    PMON_INK_PANEL, /* the tint of a plot area */
    PMON_INK_CATCH, /* thresholds, and the marks of what they caught */
    PMON_INK_PAPER, /* behind everything, in exports */
} PmonInk;

PmonColour pmon_colour_of(guint32 rgb, double alpha);
gboolean pmon_style_equal(const PmonStyle *left, const PmonStyle *right);
/* The copy does not borrow the font. */
void pmon_style_copy(PmonStyle *to, const PmonStyle *from);
PmonColour pmon_style_colour(const PmonStyle *style, PmonInk ink);
void pmon_style_use(const PmonStyle *style, PmonInk ink, cairo_t *cr);
/* Plain text in tabular figures. @size is in logical pixels. */
PangoLayout *pmon_style_layout(const PmonStyle *style, cairo_t *cr, const char *text, double size,
                               gboolean bold);
/* An axis label centred on @y. @align of its width lies left of @x, as far as that keeps it
 * between @left and @right. */
void pmon_style_draw_label(const PmonStyle *style, cairo_t *cr, const char *text, double x,
                           double y, double align, double left, double right);
