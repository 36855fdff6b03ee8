#include "dataset/history.h"

#include "dataset/pages.h"

/* Each summary covers FAN rows, or FAN summaries of the level below. */
#define FAN_BITS 4
#define FAN (1 << FAN_BITS)
#define LEVELS 6
#define MAX_VERDICTS 1024

typedef struct {
    gint64 end_ns, wall_us;
} Stamp;

typedef struct {
    double min, max;
    double sum, ns; /* of value times nanoseconds, and of nanoseconds */
    guint64 rows;
} Summary;

#define NO_SUMMARY ((Summary){.min = INFINITY, .max = -INFINITY})

/* The rare part of a cell. Zero is the usual case, which takes no memory. */
typedef union {
    float counted;   /* with a value: the share, if below 1 */
    guint32 verdict; /* without: an index into the history's verdicts */
} Note;

typedef struct {
    PmonPages values, notes, summaries[LEVELS];
    gint64 first_row; /* earlier rows were cleared */
    guint generation;
} Series;

struct PmonHistory {
    guint n_columns;
    gboolean bounded;
    gint64 first_row, end_row;
    gint64 first_ns, last_ns;
    PmonPages stamps;
    Series *series;
    GArray *verdicts;
};

static guint next_generation(void)
{
    static int generation;
    return g_atomic_int_add(&generation, 1) + 1;
}

PmonHistory *pmon_history_new(guint n_columns, gboolean bounded)
{
    PmonHistory *history = g_new0(PmonHistory, 1);
    history->n_columns = n_columns;
    history->bounded = bounded;
    history->series = g_new0(Series, n_columns);
    for (guint column = 0; column < n_columns; column++)
        history->series[column].generation = next_generation();
    history->verdicts = g_array_new(FALSE, TRUE, sizeof(PmonVerdict));
    g_array_set_size(history->verdicts, 1);
    return history;
}

void pmon_history_clear_column(PmonHistory *history, guint column)
{
    g_return_if_fail(column < history->n_columns);
    Series *series = &history->series[column];
    pmon_pages_clear(&series->values);
    pmon_pages_clear(&series->notes);
    for (int level = 0; level < LEVELS; level++)
        pmon_pages_clear(&series->summaries[level]);
    series->first_row = history->end_row;
    series->generation = next_generation();
}

void pmon_history_arrange(PmonHistory *history, const guint *sources, guint n_series)
{
    Series *arranged = g_new0(Series, n_series);
    for (guint i = 0; i < n_series; i++) {
        arranged[i] = (Series){.first_row = history->end_row, .generation = next_generation()};
        if (sources[i] == PMON_NO_SERIES)
            continue;
        arranged[i] = history->series[sources[i]];
        history->series[sources[i]] = (Series){0};
    }
    for (guint i = 0; i < history->n_columns; i++)
        pmon_history_clear_column(history, i);
    g_free(history->series);
    history->series = arranged;
    history->n_columns = n_series;
}

void pmon_history_free(PmonHistory *history)
{
    if (!history)
        return;
    for (guint column = 0; column < history->n_columns; column++)
        pmon_history_clear_column(history, column);
    pmon_pages_clear(&history->stamps);
    g_array_unref(history->verdicts);
    g_free(history->series);
    g_free(history);
}

static const Stamp *stamp_of(const PmonHistory *history, gint64 row)
{
    return pmon_pages_read(&history->stamps, row, sizeof(Stamp));
}

static gint64 start_of(const PmonHistory *history, gint64 row)
{
    return row == history->first_row ? history->first_ns : stamp_of(history, row - 1)->end_ns;
}

static double value_of(const Series *series, gint64 row)
{
    const double *value = pmon_pages_read(&series->values, row, sizeof(double));
    return value && row >= series->first_row ? *value : NAN;
}

static void merge(Summary *into, const Summary *part)
{
    into->min = MIN(into->min, part->min);
    into->max = MAX(into->max, part->max);
    into->sum += part->sum;
    into->ns += part->ns;
    into->rows += part->rows;
}

