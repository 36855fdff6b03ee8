/* One plot, kept as an image that scrolls: an update draws only the pixel columns that are new. */
#pragma once

#include "chart/axis.h"
#include "chart/view.h"

typedef struct PmonStrip PmonStrip;

typedef enum {
    PMON_CHANGED_PIXELS = 1 << 0,
    PMON_CHANGED_AXIS = 1 << 1, /* the ticks, or the style that they are drawn in */
} PmonChanges;

PmonStrip *pmon_strip_new(void);
void pmon_strip_free(PmonStrip *strip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonStrip, pmon_strip_free)

/* Takes the unit and the kind of axis, and starts the axis afresh, unlocked. */
void pmon_strip_describe(PmonStrip *strip, const PmonColumn *column);
/* Makes the axis reach these too; NAN for none. */
void pmon_strip_include(PmonStrip *strip, double least, double most);
/* The caller may lock it. */
PmonValueAxis *pmon_strip_axis(PmonStrip *strip);

/* @width and @height are the plot's alone, in logical pixels. */
PmonChanges pmon_strip_update(PmonStrip *strip, const PmonHistory *history, guint series,
                              const PmonView *view, int width, int height, double scale,
                              const PmonStyle *style);
/* CAIRO_FORMAT_ARGB32 (GDK_MEMORY_DEFAULT), translucent unless the style has a ground, with its
 * device scale set. The next update changes or replaces it, so a texture needs a copy of the
 * pixels. */
cairo_surface_t *pmon_strip_surface(const PmonStrip *strip);
/* None until the graph has had a value. Draw them with pmon_ticks_draw(). */
const PmonTick *pmon_strip_ticks(const PmonStrip *strip, guint *n_ticks);
