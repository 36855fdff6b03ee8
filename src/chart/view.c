#include "chart/view.h"

#include <glib/gi18n-lib.h>

#define MINUTE_NS (60 * PMON_NS_PER_S)
#define HOUR_NS (60 * MINUTE_NS)
#define DAY_NS (24 * HOUR_NS)
#define MINUS "−"

static gint64 widest_span(gint64 first_ns, gint64 last_ns)
{
    return MAX(last_ns - first_ns, PMON_VIEW_DEFAULT_SPAN_NS);
}

void pmon_view_clamp(PmonView *view, gint64 first_ns, gint64 last_ns)
{
    /* A span wider than the data stays, so that a full history does not change the scale. */
    view->span_ns = MAX(view->span_ns, PMON_VIEW_MIN_SPAN_NS);
    if (view->live)
        view->end_ns = last_ns;
    view->end_ns = MIN(MAX(view->end_ns, first_ns + view->span_ns), last_ns);
}

static void move_end(PmonView *view, gint64 end_ns, gint64 first_ns, gint64 last_ns)
{
    view->end_ns = end_ns;
    view->live = FALSE;
    pmon_view_clamp(view, first_ns, last_ns);
    view->live = view->end_ns == last_ns;
}

void pmon_view_zoom(PmonView *view, double factor, double anchor, gint64 first_ns, gint64 last_ns)
{
    double widest = MAX(widest_span(first_ns, last_ns), view->span_ns);
    gint64 span_ns = llround(CLAMP(view->span_ns * factor, PMON_VIEW_MIN_SPAN_NS, widest));
    gint64 end_ns = view->end_ns + llround((span_ns - view->span_ns) * (1 - CLAMP(anchor, 0, 1)));
    view->span_ns = span_ns;
    move_end(view, end_ns, first_ns, last_ns);
}

void pmon_view_pan(PmonView *view, double share, gint64 first_ns, gint64 last_ns)
{
    double limit = widest_span(first_ns, last_ns);
    move_end(view, view->end_ns + llround(CLAMP(view->span_ns * share, -limit, limit)), first_ns,
             last_ns);
}

void pmon_view_fit(PmonView *view, gint64 first_ns, gint64 last_ns)
{
    view->span_ns = last_ns - first_ns;
    move_end(view, last_ns, first_ns, last_ns);
}

double pmon_view_x(const PmonView *view, gint64 time_ns, double width)
{
    return width + (double)(time_ns - view->end_ns) / view->span_ns * width;
}

gint64 pmon_view_time(const PmonView *view, double x, double width)
{
    return width > 0 ? view->end_ns + llround((x / width - 1) * view->span_ns) : view->end_ns;
}

PmonTimeBase pmon_time_of_day(gint64 time_ns, gint64 wall_us)
{
    g_autoptr(GDateTime) local = g_date_time_new_from_unix_local(wall_us / G_USEC_PER_SEC);
    gint64 local_us = wall_us + (local ? g_date_time_get_utc_offset(local) : 0);
    return (PmonTimeBase){PMON_TIME_OF_DAY, time_ns - local_us % G_TIME_SPAN_DAY * 1000};
}

