#include "chart/axis.h"

#include <math.h>

#include "model/unit.h"

#define INSET 1.5
#define STEP_HEIGHT 22 /* the least between two ticks */
#define LABEL_GAP 6
#define LIMIT 1e300

/* The least 1-2-5 step that covers the values in few enough steps. */
static PmonValueAxis cover(double low, double high, int max_steps)
{
    static const double multiples[] = {1, 2, 5};
    int exponent = floor(log10((high - low) / max_steps));
    for (int i = 0;; i++) {
        int decade = exponent + i / 3;
        double step = multiples[i % 3] * pow(10, decade);
        double first = floor(low / step + 1e-9), last = ceil(high / step - 1e-9);
        if (last - first <= max_steps)
            return (PmonValueAxis){first * step, last * step, step, FALSE, max_steps};
    }
}

/* @room above 1 leaves space beyond the values. */
static PmonValueAxis ideal(PmonAxis kind, double min, double max, double room, int max_steps)
{
    gboolean percentage = kind != PMON_AXIS_RATE && min >= 0 && max <= 100;
    if (percentage && kind == PMON_AXIS_SUCCESS)
        return cover(100 - CLAMP((100 - min) * room, 0.1, 100), 100, max_steps);
    if (percentage)
        return cover(0, CLAMP(max * room, 1, 100), max_steps);
    double low = MIN(min, 0) * room, high = MAX(max, 0) * room;
    return high - low > 1 / LIMIT ? cover(low, high, max_steps) : cover(0, 1, max_steps);
}

gboolean pmon_value_axis_fit(PmonValueAxis *axis, PmonAxis kind, double min, double max,
                             double height)
{
    int max_steps = CLAMP((int)(height / STEP_HEIGHT), 2, 6);
    gboolean unset = axis->step == 0;
    if (isnan(min) || isnan(max) || (axis->locked && !unset))
        return FALSE;
    min = CLAMP(min, -LIMIT, LIMIT);
    max = CLAMP(max, -LIMIT, LIMIT);
    /* A full share often reads a little over 100 %, and the inset has room for that. */
    if (kind == PMON_AXIS_SHARE && (max / 100 - 1) * height <= INSET)
        max = MIN(max, 100);
    if (!unset && max_steps == axis->max_steps && min >= axis->low && max <= axis->high) {
        PmonValueAxis roomy = ideal(kind, min, max, 1.3, max_steps);
        if (roomy.high - roomy.low > 0.67 * (axis->high - axis->low))
            return FALSE;
    }
    PmonValueAxis old = *axis;
    *axis = ideal(kind, min, max, 1.04, max_steps);
    axis->locked = old.locked;
    return axis->low != old.low || axis->high != old.high || axis->step != old.step;
}

double pmon_value_axis_y(const PmonValueAxis *axis, double value, double height)
{
    double share = axis->step > 0 ? (value - axis->low) / (axis->high - axis->low) : 0;
    /* What lies far outside a locked axis need only stay outside. */
    return height - INSET - CLAMP(share, -1000, 1000) * (height - 2 * INSET);
}

double pmon_value_axis_value(const PmonValueAxis *axis, double y, double height)
{
    double per_pixel = (axis->high - axis->low) / MAX(height - 2 * INSET, 1);
    double grain = pow(10, floor(log10(per_pixel)));
    return per_pixel > 0 ? round((axis->low + (height - INSET - y) * per_pixel) / grain) * grain
                         : axis->low;
}

guint pmon_value_axis_ticks(const PmonValueAxis *axis, const char *unit, double height,
                            PmonTick ticks[PMON_MAX_TICKS])
{
    if (axis->step == 0)
        return 0;
    int steps = MIN(lround((axis->high - axis->low) / axis->step), PMON_MAX_TICKS - 1);
    /* A locked axis may have been made for a higher plot. */
    int stride = height / steps < 14 ? steps : 1;
    guint count = 0;
    for (int i = 0; i <= steps; i += stride) {
        PmonTick *tick = &ticks[count++];
        tick->value = (round(axis->low / axis->step) + i) * axis->step;
        tick->y = pmon_value_axis_y(axis, tick->value, height);
        g_autofree char *label = pmon_format_tick(tick->value, fmax(-axis->low, axis->high), unit);
        g_strlcpy(tick->label, label, sizeof tick->label);
    }
    return count;
}

void pmon_ticks_draw(const PmonTick *ticks, guint n_ticks, cairo_t *cr, double height,
                     const PmonStyle *style)
{
    for (guint i = 0; i < n_ticks; i++)
        pmon_style_draw_label(style, cr, ticks[i].label, -LABEL_GAP,
                              CLAMP(ticks[i].y, 4, height - 5), 1, -PMON_VALUE_AXIS_WIDTH,
                              -LABEL_GAP);
}
