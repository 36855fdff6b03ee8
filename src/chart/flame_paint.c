#include "chart/flame_paint.h"

#include <math.h>

#include "chart/flame_words.h"
#include "dataset/function_changes.h"

#define HATCH_STEP 7
#define NARROWEST_LETTER 0.25 /* of the text's size */

/* For a light theme and a dark one. */
typedef const guint32 Shades[2];

static Shades kernel = {0xf7c189, 0x8c5722}, generated = {0xb4dd9c, 0x3f6b33},
              c_library = {0xc3d0de, 0x4a5a6c}, neutral = {0xe3e5e9, 0x42454b},
              crowd = {0xc2c5cb, 0x5c6067}, blocked = {0x33669f, 0x8fbcf2},
              preempted = {0xb8433a, 0xf2988f}, matched = {0xb02a8f, 0xf08ad4};
/* None is like one of those above. */
static Shades modules[] = {
    {0xa3cbee, 0x2b5f8c}, {0xa3d9cb, 0x22685f}, {0xccbdf2, 0x5a4a91}, {0xf2bccf, 0x84455e},
    {0xece0a3, 0x66622f}, {0xb0dae6, 0x2a6273}, {0xdfc9b2, 0x63584c}, {0xb1bff7, 0x42529a},
};

static const guint32 *shades_of_module(const char *module)
{
    if (g_str_equal(module, PMON_KERNEL_MODULE))
        return kernel;
    if (g_str_equal(module, "[jit]"))
        return generated;
    if (g_str_equal(module, PMON_UNKNOWN_NAME))
        return neutral;
    /* It is in nearly every stack, so no program may look like it. */
    if (pmon_module_is_c_library(module))
        return c_library;
    /* The high bits of the product depend on every letter. */
    guint32 hash = g_str_hash(module) * 2654435761U;
    return modules[(hash >> 16) % G_N_ELEMENTS(modules)];
}

static const guint32 *shades_of(const PmonFlame *flame, const PmonFlameBox *box)
{
    const PmonFunction *function = box->node->function;
    if (box->is_crowd)
        return crowd;
    if (pmon_flame_matches(flame, box->node))
        return matched;
    if (function && pmon_function_is_code(function))
        return shades_of_module(function->module);
    if (function && function->kind == PMON_FUNCTION_BLOCKED)
        return blocked;
    return function && function->kind == PMON_FUNCTION_PREEMPTED ? preempted : neutral;
}

/* The stronger, the greater the change for the frame's size. */
static PmonColour colour_of_change(PmonAmount before, PmonAmount after, gboolean dark)
{
    static Shades more = {0xef7b6d, 0xb03a2e}, less = {0x6fa8e6, 0x2465ad};
    PmonColour from = pmon_colour_of(neutral[!!dark], 1),
               to = pmon_colour_of((after.weight > before.weight ? more : less)[!!dark], 1);
    double part = pmon_amounts_differ(before, after)
                      ? sqrt(fabs(after.weight - before.weight) / MAX(after.weight, before.weight))
                      : 0;
    return (PmonColour){from.red + part * (to.red - from.red),
                        from.green + part * (to.green - from.green),
                        from.blue + part * (to.blue - from.blue), 1};
}

PmonFrameLook pmon_flame_look(const PmonFlame *flame, const PmonFlameBox *box, gboolean dark)
{
    const PmonFunction *function = box->is_crowd ? NULL : box->node->function;
    const guint32 *shades = shades_of(flame, box);
    gboolean is_strong = shades == matched || shades == blocked || shades == preempted;
    PmonFrameLook look = {
        .fill = pmon_colour_of(shades[!!dark], 1),
        .text = pmon_style_colour(&(PmonStyle){.dark = dark},
                                  is_strong ? PMON_INK_PAPER : PMON_INK_TEXT),
        .is_bold = function && function->kind == PMON_FUNCTION_PROGRAM,
        .is_italic = function && function->kind == PMON_FUNCTION_INLINED,
        .is_hatched = function && function->kind == PMON_FUNCTION_CUT,
    };
    if (is_strong)
        return look;
    PmonAmount before, after;
    if (!box->is_crowd && pmon_flame_change_of(flame, box->node, &before, &after))
        look.fill = colour_of_change(before, after, dark);
    else if (look.is_italic)
        look.fill.alpha = 0.62;
    /* What leads to the zoomed frame is wider than it is shown. */
    if (box->node->depth < pmon_flame_zoomed(flame)->depth) {
        look.fill.alpha *= 0.4;
        look.text.alpha = 0.7;
    }
    return look;
}

static double row_top(const PmonFlame *flame, const PmonFlameArea *area, guint row)
{
    double from_root = (double)row * area->row_height - round(area->scroll);
    return pmon_flame_is_inverted(flame) ? from_root : area->height - from_root - area->row_height;
}

