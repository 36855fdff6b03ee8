#include "dataset/dataset.h"

#include "model/request.h"

#define CELLS_PER_FLUSH 65536
#define ROWS_THAT_TELL_THE_INTERVAL 15

struct PmonDataset {
    PmonSink sink;
    PmonSchema *schema;
    PmonHistory *history; /* its series are in the order of a frame's cells */
    PmonCell *latest;
    PmonSamples *samples;
    PmonFlow flow;
};

static guint n_cells(const PmonSchema *schema)
{
    return schema->n_entities * schema->n_columns;
}

/* PMON_NO_SERIES if @earlier has none. Entities mostly stay where they were. */
static guint find_entity(const PmonSchema *earlier, const PmonEntity *entity, guint likely)
{
    for (guint i = 0; earlier && i < earlier->n_entities; i++) {
        guint place = (likely + i) % earlier->n_entities;
        if (pmon_entity_equal(&earlier->entities[place], entity))
            return place;
    }
    return PMON_NO_SERIES;
}

static PmonCell first_cell(PmonVerdict verdict)
{
    return verdict.reason ? pmon_cell_absent(verdict) : pmon_cell_gap(PMON_REASON_STARTING);
}

static void weigh_ratios(PmonHistory *history, const PmonSchema *schema)
{
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        for (guint entity = 0;
             column->averaging == PMON_AVERAGE_BY_WEIGHT && entity < schema->n_entities; entity++)
            pmon_history_weigh(history, entity * schema->n_columns + i,
                               column->axis != PMON_AXIS_RATE);
    }
}

static void take_schema(PmonSink *sink, const PmonSchema *schema)
{
    PmonDataset *dataset = (PmonDataset *)sink;
    const PmonSchema *earlier = dataset->schema;
    g_autofree guint *sources = g_new(guint, n_cells(schema));
    PmonCell *latest = g_new(PmonCell, n_cells(schema));
    for (guint entity = 0, cell = 0; entity < schema->n_entities; entity++) {
        guint before = find_entity(earlier, &schema->entities[entity], entity);
        for (guint column = 0; column < schema->n_columns; column++, cell++) {
            gboolean goes_on =
                before != PMON_NO_SERIES && column < earlier->n_columns &&
                pmon_column_continues(&schema->columns[column], &earlier->columns[column]);
            guint source = goes_on ? before * earlier->n_columns + column : PMON_NO_SERIES;
            gboolean is_current =
                goes_on && schema->origin_ns == earlier->origin_ns &&
                pmon_verdict_equal(schema->verdicts[cell], earlier->verdicts[source]);
            sources[cell] = source;
            latest[cell] =
                is_current ? dataset->latest[source] : first_cell(schema->verdicts[cell]);
        }
    }
    pmon_history_arrange(dataset->history, sources, n_cells(schema));
    weigh_ratios(dataset->history, schema);
    g_free(dataset->latest);
    dataset->latest = latest;
    pmon_schema_set(&dataset->schema, schema);
}

static void take_frame(PmonSink *sink, const PmonFrame *frame)
{
    PmonDataset *dataset = (PmonDataset *)sink;
    pmon_history_append(dataset->history, frame);
    for (guint i = 0; i < n_cells(dataset->schema); i++)
        dataset->latest[i] = frame->cells[i];
}

static void take_samples(PmonSink *sink, const PmonSampleBatch *batch)
{
    pmon_samples_add(((PmonDataset *)sink)->samples, batch);
}

PmonDataset *pmon_dataset_new(gboolean bounded)
{
    static const PmonSinkOps ops = {
        .schema = take_schema, .frame = take_frame, .samples = take_samples};
    PmonDataset *dataset = g_new(PmonDataset, 1);
    *dataset = (PmonDataset){
        .sink = {&ops}, .history = pmon_history_new(0, bounded), .samples = pmon_samples_new()};
    return dataset;
}

void pmon_dataset_free(PmonDataset *dataset)
{
    g_clear_pointer(&dataset->schema, pmon_schema_unref);
    pmon_history_free(dataset->history);
    pmon_samples_free(dataset->samples);
    g_free(dataset->latest);
    g_free(dataset);
}

PmonSink *pmon_dataset_sink(PmonDataset *dataset)
{
    return &dataset->sink;
}

void pmon_dataset_limit_growth(PmonDataset *dataset, gsize bytes)
{
    /* Whole rows get under a third of a budget, and those that are there must stay whole. */
    pmon_history_set_budget(dataset->history, 4 * pmon_history_bytes(dataset->history) + bytes);
}

void pmon_dataset_forget_before(PmonDataset *dataset, gint64 time_ns)
{
    pmon_history_forget_before(dataset->history, time_ns);
    pmon_samples_forget_before(dataset->samples, time_ns);
}

void pmon_dataset_set_flow(PmonDataset *dataset, PmonFlow flow)
{
    dataset->flow = flow;
}

PmonFlow pmon_dataset_flow(const PmonDataset *dataset)
{
    return dataset->flow;
}

static int compare_lengths(const void *left, const void *right)
{
    return (*(const gint64 *)left > *(const gint64 *)right) -
           (*(const gint64 *)left < *(const gint64 *)right);
}

