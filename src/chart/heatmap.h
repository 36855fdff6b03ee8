/* One column of a dataset over time, with a band for each entity, as an image that scrolls. */
#pragma once

#include "chart/bands.h"
#include "chart/strip.h"

#define PMON_LEGEND_HEIGHT 28

typedef struct PmonHeatmap PmonHeatmap;

PmonHeatmap *pmon_heatmap_new(void);
void pmon_heatmap_free(PmonHeatmap *heatmap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonHeatmap, pmon_heatmap_free)

/* Call it first, and for each new schema. Another event starts the scale afresh, unlocked. */
void pmon_heatmap_describe(PmonHeatmap *heatmap, const PmonSchema *schema, guint column);
/* The colours' scale. The caller may lock it. */
PmonValueAxis *pmon_heatmap_axis(PmonHeatmap *heatmap);

/* As for a strip; PMON_CHANGED_AXIS stands for the legend and the bands. A pixel that covers
 * several rows or bands shows their highest value, or their lowest for a success rate. */
PmonChanges pmon_heatmap_update(PmonHeatmap *heatmap, const PmonDataset *dataset,
                                const PmonView *view, int width, int height, double scale,
                                const PmonStyle *style);
cairo_surface_t *pmon_heatmap_surface(const PmonHeatmap *heatmap);

/* The band at @y of an image @height high, or -1. Band 0 is at the top. Of several in that line of
 * pixels it is the one whose value is shown at @time_ns. */
int pmon_heatmap_band_at(const PmonHeatmap *heatmap, const PmonDataset *dataset, gint64 time_ns,
                         double y, double height);
const PmonBands *pmon_heatmap_bands(const PmonHeatmap *heatmap);
guint pmon_heatmap_entity(const PmonHeatmap *heatmap, guint band);
/* From the origin, PMON_LEGEND_HEIGHT high. */
void pmon_heatmap_draw_legend(const PmonHeatmap *heatmap, cairo_t *cr, double width,
                              const PmonStyle *style);
