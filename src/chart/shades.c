#include "chart/shades.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/unit.h"

#define BAR_HEIGHT 8

/* Viridis, at nine even steps: its lightness rises evenly, for colour-blind eyes too. */
PmonColour pmon_shade_at(double share)
{
    static const guint8 stops[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                      {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                      {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    int last = G_N_ELEMENTS(stops) - 1, i = MIN((int)(share * last), last - 1);
    double t = share * last - i, mixed[3];
    for (int c = 0; c < 3; c++)
        mixed[c] = (stops[i][c] * (1 - t) + stops[i + 1][c] * t) / 255;
    return (PmonColour){mixed[0], mixed[1], mixed[2], 1};
}

gboolean pmon_is_stripe(gint64 x, int y, double scale)
{
    int period = MAX(lround(6 * scale), 2);
    return ((x + y) % period + period) % period < period / 3;
}

static void draw_absent_key(cairo_t *cr, double x, double width, const PmonStyle *style)
{
    double left = x + width - 48;
    pmon_style_use(style, PMON_INK_GRID, cr);
    cairo_rectangle(cr, left, 4, 48, BAR_HEIGHT);
    cairo_fill(cr);
    pmon_style_use(style, PMON_INK_BASELINE, cr);
    for (int column = 0; column < 48; column++)
        for (int y = 0; y < BAR_HEIGHT; y++)
            if (pmon_is_stripe(column, y, 1))
                cairo_rectangle(cr, left + column, 4 + y, 1, 1);
    cairo_fill(cr);
    pmon_style_draw_label(style, cr, _("no value"), left + 24, 21, 0.5, x, x + width);
}

void pmon_legend_draw(const PmonValueAxis *axis, const char *unit, cairo_t *cr, double width,
                      const PmonStyle *style)
{
    double key_width = 72, bar = CLAMP(width - key_width, 1, 340);
    draw_absent_key(cr, width - key_width, key_width, style);
    PmonTick ticks[PMON_MAX_TICKS];
    guint count = pmon_value_axis_ticks(axis, unit, PMON_LEGEND_STEPS_HEIGHT, ticks);
    if (count < 2)
        return;
    cairo_pattern_t *scale = cairo_pattern_create_linear(0, 0, bar, 0);
    for (int i = 0; i <= 8; i++) {
        PmonColour shade = pmon_shade_at(i / 8.0);
        cairo_pattern_add_color_stop_rgb(scale, i / 8.0, shade.red, shade.green, shade.blue);
    }
    cairo_set_source(cr, scale);
    cairo_rectangle(cr, 0, 4, bar, BAR_HEIGHT);
    cairo_fill(cr);
    cairo_pattern_destroy(scale);

    /* The last label has the unit, and takes the room of the one before it if the bar is short. */
    double room = bar / (count - 1);
    for (guint i = 0; i + 1 < count; i++)
        if (i == 0 || (room >= 36 && (i + 2 < count || room >= 80)))
            pmon_style_draw_label(style, cr, ticks[i].label, i * room, 21, 0.5, 0, bar);
    g_autofree char *top = pmon_format_value(axis->high, unit);
    pmon_style_draw_label(style, cr, top, bar, 21, 1, 0, bar);
}
