#include "chart/trace.h"

/* A bin is the rows whose middles share a pixel. A piece of line depends on this many bins to each
 * side: two with values, and the bridged gaps between. */
#define REACH 7

typedef struct {
    const PmonHistory *history;
    double pixel_ns;
} Grid;

/* A bin with values. */
typedef struct {
    double x, start_ns, end_ns;
    double min, mean, max;
    gboolean joined; /* to the knot before */
    gboolean is_step;
    gboolean single; /* one narrow row, through which the line may curve */
    double slope;
} Knot;

static gint64 pixel_of(const Grid *grid, gint64 row)
{
    PmonRowTime time = pmon_history_row_time(grid->history, row);
    return floor((time.start_ns + time.end_ns) / 2.0 / grid->pixel_ns);
}

/* The first row whose middle is in @pixel or later. */
static gint64 first_row_of(const Grid *grid, gint64 pixel)
{
    gint64 first = pmon_history_first_row(grid->history), end = pmon_history_end_row(grid->history);
    gint64 row = pmon_history_seek(grid->history, pixel * grid->pixel_ns);
    while (row > first && pixel_of(grid, row - 1) >= pixel)
        row--;
    while (row < end && pixel_of(grid, row) < pixel)
        row++;
    return row;
}

static gint64 next_bin(const Grid *grid, gint64 row)
{
    gint64 pixel = pixel_of(grid, row);
    if (row + 1 == pmon_history_end_row(grid->history) || pixel_of(grid, row + 1) > pixel)
        return row + 1;
    return first_row_of(grid, pixel + 1);
}

static gint64 reach_back(const Grid *grid, gint64 row)
{
    for (int i = 0; i < REACH && row > pmon_history_first_row(grid->history); i++)
        row = first_row_of(grid, pixel_of(grid, row - 1));
    return row;
}

static gint64 reach_on(const Grid *grid, gint64 row)
{
    for (int i = 0; i < REACH && row < pmon_history_end_row(grid->history); i++)
        row = next_bin(grid, row);
    return row;
}

static gboolean make_knot(const Grid *grid, guint series, gint64 row, gint64 end, Knot *knot)
{
    PmonStats stats = pmon_history_row_stats(grid->history, series, row, end);
    if (!stats.rows)
        return FALSE;
    *knot = (Knot){
        .start_ns = pmon_history_row_time(grid->history, row).start_ns,
        .end_ns = pmon_history_row_time(grid->history, end - 1).end_ns,
        .mean = stats.mean,
        .min = stats.min,
        .max = stats.max,
        .single = stats.rows == 1,
    };
    if ((gint64)stats.rows < end - row) {
        /* Holes within a pixel count as one gap at its edge. */
        if (isnan(pmon_history_cell(grid->history, row, series).value))
            knot->start_ns = knot->end_ns - stats.seconds * 1e9;
        else
            knot->end_ns = knot->start_ns + stats.seconds * 1e9;
    }
    knot->x = (knot->start_ns + knot->end_ns) / 2 / grid->pixel_ns;
    return TRUE;
}

static double secant(const Knot *from, const Knot *to)
{
    return to->x > from->x ? (to->mean - from->mean) / (to->x - from->x) : 0;
}

/* The harmonic mean of two secants keeps a cubic monotone, so it never overshoots the data. */
static void set_slopes(Knot *knots, guint count)
{
    for (guint i = 1; i + 1 < count; i++) {
        if (!knots[i].single || !knots[i].joined || !knots[i + 1].joined)
            continue;
        double before = secant(&knots[i - 1], &knots[i]), after = secant(&knots[i], &knots[i + 1]);
        double slope = before * after > 0 ? 2 / (1 / before + 1 / after) : 0;
        knots[i].slope = isfinite(slope) ? slope : 0;
    }
}

static void add_point(GArray *points, PmonPoint point)
{
    if (points->len)
        point.x = MAX(point.x, g_array_index(points, PmonPoint, points->len - 1).x);
    g_array_append_val(points, point);
}

static void add_knot(GArray *points, const Knot *knot, double x, gboolean starts)
{
    add_point(points, (PmonPoint){x, knot->mean, knot->min, knot->max, starts});
}

/* A point at each pixel's edge between two knots, as far as the range needs. */
static void add_curve(GArray *points, const Knot *left, const Knot *right, gint64 from, gint64 end)
{
    double width = right->x - left->x;
    double low = MIN(left->mean, right->mean), high = MAX(left->mean, right->mean);
    if (low == high || !left->single || !right->single)
        return;
    gint64 last = MIN((gint64)ceil(right->x) - 1, end);
    for (gint64 x = MAX((gint64)floor(left->x) + 1, from); x <= last; x++) {
        double t = (x - left->x) / width, s = 1 - t;
        double value = s * s * ((1 + 2 * t) * left->mean + t * width * left->slope) +
                       t * t * ((1 + 2 * s) * right->mean - s * width * right->slope);
        value = fmin(fmax(value, low), high);
        add_point(points, (PmonPoint){x, value, value, value});
    }
}

void pmon_trace(const PmonHistory *history, guint series, double pixel_ns, double scale,
                gint64 from, gint64 end, GArray *points)
{
    Grid grid = {history, pixel_ns};
    g_autoptr(GArray) array = g_array_sized_new(FALSE, FALSE, sizeof(Knot), end - from + 2 * REACH);
    gint64 end_row = reach_on(&grid, first_row_of(&grid, end));
    double last_ns = -INFINITY;
    for (gint64 row = reach_back(&grid, first_row_of(&grid, from)), next; row < end_row;
         row = next) {
        Knot knot;
        next = next_bin(&grid, row);
        if (!make_knot(&grid, series, row, next, &knot))
            continue;
        knot.joined = knot.start_ns - last_ns < MIN(pixel_ns, PMON_BRIDGE_NS);
        knot.is_step = knot.end_ns - knot.start_ns >= PMON_STEP_WIDTH * scale * pixel_ns;
        knot.single &= !knot.is_step;
        last_ns = knot.end_ns;
        g_array_append_val(array, knot);
    }

    Knot *knots = (Knot *)array->data;
    set_slopes(knots, array->len);
    g_array_set_size(points, 0);
    for (guint i = 0; i < array->len; i++) {
        gboolean goes_on = i > 0 && knots[i].joined;
        if (goes_on && !knots[i].is_step)
            add_curve(points, &knots[i - 1], &knots[i], from, end);
        else
            add_knot(points, &knots[i], knots[i].start_ns / pixel_ns, !goes_on);
        add_knot(points, &knots[i], knots[i].x, FALSE);
        if (i + 1 == array->len || !knots[i + 1].joined || knots[i].is_step)
            add_knot(points, &knots[i], knots[i].end_ns / pixel_ns, FALSE);
    }
}

gint64 pmon_trace_settled_end(const PmonHistory *history, double pixel_ns)
{
    Grid grid = {history, pixel_ns};
    if (pmon_history_is_empty(history))
        return G_MININT64 / 2;
    gint64 row = reach_back(&grid, pmon_history_end_row(history));
    return floor(pmon_history_row_time(history, row).start_ns / pixel_ns);
}

gint64 pmon_trace_settled_start(const PmonHistory *history, double pixel_ns)
{
    Grid grid = {history, pixel_ns};
    gint64 row = reach_on(&grid, pmon_history_first_row(history));
    return ceil(pmon_history_row_time(history, row - 1).end_ns / pixel_ns);
}
