#include "dataset/history.h"

#include "dataset/series.h"

#define MAX_VERDICTS 1024
/* Rows are merged and dropped by the page, and never the newest. */
#define MIN_WHOLE_ROWS PMON_PAGE_ITEMS

/* The shares of the budget for whole rows and for blocks of 16. Four counts need no merging. */
static const double level_shares[PMON_THINNED_LEVELS] = {0.32, 0.5};

struct PmonHistory {
    PmonRowTimes rows;
    PmonSeries *series;
    guint n_series;
    gint64 max_rows;
    gsize budget;
    GArray *verdicts;
};

static guint next_generation(void)
{
    static int generation;
    return g_atomic_int_add(&generation, 1) + 1;
}

static PmonSeries empty_series(const PmonHistory *history)
{
    return (PmonSeries){.first_row = history->rows.end, .generation = next_generation()};
}

PmonHistory *pmon_history_new(guint n_series, gboolean bounded)
{
    PmonHistory *history = g_new(PmonHistory, 1);
    *history = (PmonHistory){
        .series = g_new(PmonSeries, n_series),
        .n_series = n_series,
        .max_rows = bounded ? PMON_HISTORY_ROWS : G_MAXINT64,
        .budget = bounded ? PMON_HISTORY_BYTES : G_MAXSIZE,
        .verdicts = g_array_new(FALSE, FALSE, sizeof(PmonVerdict)),
    };
    for (guint i = 0; i < n_series; i++)
        history->series[i] = empty_series(history);
    /* A series has this one for the time before it began. */
    PmonVerdict not_watched = pmon_verdict(PMON_REASON_NOT_WATCHED);
    g_array_append_val(history->verdicts, not_watched);
    return history;
}

void pmon_history_free(PmonHistory *history)
{
    pmon_history_arrange(history, NULL, 0);
    pmon_pages_clear(&history->rows.stamps);
    g_array_unref(history->verdicts);
    g_free(history);
}

void pmon_history_weigh(PmonHistory *history, guint series, gboolean is_percentage)
{
    history->series[series].is_weighted = TRUE;
    history->series[series].is_percentage = is_percentage;
}

void pmon_history_arrange(PmonHistory *history, const guint *sources, guint n_series)
{
    PmonSeries *arranged = g_new(PmonSeries, n_series);
    for (guint i = 0; i < n_series; i++) {
        arranged[i] = empty_series(history);
        if (sources[i] == PMON_NO_SERIES)
            continue;
        arranged[i] = history->series[sources[i]];
        history->series[sources[i]] = empty_series(history);
    }
    for (guint i = 0; i < history->n_series; i++)
        pmon_series_clear(&history->series[i]);
    g_free(history->series);
    history->series = arranged;
    history->n_series = n_series;
}

static gsize level_bytes(const PmonHistory *history, int level)
{
    gsize bytes = 0;
    for (guint i = 0; i < history->n_series; i++)
        bytes += pmon_series_bytes(&history->series[i], level);
    return bytes;
}

gsize pmon_history_bytes(const PmonHistory *history)
{
    gsize bytes = history->rows.stamps.bytes + history->n_series * sizeof(PmonSeries);
    for (int level = 0; level <= PMON_SUMMARY_LEVELS; level++)
        bytes += level_bytes(history, level);
    return bytes;
}

void pmon_history_set_budget(PmonHistory *history, gsize bytes)
{
    history->budget = bytes;
}

static void merge_oldest_page(PmonHistory *history, int level)
{
    gint64 row = history->rows.kept_from[level] += PMON_PAGE_ITEMS;
    for (guint i = 0; i < history->n_series; i++) {
        pmon_series_drop_before(&history->series[i], level, row);
        history->series[i].generation = next_generation();
    }
}

static void drop_oldest_page(PmonHistory *history)
{
    PmonRowTimes *rows = &history->rows;
    rows->first_ns = pmon_row_times_start_ns(rows, rows->first + PMON_PAGE_ITEMS);
    rows->first += PMON_PAGE_ITEMS;
    pmon_pages_drop_before(&rows->stamps, rows->first, sizeof(PmonStamp));
    for (int level = 0; level < PMON_THINNED_LEVELS; level++)
        rows->kept_from[level] = MAX(rows->kept_from[level], rows->first);
    for (guint i = 0; i < history->n_series; i++) {
        for (int level = 0; level <= PMON_SUMMARY_LEVELS; level++)
            pmon_series_drop_before(&history->series[i], level, rows->first);
    }
}

/* Called before each new page, for which it leaves room. */
static void keep_within_bounds(PmonHistory *history)
{
    PmonRowTimes *rows = &history->rows;
    if (rows->end - rows->first - PMON_PAGE_ITEMS >= history->max_rows)
        drop_oldest_page(history);
    if (history->budget == G_MAXSIZE)
        return;
    gint64 newest = rows->end - MIN_WHOLE_ROWS;
    for (int level = 0; level < PMON_THINNED_LEVELS; newest = rows->kept_from[level++]) {
        while (rows->kept_from[level] < newest &&
               level_bytes(history, level) > history->budget * level_shares[level])
            merge_oldest_page(history, level);
    }
    /* A series may begin a page of values, one of notes and several of summaries at once. */
    gsize room = (gsize)history->n_series * PMON_PAGE_ITEMS * sizeof(PmonSummary);
    while (rows->first < rows->end - MIN_WHOLE_ROWS &&
           pmon_history_bytes(history) + room > history->budget)
        drop_oldest_page(history);
}

