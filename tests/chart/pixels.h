/* What the chart tests share. */
#pragma once

#include "chart/view.h"
#include "support/datasets.h"

static inline guint32 pixel_at(cairo_surface_t *surface, int x, int y)
{
    const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(surface);
    return pixels[y * cairo_image_surface_get_width(surface) + x];
}

static inline GBytes *copy_pixels(cairo_surface_t *surface)
{
    return g_bytes_new(cairo_image_surface_get_data(surface),
                       cairo_image_surface_get_stride(surface) *
                           cairo_image_surface_get_height(surface));
}

/* A row of @length_ns after the last one. */
static inline void add_value(PmonHistory *history, gint64 length_ns, double value)
{
    gint64 start_ns = pmon_history_last_ns(history);
    PmonCell cell = {value, 1};
    pmon_history_append(history, &(PmonFrame){start_ns, start_ns + length_ns, 0, 1, 1, &cell});
}