/* Adds the items from @from to before @end of a level; level 0 is the rows themselves. */
static void gather(const PmonHistory *history, const Series *series, int level, gint64 from,
                   gint64 end, Summary *into)
{
    if (level > 0) {
        for (gint64 i = from; i < end; i++)
            merge(into, pmon_pages_read(&series->summaries[level - 1], i, sizeof(Summary)));
        return;
    }
    gint64 start_ns = from < end ? start_of(history, from) : 0;
    for (gint64 row = from; row < end; row++) {
        gint64 end_ns = stamp_of(history, row)->end_ns;
        double value = value_of(series, row), ns = end_ns - start_ns;
        if (!isnan(value))
            merge(into, &(Summary){value, value, value * ns, ns, 1});
        start_ns = end_ns;
    }
}

/* Writes the summaries that the newest row completes. No query uses one that lacks rows. */
static void summarise(const PmonHistory *history, Series *series)
{
    gint64 end = history->end_row, first = MAX(history->first_row, series->first_row);
    for (int level = 0; level < LEVELS && end % FAN == 0; level++, end /= FAN) {
        if ((end - FAN) << (FAN_BITS * level) < first)
            return;
        Summary summary = NO_SUMMARY;
        gather(history, series, level, end - FAN, end, &summary);
        *(Summary *)pmon_pages_write(&series->summaries[level], end / FAN - 1, sizeof summary) =
            summary;
    }
}

static guint32 verdict_index(PmonHistory *history, PmonVerdict verdict)
{
    for (guint i = history->verdicts->len; i-- > 0;) {
        const PmonVerdict *known = &g_array_index(history->verdicts, PmonVerdict, i);
        if (known->reason == verdict.reason && known->status == verdict.status)
            return i;
    }
    if (history->verdicts->len == MAX_VERDICTS)
        return 0;
    g_array_append_val(history->verdicts, verdict);
    return history->verdicts->len - 1;
}

static void store_cell(PmonHistory *history, Series *series, gint64 row, PmonCell cell)
{
    Note note = {0};
    if (!isfinite(cell.value)) {
        cell.value = NAN;
        note.verdict = verdict_index(history, cell.verdict);
    } else if (cell.counted < 1) {
        note.counted = cell.counted;
    }
    *(double *)pmon_pages_write(&series->values, row, sizeof(double)) = cell.value;
    if (note.verdict)
        *(Note *)pmon_pages_write(&series->notes, row, sizeof note) = note;
}

static void drop_oldest_page(PmonHistory *history)
{
    gint64 first = history->first_row + PMON_PAGE_ITEMS;
    history->first_ns = start_of(history, first);
    history->first_row = first;
    pmon_pages_drop_before(&history->stamps, first);
    for (guint column = 0; column < history->n_columns; column++) {
        Series *series = &history->series[column];
        pmon_pages_drop_before(&series->values, first);
        pmon_pages_drop_before(&series->notes, first);
        for (int level = 0; level < LEVELS; level++)
            pmon_pages_drop_before(&series->summaries[level], first >> (FAN_BITS * (level + 1)));
    }
}

static void add_row(PmonHistory *history, Stamp stamp, const PmonCell *cells, guint n_cells)
{
    gint64 row = history->end_row++;
    *(Stamp *)pmon_pages_write(&history->stamps, row, sizeof stamp) = stamp;
    history->last_ns = stamp.end_ns;
    for (guint column = 0; column < history->n_columns; column++) {
        Series *series = &history->series[column];
        store_cell(history, series, row,
                   column < n_cells ? cells[column] : pmon_cell_gap(PMON_REASON_NOT_WATCHED));
        summarise(history, series);
    }
    if (history->bounded &&
        history->end_row - history->first_row >= PMON_HISTORY_ROWS + PMON_PAGE_ITEMS)
        drop_oldest_page(history);
}

void pmon_history_append(PmonHistory *history, const PmonFrame *frame)
{
    if (frame->end_ns <= frame->start_ns)
        return;
    if (pmon_history_is_empty(history))
        history->first_ns = history->last_ns = frame->start_ns;
    if (frame->end_ns <= history->last_ns)
        return;
    if (frame->start_ns > history->last_ns) {
        gint64 wall_us = frame->wall_us - (frame->end_ns - frame->start_ns) / 1000;
        add_row(history, (Stamp){frame->start_ns, wall_us}, NULL, 0);
    }
    add_row(history, (Stamp){frame->end_ns, frame->wall_us}, frame->cells,
            frame->n_entities * frame->n_columns);
}

guint pmon_history_n_columns(const PmonHistory *history)
{
    return history->n_columns;
}

gboolean pmon_history_is_empty(const PmonHistory *history)
{
    return history->end_row == 0;
}