void pmon_history_forget_before(PmonHistory *history, gint64 time_ns)
{
    while (history->rows.first + PMON_PAGE_ITEMS < pmon_history_seek(history, time_ns))
        drop_oldest_page(history);
}

static guint32 verdict_index(PmonHistory *history, PmonVerdict verdict)
{
    for (guint i = history->verdicts->len; i-- > 0;) {
        if (pmon_verdict_equal(g_array_index(history->verdicts, PmonVerdict, i), verdict))
            return i;
    }
    PmonVerdict untold = pmon_verdict(PMON_REASON_NOT_RECORDED);
    if ((!verdict.reason || history->verdicts->len >= MAX_VERDICTS) &&
        !pmon_verdict_equal(verdict, untold))
        return verdict_index(history, untold);
    g_array_append_val(history->verdicts, verdict);
    return history->verdicts->len - 1;
}

static void add_row(PmonHistory *history, PmonStamp stamp, const PmonCell *cells, guint n_cells)
{
    PmonRowTimes *rows = &history->rows;
    if (rows->end % PMON_PAGE_ITEMS == 0)
        keep_within_bounds(history);
    *(PmonStamp *)pmon_pages_write(&rows->stamps, rows->end++, sizeof stamp) = stamp;
    rows->last_ns = stamp.end_ns;
    for (guint i = 0; i < history->n_series; i++) {
        PmonCell cell = i < n_cells ? cells[i] : pmon_cell_gap(PMON_REASON_NOT_WATCHED);
        PmonNote note = {0};
        if (!isfinite(cell.value)) {
            cell.value = NAN;
            note.verdict = verdict_index(history, cell.verdict);
        } else if (cell.counted < 1) {
            note.counted = cell.counted;
        }
        pmon_series_append(&history->series[i], rows, &cell, note);
    }
}

void pmon_history_append(PmonHistory *history, const PmonFrame *frame)
{
    PmonRowTimes *rows = &history->rows;
    if (frame->end_ns <= frame->start_ns)
        return;
    if (pmon_history_is_empty(history))
        rows->first_ns = rows->last_ns = frame->start_ns;
    if (frame->end_ns <= rows->last_ns)
        return;
    if (frame->start_ns > rows->last_ns) {
        gint64 wall_us = frame->wall_us - (frame->end_ns - frame->start_ns) / 1000;
        add_row(history, (PmonStamp){frame->start_ns, wall_us}, NULL, 0);
    }
    add_row(history, (PmonStamp){frame->end_ns, frame->wall_us}, frame->cells,
            frame->n_entities * frame->n_columns);
}

guint pmon_history_n_series(const PmonHistory *history)
{
    return history->n_series;
}

gboolean pmon_history_is_empty(const PmonHistory *history)
{
    return history->rows.end == 0;
}

gint64 pmon_history_first_ns(const PmonHistory *history)
{
    return history->rows.first_ns;
}

gint64 pmon_history_last_ns(const PmonHistory *history)
{
    return history->rows.last_ns;
}

gint64 pmon_history_first_row(const PmonHistory *history)
{
    return history->rows.first;
}

gint64 pmon_history_end_row(const PmonHistory *history)
{
    return history->rows.end;
}

guint pmon_history_generation(const PmonHistory *history, guint series)
{
    return history->series[series].generation;
}

