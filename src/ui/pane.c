#include "ui/pane.h"

#include <math.h>

#include "ui/paint.h"
#include "ui/pane_backend.h"

PmonPane *pmon_pane_new(GtkWidget *widget)
{
    GtkNative *native = gtk_widget_get_native(widget);
    if (!GSK_IS_CAIRO_RENDERER(gtk_native_get_renderer(native)))
        return NULL;
    PmonPane *pane = pmon_x11_pane_new(gtk_native_get_surface(native));
    pane = pane ? pane : pmon_wayland_pane_new(gtk_native_get_surface(native));
    if (pane)
        pane->widget = widget;
    return pane;
}

void pmon_pane_free(PmonPane *pane)
{
    if (pane)
        pane->ops->clear(pane);
    g_free(pane);
}

/* FALSE if the area is not all in view, or does not lie on whole device pixels. */
static gboolean locate(const PmonPane *pane, GdkRectangle *place)
{
    GtkNative *native = gtk_widget_get_native(pane->widget);
    GtkWidget *viewport = gtk_widget_get_ancestor(pane->widget, GTK_TYPE_VIEWPORT);
    graphene_point_t corner = {pane->area.x, pane->area.y}, in_view, in_window;
    double left, top;
    if (!viewport || !gtk_widget_compute_point(pane->widget, viewport, &corner, &in_view) ||
        !gtk_widget_compute_point(pane->widget, GTK_WIDGET(native), &corner, &in_window))
        return FALSE;
    gtk_native_get_surface_transform(native, &left, &top);
    left += in_window.x;
    top += in_window.y;
    *place = (GdkRectangle){left, top, pane->area.width, pane->area.height};
    return in_view.y >= 0 && in_view.y + pane->area.height <= gtk_widget_get_height(viewport) &&
           left == floor(left) && top == floor(top) &&
           pmon_widget_scale(pane->widget) == pane->scale;
}

void pmon_pane_place(PmonPane *pane, const GdkRectangle *area)
{
    pane->area = *area;
    pane->scale = gtk_widget_get_scale_factor(pane->widget);
    if (!locate(pane, &pane->place))
        pane->place = (GdkRectangle){0};
    pane->ops->hide(pane);
    pane->is_shown = FALSE;
}

gboolean pmon_pane_show(PmonPane *pane, cairo_surface_t *picture)
{
    GdkRectangle place;
    if (!locate(pane, &place) || !gdk_rectangle_equal(&place, &pane->place) ||
        cairo_image_surface_get_width(picture) != place.width * pane->scale ||
        cairo_image_surface_get_height(picture) != place.height * pane->scale ||
        !pane->ops->show(pane, picture))
        return FALSE;
    pane->is_shown = TRUE;
    return TRUE;
}

gboolean pmon_pane_is_shown(const PmonPane *pane)
{
    return pane && pane->is_shown;
}