const PmonFlameBox *pmon_flame_hit(const PmonFlame *flame, const PmonFlameArea *area, double x,
                                   double y)
{
    double from_edge = pmon_flame_is_inverted(flame) ? floor(y) : area->height - 1 - floor(y);
    double row = floor((from_edge + round(area->scroll)) / area->row_height);
    return y >= 0 && y < area->height && row >= 0 ? pmon_flame_box_at(flame, row, floor(x) + 0.5)
                                                  : NULL;
}

cairo_rectangle_t pmon_flame_bounds(const PmonFlame *flame, const PmonFlameArea *area,
                                    const PmonFlameBox *box)
{
    double left = round(box->x), width = round(box->x + box->width) - left;
    return (cairo_rectangle_t){.x = left,
                               .y = row_top(flame, area, box->node->depth),
                               .width = width > 2 ? width - 1 : width,
                               .height = area->row_height - 1};
}

static void use(cairo_t *cr, PmonColour colour, double opacity)
{
    cairo_set_source_rgba(cr, colour.red, colour.green, colour.blue, colour.alpha * opacity);
}

static void hatch(cairo_t *cr, const cairo_rectangle_t *bounds, PmonColour ink)
{
    cairo_save(cr);
    cairo_rectangle(cr, bounds->x, bounds->y, bounds->width, bounds->height);
    cairo_clip(cr);
    for (int x = -bounds->height; x < bounds->width; x += HATCH_STEP) {
        cairo_move_to(cr, bounds->x + x, bounds->y + bounds->height);
        cairo_rel_line_to(cr, bounds->height, -bounds->height);
    }
    use(cr, ink, 0.16);
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
    cairo_restore(cr);
}

static void draw_name(cairo_t *cr, PangoLayout *layout, const char *name,
                      const cairo_rectangle_t *bounds, double text_size)
{
    /* A C++ name may have a thousand letters, and shaping them takes time. */
    glong fitting = MIN(g_utf8_strlen(name, -1), bounds->width / (text_size * NARROWEST_LETTER));
    pango_layout_set_text(layout, name, g_utf8_offset_to_pointer(name, fitting) - name);
    pango_layout_set_width(layout, (bounds->width - PMON_FLAME_TEXT_INSET - 1) * PANGO_SCALE);
    cairo_move_to(cr, bounds->x + PMON_FLAME_TEXT_INSET,
                  bounds->y + round(bounds->height / 2 + text_size / 3));
    pango_cairo_show_layout_line(cr, pango_layout_get_line_readonly(layout, 0));
    cairo_new_path(cr);
}

static PangoLayout *make_layout(cairo_t *cr, const PmonFlameArea *area, const PmonStyle *style,
                                const PmonFrameLook *look)
{
    PangoLayout *layout = pmon_style_layout(style, cr, "", area->text_size, look->is_bold);
    if (look->is_italic)
        pango_attr_list_insert(pango_layout_get_attributes(layout),
                               pango_attr_style_new(PANGO_STYLE_ITALIC));
    pango_layout_set_auto_dir(layout, FALSE);
    pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    return layout;
}

void pmon_flame_draw(PmonFlame *flame, cairo_t *cr, const PmonFlameArea *area,
                     const PmonStyle *style)
{
    guint n_rows = pmon_flame_lay_out(flame, area->width);
    guint end = MIN(n_rows, ceil((area->scroll + area->height) / area->row_height));
    PangoLayout *layouts[3] = {NULL};
    for (guint number = area->scroll / area->row_height; number < end; number++) {
        PmonFlameRow row = pmon_flame_row(flame, number);
        for (const PmonFlameBox *box = row.boxes; box < row.boxes + row.n_boxes; box++) {
            PmonFrameLook look = pmon_flame_look(flame, box, style->dark);
            cairo_rectangle_t bounds = pmon_flame_bounds(flame, area, box);
            use(cr, look.fill, 1);
            cairo_rectangle(cr, bounds.x, bounds.y, bounds.width, bounds.height);
            cairo_fill(cr);
            if (look.is_hatched)
                hatch(cr, &bounds, look.text);
            if (box->is_crowd || bounds.width < PMON_FLAME_LABELLED_WIDTH)
                continue;
            PangoLayout **layout = &layouts[look.is_bold ? 2 : look.is_italic];
            if (!*layout)
                *layout = make_layout(cr, area, style, &look);
            use(cr, look.text, 1);
            draw_name(cr, *layout, pmon_frame_name(box->node), &bounds, area->text_size);
        }
    }
    for (guint i = 0; i < G_N_ELEMENTS(layouts); i++)
        g_clear_object(&layouts[i]);
}