gint64 pmon_history_seek(const PmonHistory *history, gint64 time_ns)
{
    const PmonRowTimes *rows = &history->rows;
    gint64 low = rows->first, high = rows->end;
    while (low < high) {
        gint64 middle = low + (high - low) / 2;
        if (pmon_row_times_stamp(rows, middle)->end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return pmon_row_times_block_start(rows, low);
}

gint64 pmon_history_seek_end(const PmonHistory *history, gint64 time_ns)
{
    const PmonRowTimes *rows = &history->rows;
    if (time_ns <= rows->first_ns)
        return rows->first;
    return MIN(pmon_row_times_block_end(rows, pmon_history_seek(history, time_ns - 1)), rows->end);
}

gboolean pmon_history_row_at(const PmonHistory *history, gint64 time_ns, gint64 *row)
{
    const PmonRowTimes *rows = &history->rows;
    if (pmon_history_is_empty(history) || time_ns < rows->first_ns || time_ns > rows->last_ns)
        return FALSE;
    *row = pmon_history_seek(history, MIN(time_ns, rows->last_ns - 1));
    return TRUE;
}

PmonRowTime pmon_history_row_time(const PmonHistory *history, gint64 row)
{
    const PmonRowTimes *rows = &history->rows;
    const PmonStamp *stamp = pmon_row_times_stamp(rows, pmon_row_times_block_end(rows, row) - 1);
    return (PmonRowTime){pmon_row_times_start_ns(rows, pmon_row_times_block_start(rows, row)),
                         stamp->end_ns, stamp->wall_us};
}

guint pmon_history_block_rows(const PmonHistory *history, gint64 row)
{
    return 1U << (PMON_FAN_BITS * pmon_row_times_level(&history->rows, row));
}

gboolean pmon_history_snap(const PmonHistory *history, gint64 *from_ns, gint64 *to_ns)
{
    gint64 from = pmon_history_seek(history, *from_ns),
           end = pmon_history_seek_end(history, *to_ns);
    if (*from_ns >= *to_ns || from >= end)
        return FALSE;
    *from_ns = pmon_history_row_time(history, from).start_ns;
    *to_ns = pmon_history_row_time(history, end - 1).end_ns;
    return TRUE;
}

/* The bounds are those of a percentage, or keep rounding from putting a mean beside its values. */
static PmonStats with_mean(PmonStats stats)
{
    double mean = stats.dividend / stats.divisor;
    stats.mean = stats.rows && isfinite(mean) ? CLAMP(mean, stats.low, stats.high) : NAN;
    stats.total = stats.rows ? stats.dividend : NAN;
    return stats;
}

static PmonStats stats_of(const PmonSeries *series, const PmonSummary *all)
{
    PmonStats stats = {
        .min = all->rows ? all->min : NAN,
        .max = all->rows ? all->max : NAN,
        .seconds = all->ns / 1e9,
        .rows = all->rows,
        .least_counted = all->rows && all->note.counted > 0 ? all->note.counted : 1,
        .dividend = all->sum / 1e9,
        .divisor = all->weight / 1e9,
    };
    stats.low = !series->is_weighted ? stats.min : series->is_percentage ? 0 : -INFINITY;
    stats.high = !series->is_weighted ? stats.max : series->is_percentage ? 100 : INFINITY;
    return with_mean(stats);
}

PmonCell pmon_history_cell(const PmonHistory *history, gint64 row, guint series)
{
    const PmonSeries *own = &history->series[series];
    PmonCell cell = pmon_series_cell(own, row);
    PmonNote note = pmon_series_note(own, row);
    double covered = 1;
    if (pmon_history_block_rows(history, row) > 1) {
        PmonSummary block = pmon_series_summary(own, &history->rows, row, row + 1);
        PmonRowTime time = pmon_history_row_time(history, row);
        double ns = time.end_ns - time.start_ns;
        cell = (PmonCell){.value = stats_of(own, &block).mean};
        if (own->is_weighted) {
            cell.weight = block.weight / ns;
            cell.excess = (block.sum - (isnan(cell.value) ? 0 : cell.value * block.weight)) / ns;
        }
        covered = block.ns / ns;
        note = block.rows && isnan(cell.value) ? (PmonNote){0} : block.note;
    }
    cell.counted = isnan(cell.value) ? NAN : covered * (note.counted > 0 ? note.counted : 1);
    if (isnan(cell.value))
        cell.verdict = g_array_index(history->verdicts, PmonVerdict, note.verdict);
    return cell;
}

PmonStats pmon_history_row_stats(const PmonHistory *history, guint series, gint64 from_row,
                                 gint64 end_row)
{
    const PmonSeries *own = &history->series[series];
    PmonSummary all = pmon_series_summary(own, &history->rows, from_row, end_row);
    return stats_of(own, &all);
}

PmonStats pmon_history_stats(const PmonHistory *history, guint series, gint64 from_ns, gint64 to_ns)
{
    return pmon_history_row_stats(history, series, pmon_history_seek(history, from_ns),
                                  pmon_history_seek_end(history, to_ns));
}

PmonStats pmon_stats_pool(PmonStats left, PmonStats right)
{
    return with_mean((PmonStats){
        .min = fmin(left.min, right.min),
        .max = fmax(left.max, right.max),
        .seconds = left.seconds + right.seconds,
        .rows = left.rows + right.rows,
        .least_counted = MIN(left.least_counted, right.least_counted),
        .dividend = left.dividend + right.dividend,
        .divisor = left.divisor + right.divisor,
        .low = fmin(left.low, right.low),
        .high = fmax(left.high, right.high),
    });
}

gboolean pmon_history_foreach(const PmonHistory *history, gint64 from_ns, gint64 to_ns,
                              PmonHistoryFunc func, gpointer data)
{
    g_autofree PmonCell *cells = g_new(PmonCell, history->n_series);
    gint64 end = pmon_history_seek_end(history, to_ns);
    for (gint64 row = pmon_history_seek(history, from_ns); row < end;
         row = pmon_row_times_block_end(&history->rows, row)) {
        PmonRowTime time = pmon_history_row_time(history, row);
        for (guint i = 0; i < history->n_series; i++)
            cells[i] = pmon_history_cell(history, row, i);
        PmonFrame frame = {time.start_ns, time.end_ns, time.wall_us, 1, history->n_series, cells};
        if (!func(&frame, data))
            return FALSE;
    }
    return TRUE;
}
