#include "dataset/series.h"

static float float_at(const PmonPages *array, gint64 row)
{
    const float *number = pmon_pages_read(array, row, sizeof(float));
    return number ? *number : 0;
}

static double value_at(const PmonSeries *series, gint64 row)
{
    const double *value = pmon_pages_read(&series->values, row, sizeof(double));
    return value && row >= series->first_row ? *value : NAN;
}

PmonCell pmon_series_cell(const PmonSeries *series, gint64 row)
{
    return (PmonCell){.value = value_at(series, row),
                      .weight = float_at(&series->weights, row),
                      .excess = float_at(&series->excesses, row)};
}

PmonNote pmon_series_note(const PmonSeries *series, gint64 row)
{
    const PmonNote *note = pmon_pages_read(&series->notes, row, sizeof(PmonNote));
    return note ? *note : (PmonNote){0};
}

static inline void merge(PmonSummary *into, const PmonSummary *part)
{
    if (!into->rows) {
        into->min = part->min;
        into->max = part->max;
        into->note = part->note;
    } else if (part->rows) {
        into->min = MIN(into->min, part->min);
        into->max = MAX(into->max, part->max);
        if (part->note.counted && (!into->note.counted || part->note.counted < into->note.counted))
            into->note = part->note;
    }
    into->sum += part->sum;
    into->weight += part->weight;
    into->ns += part->ns;
    into->rows += part->rows;
}

static void gather_rows(const PmonSeries *series, const PmonRowTimes *rows, gint64 from, gint64 end,
                        PmonSummary *into)
{
    gint64 start_ns = from < end ? pmon_row_times_start_ns(rows, from) : 0;
    for (gint64 row = from; row < end; row++) {
        gint64 end_ns = pmon_row_times_stamp(rows, row)->end_ns;
        double value = value_at(series, row), ns = end_ns - start_ns;
        PmonSummary one = {.sum = float_at(&series->excesses, row) * ns,
                           .note = pmon_series_note(series, row)};
        if (!isnan(value)) {
            one.weight = series->is_weighted ? float_at(&series->weights, row) * ns : ns;
            one.sum += value * one.weight;
            one.min = one.max = value;
            one.ns = ns;
            one.rows = 1;
        }
        merge(into, &one);
        start_ns = end_ns;
    }
}

/* Adds a level's items from @from to before @end. */
static void gather(const PmonSeries *series, const PmonRowTimes *rows, int level, gint64 from,
                   gint64 end, PmonSummary *into)
{
    if (level == 0)
        gather_rows(series, rows, from, end, into);
    for (gint64 i = from; level > 0 && i < end; i++) {
        const PmonSummary *part =
            pmon_pages_read(&series->summaries[level - 1], i, sizeof(PmonSummary));
        if (part)
            merge(into, part);
    }
}

/* Writes the summaries that the newest row completes. */
static void summarise(PmonSeries *series, const PmonRowTimes *rows)
{
    gint64 end = rows->end;
    for (int level = 0; level < PMON_SUMMARY_LEVELS && end % PMON_FAN == 0;
         level++, end /= PMON_FAN) {
        PmonSummary summary = {0};
        gather(series, rows, level, end - PMON_FAN, end, &summary);
        *(PmonSummary *)pmon_pages_write(&series->summaries[level], end / PMON_FAN - 1,
                                         sizeof summary) = summary;
    }
}

static void keep_float(PmonPages *array, gint64 row, float number)
{
    if (number != 0 && isfinite(number))
        *(float *)pmon_pages_write(array, row, sizeof number) = number;
}

void pmon_series_append(PmonSeries *series, const PmonRowTimes *rows, const PmonCell *cell,
                        PmonNote note)
{
    *(double *)pmon_pages_write(&series->values, rows->end - 1, sizeof(double)) = cell->value;
    if (series->is_weighted) {
        keep_float(&series->weights, rows->end - 1, cell->weight);
        keep_float(&series->excesses, rows->end - 1, cell->excess);
    }
    if (note.verdict)
        *(PmonNote *)pmon_pages_write(&series->notes, rows->end - 1, sizeof note) = note;
    summarise(series, rows);
}

PmonSummary pmon_series_summary(const PmonSeries *series, const PmonRowTimes *rows, gint64 from_row,
                                gint64 end_row)
{
    PmonSummary all = {0};
    gint64 from = MAX(from_row, MAX(rows->first, series->first_row)), end = MIN(end_row, rows->end);
    if (end <= MAX(from_row, rows->first))
        return all;
    from = pmon_row_times_block_start(rows, from);
    end = pmon_row_times_block_end(rows, end - 1);
    for (int level = 0; from < end; level++) {
        gint64 upper_from = (from + PMON_FAN - 1) / PMON_FAN, upper_end = end / PMON_FAN;
        if (level == PMON_SUMMARY_LEVELS || upper_from >= upper_end) {
            gather(series, rows, level, from, end, &all);
            break;
        }
        gather(series, rows, level, from, upper_from * PMON_FAN, &all);
        gather(series, rows, level, upper_end * PMON_FAN, end, &all);
        from = upper_from;
        end = upper_end;
    }
    return all;
}

gsize pmon_series_bytes(const PmonSeries *series, int level)
{
    return level ? series->summaries[level - 1].bytes
                 : series->values.bytes + series->notes.bytes + series->weights.bytes +
                       series->excesses.bytes;
}

void pmon_series_drop_before(PmonSeries *series, int level, gint64 row)
{
    if (level) {
        pmon_pages_drop_before(&series->summaries[level - 1], row >> (PMON_FAN_BITS * level),
                               sizeof(PmonSummary));
    } else {
        pmon_pages_drop_before(&series->values, row, sizeof(double));
        pmon_pages_drop_before(&series->notes, row, sizeof(PmonNote));
        pmon_pages_drop_before(&series->weights, row, sizeof(float));
        pmon_pages_drop_before(&series->excesses, row, sizeof(float));
    }
}

void pmon_series_clear(PmonSeries *series)
{
    pmon_pages_clear(&series->values);
    pmon_pages_clear(&series->notes);
    pmon_pages_clear(&series->weights);
    pmon_pages_clear(&series->excesses);
    for (int level = 0; level < PMON_SUMMARY_LEVELS; level++)
        pmon_pages_clear(&series->summaries[level]);
}
