/* Under X11 a pane is drawn straight into the window, and GTK's next frame draws over it. */
#include "ui/pane_backend.h"

#ifdef GDK_WINDOWING_X11
#include <cairo-xlib.h>
#include <gdk/x11/gdkx.h>

typedef struct {
    PmonPane pane;
    cairo_surface_t *window;
} X11Pane;

static void hide(PmonPane *pane)
{
    /* To cairo the window ends where the pane does. */
    cairo_xlib_surface_set_size(((X11Pane *)pane)->window,
                                MAX(pane->place.x + pane->place.width, 1) * pane->scale,
                                MAX(pane->place.y + pane->place.height, 1) * pane->scale);
}

static gboolean show(PmonPane *pane, cairo_surface_t *picture)
{
    cairo_surface_t *window = ((X11Pane *)pane)->window;
    /* With the window's own depth, it needs no converting. */
    cairo_surface_t *pixels = cairo_image_surface_create_for_data(
        cairo_image_surface_get_data(picture),
        cairo_xlib_surface_get_depth(window) == 32 ? CAIRO_FORMAT_ARGB32 : CAIRO_FORMAT_RGB24,
        cairo_image_surface_get_width(picture), cairo_image_surface_get_height(picture),
        cairo_image_surface_get_stride(picture));
    cairo_t *cr = cairo_create(window);
    cairo_translate(cr, pane->place.x * pane->scale, pane->place.y * pane->scale);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_set_source_surface(cr, pixels, 0, 0);
    cairo_rectangle(cr, 0, 0, pane->place.width * pane->scale, pane->place.height * pane->scale);
    cairo_fill(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(pixels);
    cairo_surface_flush(window);
    return TRUE;
}

static void clear(PmonPane *pane)
{
    cairo_surface_destroy(((X11Pane *)pane)->window);
}

PmonPane *pmon_x11_pane_new(GdkSurface *surface)
{
    static const PmonPaneOps ops = {hide, show, clear};
    if (!GDK_IS_X11_SURFACE(surface))
        return NULL;
    Display *display = gdk_x11_display_get_xdisplay(gdk_surface_get_display(surface));
    Window id = gdk_x11_surface_get_xid(surface);
    XWindowAttributes facts;
    if (!XGetWindowAttributes(display, id, &facts))
        return NULL;
    X11Pane *self = g_new0(X11Pane, 1);
    self->pane.ops = &ops;
    self->window = cairo_xlib_surface_create(display, id, facts.visual, 1, 1);
    return &self->pane;
}
#else
PmonPane *pmon_x11_pane_new(GdkSurface *surface)
{
    return NULL;
}
#endif