gint64 pmon_history_first_ns(const PmonHistory *history)
{
    return history->first_ns;
}

gint64 pmon_history_last_ns(const PmonHistory *history)
{
    return history->last_ns;
}

gint64 pmon_history_first_row(const PmonHistory *history)
{
    return history->first_row;
}

gint64 pmon_history_end_row(const PmonHistory *history)
{
    return history->end_row;
}

guint pmon_history_generation(const PmonHistory *history, guint column)
{
    return history->series[column].generation;
}

gint64 pmon_history_seek(const PmonHistory *history, gint64 time_ns)
{
    gint64 low = history->first_row, high = history->end_row;
    while (low < high) {
        gint64 middle = low + (high - low) / 2;
        if (stamp_of(history, middle)->end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

gboolean pmon_history_row_at(const PmonHistory *history, gint64 time_ns, gint64 *row)
{
    if (pmon_history_is_empty(history) || time_ns < history->first_ns || time_ns > history->last_ns)
        return FALSE;
    *row = pmon_history_seek(history, MIN(time_ns, history->last_ns - 1));
    return TRUE;
}

PmonRowTime pmon_history_row_time(const PmonHistory *history, gint64 row)
{
    const Stamp *stamp = stamp_of(history, row);
    return (PmonRowTime){start_of(history, row), stamp->end_ns, stamp->wall_us};
}

PmonCell pmon_history_cell(const PmonHistory *history, gint64 row, guint column)
{
    const Series *series = &history->series[column];
    const Note *stored = pmon_pages_read(&series->notes, row, sizeof(Note));
    Note note = stored ? *stored : (Note){0};
    double value = value_of(series, row);
    if (isnan(value))
        return pmon_cell_absent(g_array_index(history->verdicts, PmonVerdict, note.verdict));
    return (PmonCell){.value = value, .counted = note.counted > 0 ? note.counted : 1};
}

PmonStats pmon_history_row_stats(const PmonHistory *history, guint column, gint64 from_row,
                                 gint64 end_row)
{
    const Series *series = &history->series[column];
    gint64 from = MAX(from_row, MAX(history->first_row, series->first_row));
    gint64 end = MIN(end_row, history->end_row);
    Summary all = NO_SUMMARY;
    for (int level = 0; from < end; level++) {
        gint64 upper_from = (from + FAN - 1) / FAN, upper_end = end / FAN;
        if (level == LEVELS || upper_from >= upper_end) {
            gather(history, series, level, from, end, &all);
            break;
        }
        gather(history, series, level, from, upper_from * FAN, &all);
        gather(history, series, level, upper_end * FAN, end, &all);
        from = upper_from;
        end = upper_end;
    }
    if (!all.rows)
        return (PmonStats){NAN, NAN, NAN, NAN};
    /* Rounding must not put the mean of equal values beside them. */
    double mean = CLAMP(all.sum / all.ns, all.min, all.max);
    return (PmonStats){all.min, mean, all.max, all.sum / 1e9, all.ns / 1e9, all.rows};
}

/* The row after the last one that starts before @time_ns. */
static gint64 end_of_period(const PmonHistory *history, gint64 time_ns)
{
    if (time_ns <= history->first_ns)
        return history->first_row;
    gint64 last = pmon_history_seek(history, time_ns - 1);
    return MIN(last + 1, history->end_row);
}

PmonStats pmon_history_stats(const PmonHistory *history, guint column, gint64 from_ns, gint64 to_ns)
{
    return pmon_history_row_stats(history, column, pmon_history_seek(history, from_ns),
                                  end_of_period(history, to_ns));
}

gboolean pmon_history_foreach(const PmonHistory *history, gint64 from_ns, gint64 to_ns,
                              PmonHistoryFunc func, gpointer data)
{
    g_autofree PmonCell *cells = g_new(PmonCell, history->n_columns);
    gint64 end = end_of_period(history, to_ns);
    for (gint64 row = pmon_history_seek(history, from_ns); row < end; row++) {
        PmonRowTime time = pmon_history_row_time(history, row);
        for (guint column = 0; column < history->n_columns; column++)
            cells[column] = pmon_history_cell(history, row, column);
        PmonFrame frame = {time.start_ns, time.end_ns, time.wall_us, 1, history->n_columns, cells};
        if (!func(&frame, data))
            return FALSE;
    }
    return TRUE;
}
