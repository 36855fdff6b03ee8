/* A flame graph's colours, and its drawing in cairo. */
#pragma once

#include "chart/flame.h"
#include "chart/style.h"

#define PMON_FLAME_TEXT_INSET 4
#define PMON_FLAME_LABELLED_WIDTH 32 /* a narrower frame has no text */

/* Where the rows lie, in logical pixels. */
typedef struct {
    int width, height, row_height;
    double text_size;
    double scroll; /* how far the root's edge lies outside: the bottom, or inverted the top */
} PmonFlameArea;

/* NULL where there is none. */
const PmonFlameBox *pmon_flame_hit(const PmonFlame *flame, const PmonFlameArea *area, double x,
                                   double y);
/* What is painted of @box, which leaves a gap to its neighbours. */
cairo_rectangle_t pmon_flame_bounds(const PmonFlame *flame, const PmonFlameArea *area,
                                    const PmonFlameBox *box);

typedef struct {
    PmonColour fill, text;
    gboolean is_bold, is_italic, is_hatched;
} PmonFrameLook;

/* A module has the same colour in every graph. */
PmonFrameLook pmon_flame_look(const PmonFlame *flame, const PmonFlameBox *box, gboolean dark);
/* Lays it out, and draws the rows that lie in @area. */
void pmon_flame_draw(PmonFlame *flame, cairo_t *cr, const PmonFlameArea *area,
                     const PmonStyle *style);
