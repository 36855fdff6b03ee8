#include "ui/paint.h"

#include "chart/canvas.h"

gboolean pmon_label_set(PmonLabel *label, char *text)
{
    gboolean differs = g_strcmp0(label->text, text) != 0;
    g_free(label->text);
    label->text = text;
    if (differs)
        pmon_label_forget_layout(label);
    return differs;
}

void pmon_label_forget_layout(PmonLabel *label)
{
    g_clear_pointer(&label->node, gsk_render_node_unref);
    label->room = -1;
}

void pmon_label_clear(PmonLabel *label)
{
    pmon_label_set(label, NULL);
}

void pmon_label_prepare(PmonLabel *label, GtkWidget *widget, const PmonLabelStyle *style, int room)
{
    room = MAX(room, 1);
    /* A line that fitted whole need not be laid out again while it still does. */
    if (label->room == room ||
        (label->node && !style->wraps && label->is_whole && label->width <= room))
        return;
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, label->text);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_scale_new(style->size));
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    if (style->bold)
        pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_width(layout, room * PANGO_SCALE);
    pango_layout_set_ellipsize(layout,
                               style->keeps_end ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END);
    pango_layout_set_auto_dir(layout, FALSE);
    if (style->wraps) {
        pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
        pango_layout_set_alignment(layout, PANGO_ALIGN_CENTER);
        pango_layout_set_height(layout, -3);
    }
    GdkRGBA colour = pmon_widget_colour(widget);
    colour.alpha *= style->opacity;
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gtk_snapshot_append_layout(snapshot, layout, &colour);
    pmon_label_forget_layout(label);
    label->node = gtk_snapshot_free_to_node(snapshot);
    label->room = room;
    label->is_whole = !pango_layout_is_ellipsized(layout);
    label->baseline = PANGO_PIXELS(pango_layout_get_baseline(layout));
    pango_layout_get_pixel_size(layout, &label->width, &label->height);
}

void pmon_paint_node(GtkSnapshot *snapshot, GskRenderNode *node, double x, double y)
{
    if (!node)
        return;
    gtk_snapshot_save(snapshot);
    gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x, y));
    gtk_snapshot_append_node(snapshot, node);
    gtk_snapshot_restore(snapshot);
}

void pmon_paint_box(GtkSnapshot *snapshot, GdkRGBA colour, double opacity, double x, double y,
                    double width, double height)
{
    colour.alpha *= opacity;
    if (width > 0)
        gtk_snapshot_append_color(snapshot, &colour, &GRAPHENE_RECT_INIT(x, y, width, height));
}

GskRenderNode *pmon_node_from_surface(cairo_surface_t *surface, int width, int height)
{
    /* Not a texture: GTK 4.8's cairo renderer converts one through floats each time it draws it. */
    GskRenderNode *node = gsk_cairo_node_new(&GRAPHENE_RECT_INIT(0, 0, width, height));
    cairo_t *cr = gsk_cairo_node_get_draw_context(node);
    cairo_set_source_surface(cr, surface, 0, 0);
    /* At a fractional scale it may start between two pixels, and must not be smeared over both. */
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
    cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_paint(cr);
    cairo_destroy(cr);
    return node;
}

cairo_t *pmon_sketch_begin(GtkWidget *widget, int width, int height)
{
    double scale = pmon_widget_scale(widget);
    cairo_surface_t *surface = cairo_image_surface_create(
        CAIRO_FORMAT_ARGB32, (int)lround(width * scale), (int)lround(height * scale));
    cairo_surface_set_device_scale(surface, scale, scale);
    cairo_t *cr = cairo_create(surface);
    cairo_surface_destroy(surface);
    return cr;
}

GskRenderNode *pmon_sketch_end(cairo_t *cr, int width, int height)
{
    GskRenderNode *node = pmon_node_from_surface(cairo_get_target(cr), width, height);
    cairo_destroy(cr);
    return node;
}

double pmon_widget_scale(GtkWidget *widget)
{
#if GTK_CHECK_VERSION(4, 12, 0)
    GtkNative *native = gtk_widget_get_native(widget);
    GdkSurface *surface = native ? gtk_native_get_surface(native) : NULL;
    /* By its property, since the build is held to the functions of the oldest GTK. */
    double scale;
    if (surface) {
        g_object_get(surface, "scale", &scale, NULL);
        return scale;
    }
#endif
    return gtk_widget_get_scale_factor(widget);
}

guint32 pmon_widget_ground(GtkWidget *widget)
{
    GdkRGBA base;
    if (!gtk_style_context_lookup_color(gtk_widget_get_style_context(widget), "theme_base_color",
                                        &base) ||
        !gdk_rgba_is_opaque(&base))
        return 0;
    return pmon_pixel_over(0, (PmonColour){base.red, base.green, base.blue, 1}, 1);
}

GtkRequisition pmon_widget_letter(GtkWidget *widget)
{
    PangoFontMetrics *metrics =
        pango_context_get_metrics(gtk_widget_get_pango_context(widget), NULL, NULL);
    GtkRequisition letter = {
        .width = PANGO_PIXELS(pango_font_metrics_get_approximate_digit_width(metrics)),
        .height = PANGO_PIXELS_CEIL(pango_font_metrics_get_ascent(metrics) +
                                    pango_font_metrics_get_descent(metrics))};
    pango_font_metrics_unref(metrics);
    return letter;
}

GdkRGBA pmon_widget_colour(GtkWidget *widget)
{
    GdkRGBA colour;
    gtk_style_context_get_color(gtk_widget_get_style_context(widget), &colour);
    return colour;
}

PmonStyle pmon_widget_style(GtkWidget *widget, guint colour)
{
    GdkRGBA text = pmon_widget_colour(widget);
    const PangoFontDescription *font =
        pango_context_get_font_description(gtk_widget_get_pango_context(widget));
    return (PmonStyle){.dark = text.red + text.green + text.blue > 1.5,
                       .colour = colour,
                       .font = pango_font_description_get_family(font)};
}

GdkRGBA pmon_style_rgba(const PmonStyle *style, PmonInk ink)
{
    PmonColour colour = pmon_style_colour(style, ink);
    return (GdkRGBA){colour.red, colour.green, colour.blue, colour.alpha};
}

void pmon_node_replace(GskRenderNode **slot, GskRenderNode *node)
{
    g_clear_pointer(slot, gsk_render_node_unref);
    *slot = node;
}

GskRenderNode *pmon_node_of_ticks(GtkWidget *widget, const PmonTick *ticks, guint n_ticks,
                                  int height, const PmonStyle *style)
{
    cairo_t *cr = pmon_sketch_begin(widget, PMON_PLOT_LEFT, height + PMON_TICK_OVERHANG);
    cairo_translate(cr, PMON_PLOT_LEFT, PMON_TICK_OVERHANG);
    pmon_ticks_draw(ticks, n_ticks, cr, height, style);
    return pmon_sketch_end(cr, PMON_PLOT_LEFT, height + PMON_TICK_OVERHANG);
}
