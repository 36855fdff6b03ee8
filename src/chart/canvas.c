#include "chart/canvas.h"

#define MAX_SIDE 16384

static void scroll(PmonCanvas *canvas, gint64 left)
{
    gint64 shift = left - canvas->left;
    canvas->left = left;
    pmon_canvas_keep(canvas, left, left + canvas->width);
    if (!shift || canvas->valid[0] >= canvas->valid[1])
        return;
    /* One move does all lines: what wraps around lands in columns that are drawn anyway. */
    guint32 *pixels = pmon_canvas_column(canvas, left);
    gsize count = (gsize)canvas->width * canvas->height - ABS(shift);
    memmove(pixels + MAX(-shift, 0), pixels + MAX(shift, 0), count * sizeof *pixels);
}

gboolean pmon_canvas_resize(PmonCanvas *canvas, int width, int height, double scale)
{
    width = CLAMP(lround(width * scale), 1, MAX_SIDE);
    height = CLAMP(lround(height * scale), 1, MAX_SIDE);
    gboolean resized = width != canvas->width || height != canvas->height || scale != canvas->scale;
    if (resized) {
        pmon_canvas_clear(canvas);
        *canvas = (PmonCanvas){cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height),
                               width, height, scale};
        cairo_surface_set_device_scale(canvas->surface, scale, scale);
    }
    return resized;
}

void pmon_canvas_place(PmonCanvas *canvas, const PmonView *view)
{
    if (view->span_ns != canvas->span_ns)
        pmon_canvas_keep(canvas, 0, 0);
    canvas->span_ns = view->span_ns;
    canvas->pixel_ns = (double)MAX(view->span_ns, PMON_VIEW_MIN_SPAN_NS) / canvas->width;
    cairo_surface_flush(canvas->surface);
    scroll(canvas, pmon_canvas_column_at(canvas, view->end_ns - 1) + 1 - canvas->width);
}

void pmon_canvas_keep(PmonCanvas *canvas, gint64 from, gint64 end)
{
    canvas->valid[0] = MAX(canvas->valid[0], from);
    canvas->valid[1] = MIN(canvas->valid[1], end);
}

gboolean pmon_canvas_paint(PmonCanvas *canvas, PmonPaintFunc paint, gpointer data)
{
    gint64 left = canvas->left, right = left + canvas->width;
    if (canvas->valid[0] >= canvas->valid[1])
        canvas->valid[0] = canvas->valid[1] = left;
    if (canvas->valid[0] == left && canvas->valid[1] == right)
        return FALSE;
    if (left < canvas->valid[0])
        paint(left, canvas->valid[0], data);
    if (canvas->valid[1] < right)
        paint(canvas->valid[1], right, data);
    canvas->valid[0] = left;
    canvas->valid[1] = right;
    cairo_surface_mark_dirty(canvas->surface);
    return TRUE;
}

void pmon_canvas_clear(PmonCanvas *canvas)
{
    g_clear_pointer(&canvas->surface, cairo_surface_destroy);
}
