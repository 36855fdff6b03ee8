/* Which entities a heat map shows, in which order, and their labels. */
#pragma once

#include "chart/style.h"
#include "chart/view.h"
#include "dataset/dataset.h"

#define PMON_CAPTION_HEIGHT 18

typedef struct {
    PmonSchema *schema;
    GArray *entities; /* their indices, band by band */
} PmonBands;

/* One for each entity. A core's CPUs are neighbours. */
void pmon_bands_describe(PmonBands *bands, const PmonSchema *schema);
void pmon_bands_clear(PmonBands *bands);
/* Of threads, keeps those that have a value in @view, if any has. Returns whether that is news. */
gboolean pmon_bands_fit(PmonBands *bands, const PmonDataset *dataset, guint column,
                        const PmonView *view);
/* What a band is numbered by: its core, or else its CPU or thread. */
int pmon_bands_number(const PmonBands *bands, guint band);

/* As many numbers as fit, left of an image whose upper left corner is at the origin. What they are
 * stands above them, in PMON_CAPTION_HEIGHT. */
void pmon_bands_draw_numbers(const PmonBands *bands, cairo_t *cr, double height,
                             const PmonStyle *style);
/* The names of those threads, over the image's oldest end. */
void pmon_bands_draw_names(const PmonBands *bands, cairo_t *cr, double height,
                           const PmonStyle *style);
