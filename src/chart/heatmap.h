/* One value for every core over time: the store, and an image of it that scrolls. */
#pragma once

#include "chart/strip.h"

/* What it keeps: 13 minutes at 100 ms, in 32 KB for each core. */
#define PMON_HEATMAP_FRAMES 8192
#define PMON_LEGEND_HEIGHT 28

typedef struct PmonHeatmap PmonHeatmap;

/* Takes the unit and the kind of axis from @column. For another event, make a new one. */
PmonHeatmap *pmon_heatmap_new(guint n_rows, const PmonColumn *column);
void pmon_heatmap_free(PmonHeatmap *heatmap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonHeatmap, pmon_heatmap_free)

/* Takes column 0 of each row; rows that @frame lacks are absent. */
void pmon_heatmap_append(PmonHeatmap *heatmap, const PmonFrame *frame);
gint64 pmon_heatmap_first_ns(const PmonHeatmap *heatmap);
gint64 pmon_heatmap_last_ns(const PmonHeatmap *heatmap);
/* NAN where there is none. */
double pmon_heatmap_value(const PmonHeatmap *heatmap, guint row, gint64 time_ns);

/* As for a strip; PMON_CHANGED_AXIS stands for the legend. A pixel that covers several frames or
 * rows shows their highest value, or their lowest for a success rate. */
PmonChanges pmon_heatmap_update(PmonHeatmap *heatmap, const PmonView *view, int width, int height,
                                double scale, const PmonStyle *style);
cairo_surface_t *pmon_heatmap_surface(const PmonHeatmap *heatmap);
/* The row at @y of an image @height high, or -1. Row 0 is at the top. */
int pmon_heatmap_row_at(const PmonHeatmap *heatmap, double y, double height);
/* The rows' numbers, as many as fit, left of an image whose upper left corner is at the origin. */
void pmon_heatmap_draw_rows(const PmonHeatmap *heatmap, cairo_t *cr, double height,
                            const PmonStyle *style);
/* From the origin, PMON_LEGEND_HEIGHT high. */
void pmon_heatmap_draw_legend(const PmonHeatmap *heatmap, cairo_t *cr, double width,
                              const PmonStyle *style);