guint pmon_dataset_interval_ms(const PmonDataset *dataset)
{
    const PmonHistory *history = dataset->history;
    if (dataset->schema && dataset->schema->interval_ms)
        return dataset->schema->interval_ms;
    gint64 lengths_ns[ROWS_THAT_TELL_THE_INTERVAL], first = pmon_history_first_row(history);
    guint count = MIN(pmon_history_end_row(history) - first, ROWS_THAT_TELL_THE_INTERVAL);
    for (guint i = 0; i < count; i++) {
        PmonRowTime time = pmon_history_row_time(history, first + i);
        lengths_ns[i] = (time.end_ns - time.start_ns) / pmon_history_block_rows(history, first + i);
    }
    qsort(lengths_ns, count, sizeof *lengths_ns, compare_lengths);
    gint64 median_ns = count ? lengths_ns[count / 2] : 0;
    return MIN((median_ns + PMON_NS_PER_MS / 2) / PMON_NS_PER_MS, G_MAXINT);
}

const PmonSchema *pmon_dataset_schema(const PmonDataset *dataset)
{
    return dataset->schema;
}

const PmonHistory *pmon_dataset_history(const PmonDataset *dataset)
{
    return dataset->history;
}

PmonSamples *pmon_dataset_samples(const PmonDataset *dataset)
{
    return dataset->samples;
}

guint pmon_dataset_series(const PmonDataset *dataset, guint entity, guint column)
{
    return entity * dataset->schema->n_columns + column;
}

PmonCell pmon_dataset_latest(const PmonDataset *dataset, guint entity, guint column)
{
    return dataset->latest[pmon_dataset_series(dataset, entity, column)];
}

typedef struct {
    const PmonHistory *history;
    const PmonSchema *schema;
    gboolean *has_estimate; /* for each column */
    PmonSink *sink;
    gsize unflushed;
    gint64 from_ns, to_ns; /* of the rows that were sent */
    GError **error;
} Replay;

static gboolean note_estimates(const PmonFrame *row, gpointer data)
{
    Replay *replay = data;
    for (guint i = 0; i < row->n_columns; i++) {
        PmonColumn column = replay->schema->columns[i % replay->schema->n_columns];
        /* Only a column that leaves core types out has another cause for a partial count. */
        column.takes_turns |= !column.core_types;
        replay->has_estimate[i % replay->schema->n_columns] |=
            pmon_column_is_estimate(&column, row->cells[i].counted);
    }
    return TRUE;
}

static gboolean replay_row(const PmonFrame *row, gpointer data)
{
    Replay *replay = data;
    PmonFrame frame = *row;
    frame.n_entities = replay->schema->n_entities;
    frame.n_columns = replay->schema->n_columns;
    pmon_sink_frame(replay->sink, &frame);
    replay->from_ns = MIN(replay->from_ns, frame.start_ns);
    replay->to_ns = frame.end_ns;
    replay->unflushed += row->n_columns;
    if (replay->unflushed < CELLS_PER_FLUSH)
        return TRUE;
    replay->unflushed = 0;
    return pmon_sink_flush(replay->sink, TRUE, replay->error);
}

/* When a count's values would end, if they filled @row from its start. */
static gint64 end_of_count(const Replay *replay, const PmonFrame *row, guint series)
{
    if (isnan(row->cells[series].value) ||
        !replay->schema->columns[series % replay->schema->n_columns].is_count)
        return row->end_ns;
    PmonStats stats = pmon_history_stats(replay->history, series, row->start_ns, row->end_ns);
    return row->start_ns + llround(stats.seconds * 1e9);
}

/* A block's mean is not for its gaps, and would add to a count's total if it spanned them. So the
 * block is cut where each count has had its time. */
static gboolean replay_in_parts(const PmonFrame *row, gpointer data)
{
    Replay *replay = data;
    const PmonHistory *history = replay->history;
    if (pmon_history_block_rows(history, pmon_history_seek(history, row->start_ns)) == 1)
        return replay_row(row, replay);
    g_autofree PmonCell *cells = g_memdup2(row->cells, row->n_columns * sizeof *cells);
    PmonFrame part = {.end_ns = row->start_ns, .n_columns = row->n_columns, .cells = cells};
    while (part.end_ns < row->end_ns) {
        part.start_ns = part.end_ns;
        part.end_ns = row->end_ns;
        for (guint i = 0; i < row->n_columns; i++) {
            gint64 end_ns = end_of_count(replay, row, i);
            if (end_ns <= part.start_ns)
                cells[i] = pmon_cell_gap(PMON_REASON_NOT_RECORDED);
            else
                part.end_ns = MIN(part.end_ns, end_ns);
        }
        part.wall_us = row->wall_us - (row->end_ns - part.end_ns) / 1000;
        if (!replay_row(&part, replay))
            return FALSE;
    }
    return TRUE;
}

gboolean pmon_dataset_replay(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns,
                             PmonSink *sink, GError **error)
{
    g_autoptr(PmonSchema) schema = pmon_schema_copy(dataset->schema);
    g_autofree gboolean *has_estimate = g_new0(gboolean, schema->n_columns);
    Replay replay = {.history = dataset->history,
                     .schema = schema,
                     .has_estimate = has_estimate,
                     .sink = sink,
                     .from_ns = G_MAXINT64,
                     .error = error};
    pmon_history_foreach(dataset->history, from_ns, to_ns, note_estimates, &replay);
    schema->share = FALSE;
    for (guint i = 0; i < schema->n_columns; i++) {
        schema->share |= has_estimate[i];
        schema->columns[i].takes_turns |= has_estimate[i];
    }
    pmon_sink_schema(sink, schema);
    return pmon_history_foreach(dataset->history, from_ns, to_ns, replay_in_parts, &replay) &&
           (!sink->ops->samples || replay.from_ns > replay.to_ns ||
            pmon_samples_replay(dataset->samples, replay.from_ns, replay.to_ns, sink, error)) &&
           pmon_sink_flush(sink, TRUE, error);
}
