#include "ui/screen.h"

#ifdef GDK_WINDOWING_X11
#include <gdk/x11/gdkx.h>

/* GTK measures an anchor from the widget's border, which may lie a little outside its origin. */
#define MARGIN 8

/* Where @widget's origin is among the monitors. FALSE on a display that keeps that to itself. */
static gboolean locate(GtkWidget *widget, double *x, double *y)
{
    GtkNative *native = gtk_widget_get_native(widget);
    GdkSurface *surface = gtk_native_get_surface(native);
    if (!GDK_IS_X11_SURFACE(surface))
        return FALSE;
    Display *display = gdk_x11_display_get_xdisplay(gdk_surface_get_display(surface));
    int left, top, scale = gdk_surface_get_scale_factor(surface);
    XTranslateCoordinates(display, gdk_x11_surface_get_xid(surface), DefaultRootWindow(display), 0,
                          0, &left, &top, &(Window){0});
    gtk_native_get_surface_transform(native, x, y);
    return gtk_widget_translate_coordinates(widget, GTK_WIDGET(native), *x + (double)left / scale,
                                            *y + (double)top / scale, x, y);
}

void pmon_move_onto_screen(GtkWidget *widget, GdkRectangle *anchor)
{
    double x, y;
    if (!locate(widget, &x, &y))
        return;
    GdkRectangle wanted = {x + anchor->x, y + anchor->y, anchor->width, anchor->height};
    GListModel *monitors = gdk_display_get_monitors(gtk_widget_get_display(widget));
    int nearest = G_MAXINT, dx = 0, dy = 0;
    for (guint i = 0; i < g_list_model_get_n_items(monitors); i++) {
        g_autoptr(GdkMonitor) monitor = g_list_model_get_item(monitors, i);
        GdkRectangle area;
        gdk_x11_monitor_get_workarea(monitor, &area);
        area = (GdkRectangle){area.x + MARGIN, area.y + MARGIN, area.width - 2 * MARGIN,
                              area.height - 2 * MARGIN};
        int right = CLAMP(wanted.x, area.x, area.x + area.width - wanted.width) - wanted.x,
            down = CLAMP(wanted.y, area.y, area.y + area.height - wanted.height) - wanted.y;
        if (ABS(right) + ABS(down) < nearest) {
            nearest = ABS(right) + ABS(down);
            dx = right;
            dy = down;
        }
    }
    anchor->x += dx;
    anchor->y += dy;
}
#else
void pmon_move_onto_screen(GtkWidget *widget, GdkRectangle *anchor)
{
}
#endif