char *pmon_time_format(PmonTimeBase base, gint64 time_ns, gint64 step_ns)
{
    int decimals = 0;
    gint64 unit_ns = PMON_NS_PER_S;
    for (; decimals < 4 && step_ns < unit_ns; unit_ns /= 10)
        decimals++;
    gint64 offset = time_ns - base.zero_ns;
    gint64 size = (ABS(offset) + unit_ns / 2) / unit_ns * unit_ns;
    const char *sign = offset < 0 && size ? MINUS : "";
    if (base.kind == PMON_TIME_OF_DAY)
        size = ((offset < 0 ? -size : size) % DAY_NS + DAY_NS) % DAY_NS;
    int hours = size / HOUR_NS, minutes = size / MINUTE_NS % 60;
    int digits = decimals ? 3 + decimals : 2;
    double seconds = size % MINUTE_NS / 1e9;

    if (base.kind == PMON_TIME_OF_DAY && step_ns >= MINUTE_NS)
        return g_strdup_printf("%02d:%02d", hours, minutes);
    if (base.kind == PMON_TIME_OF_DAY)
        return g_strdup_printf("%02d:%02d:%0*.*f", hours, minutes, digits, decimals, seconds);
    if (base.kind == PMON_TIME_AGO && !size)
        return g_strdup(_("now"));
    if (step_ns >= HOUR_NS && size % HOUR_NS == 0)
        return g_strdup_printf(_("%s%d h"), sign, hours);
    if (step_ns >= MINUTE_NS && size % MINUTE_NS == 0)
        return g_strdup_printf(_("%s%d min"), sign, hours * 60 + minutes);
    if (base.kind == PMON_TIME_AGO && size < PMON_NS_PER_S && decimals > 1)
        return g_strdup_printf(_("%s%.*f ms"), sign, MAX(decimals - 3, 0), size / 1e6);
    if (size < 10 * MINUTE_NS)
        return g_strdup_printf(_("%s%.*f s"), sign, decimals, size / 1e9);
    if (!hours)
        return g_strdup_printf("%s%d:%0*.*f", sign, minutes, digits, decimals, seconds);
    return g_strdup_printf("%s%d:%02d:%0*.*f", sign, hours, minutes, digits, decimals, seconds);
}

static gint64 round_step(double least_ns)
{
    static const int steps_ms[] = {1,       2,       5,        10,       20,      50,     100,
                                   200,     500,     1000,     2000,     5000,    10000,  15000,
                                   30000,   60000,   120000,   300000,   600000,  900000, 1800000,
                                   3600000, 7200000, 10800000, 21600000, 43200000};
    for (guint i = 0; i < G_N_ELEMENTS(steps_ms); i++)
        if (steps_ms[i] * PMON_NS_PER_MS >= least_ns)
            return steps_ms[i] * PMON_NS_PER_MS;
    return (gint64)ceil(least_ns / DAY_NS) * DAY_NS;
}

void pmon_time_axis_init(PmonTimeAxis *axis, const PmonView *view, PmonTimeBase base, double width)
{
    memset(axis, 0, sizeof *axis);
    gboolean long_labels = base.kind != PMON_TIME_AGO && view->span_ns < 10 * PMON_NS_PER_S;
    double room = long_labels ? 116 : base.kind == PMON_TIME_AGO ? 80 : 84;
    double steps = CLAMP(width / room, 1, PMON_MAX_TIME_TICKS - 2);
    gint64 step_ns = round_step(view->span_ns / steps);
    gint64 start = view->end_ns - view->span_ns - base.zero_ns;
    gint64 offset = start / step_ns * step_ns;
    if (offset < start)
        offset += step_ns;
    for (; base.zero_ns + offset <= view->end_ns; offset += step_ns) {
        if (base.kind == PMON_TIME_ELAPSED && offset < 0)
            continue;
        PmonTimeTick *tick = &axis->ticks[axis->n_ticks++];
        g_autofree char *label = pmon_time_format(base, base.zero_ns + offset, step_ns);
        tick->x = round(pmon_view_x(view, base.zero_ns + offset, width));
        g_strlcpy(tick->label, label, sizeof tick->label);
    }
}

void pmon_time_axis_draw(const PmonTimeAxis *axis, cairo_t *cr, double width,
                         const PmonStyle *style)
{
    for (guint i = 0; i < axis->n_ticks; i++) {
        const PmonTimeTick *tick = &axis->ticks[i];
        pmon_style_use(style, PMON_INK_BASELINE, cr);
        cairo_rectangle(cr, MIN(tick->x, width - 1), 0, 1, 4);
        cairo_fill(cr);
        pmon_style_draw_label(style, cr, tick->label, tick->x, 12, 0.5, 0, width);
    }
}
