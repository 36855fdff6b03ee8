#include "chart/style.h"

#include <math.h>

PmonColour pmon_colour_of(guint32 rgb, double alpha)
{
    return (PmonColour){(rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0,
                        alpha};
}

PmonColour pmon_style_colour(const PmonStyle *style, PmonInk ink)
{
    /* The hues of Okabe and Ito's colour-blind-safe set, with the contrast each theme needs. */
    static const guint32 lines[2][PMON_COLOURS] = {{0x0072b2, 0xd55e00, 0x00916a, 0xb5508c},
                                                   {0x56b4e9, 0xf0a030, 0x2fc79b, 0xe592c2}};
    guint32 text = style->dark ? 0xeeeeec : 0x1f2328;
    switch (ink) {
    case PMON_INK_LINE:
        if (style->grey)
            return pmon_colour_of(style->dark ? 0x85888c : 0x96999e, 1);
        return pmon_colour_of(lines[!!style->dark][style->colour % PMON_COLOURS], 1);
    case PMON_INK_TEXT:
        return pmon_colour_of(text, style->grey ? 0.62 : 1);
    case PMON_INK_LABEL:
        return pmon_colour_of(text, 0.66);
    case PMON_INK_GRID:
        return pmon_colour_of(text, style->dark ? 0.08 : 0.075);
    case PMON_INK_BASELINE:
        return pmon_colour_of(text, 0.24);
    case PMON_INK_CATCH:
        return pmon_colour_of(style->dark ? 0xff6b6b : 0xd01820, 1);
    case PMON_INK_PANEL:
        /* Clear pixels cost nothing to blend. */
        return pmon_colour_of(text, style->grey ? 0.07 : 0);
    default:
        return pmon_colour_of(style->dark ? 0x222427 : 0xffffff, 1);
    }
}

void pmon_style_use(const PmonStyle *style, PmonInk ink, cairo_t *cr)
{
    PmonColour colour = pmon_style_colour(style, ink);
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, colour.alpha);
}

PangoLayout *pmon_style_layout(const PmonStyle *style, cairo_t *cr, const char *text, double size,
                               gboolean bold)
{
    PangoLayout *layout = pango_cairo_create_layout(cr);
    PangoFontDescription *font = pango_font_description_new();
    pango_font_description_set_family(font, style->font ? style->font : "Sans");
    pango_font_description_set_absolute_size(font, size * PANGO_SCALE);
    pango_font_description_set_weight(font, bold ? PANGO_WEIGHT_SEMIBOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);

    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    pango_layout_set_attributes(layout, attributes);
    pango_attr_list_unref(attributes);
    pango_layout_set_text(layout, text, -1);
    return layout;
}

void pmon_style_draw_label(const PmonStyle *style, cairo_t *cr, const char *text, double x,
                           double y, double align, double left, double right)
{
    g_autoptr(PangoLayout) layout = pmon_style_layout(style, cr, text, PMON_LABEL_SIZE, FALSE);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    if (width > right - left) {
        /* A number that lost a digit to the edge would be another number. */
        g_object_unref(layout);
        layout = pmon_style_layout(style, cr, text,
                                   MAX(PMON_LABEL_SIZE * (right - left - 1) / width, 1), FALSE);
        pango_layout_get_pixel_size(layout, &width, &height);
    }
    x = MAX(MIN(x - align * width, right - width), left);
    pmon_style_use(style, PMON_INK_LABEL, cr);
    cairo_move_to(cr, round(x), round(y - height / 2.0));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

gboolean pmon_style_equal(const PmonStyle *left, const PmonStyle *right)
{
    return !left->dark == !right->dark && left->colour == right->colour &&
           !left->grey == !right->grey && left->ground == right->ground &&
           g_strcmp0(left->font, right->font) == 0;
}

void pmon_style_copy(PmonStyle *to, const PmonStyle *from)
{
    *to = *from;
    to->font = g_intern_string(from->font);
}
