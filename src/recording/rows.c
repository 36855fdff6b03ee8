#include "recording/rows.h"

#include <glib/gi18n-lib.h>

#include "recording/header.h"
#include "recording/pace.h"
#include "recording/wall_clock.h"

#define MAX_ELAPSED_S 1e9
#define MAX_VALUES 250000000

struct PmonRows {
    PmonLines *lines;
    PmonSink *sink;
    PmonSchema *header; /* with what the rows have added to it */
    gboolean is_schema_sent;
    gboolean *is_amount;     /* by column; NULL for none */
    gboolean tells_interval; /* the header does, so the pace need not */

    GArray *entities; /* those of the first frame, in the file's order */
    GArray *given;    /* for each, the number of the last frame that had its row */

    guint64 n_rows, n_frames; /* the frame in hand included */
    GArray *cells;            /* of the frame in hand */
    guint n_given;
    gboolean is_finished, is_marked;
    gint64 end_ns;
    PmonWallClock wall;

    PmonPace pace;
    GPtrArray *held; /* the first frames' cells, until their start is known; then NULL */
    gint64 held_wall_us[PMON_FRAMES_THAT_TELL_THE_START];
    gint64 sent_ns;
};

PmonRows *pmon_rows_new(PmonLines *lines, const PmonSchema *header, PmonSink *sink)
{
    PmonRows *rows = g_new(PmonRows, 1);
    *rows = (PmonRows){
        .lines = lines,
        .sink = sink,
        .header = pmon_schema_copy(header),
        .tells_interval = header->interval_ms > 0,
        .entities = g_array_new(FALSE, TRUE, sizeof(PmonEntity)),
        .given = g_array_new(FALSE, TRUE, sizeof(guint64)),
        .cells = g_array_new(FALSE, TRUE, sizeof(PmonCell)),
        .held = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };
    return rows;
}

void pmon_rows_free(PmonRows *rows)
{
    pmon_schema_unref(rows->header);
    g_array_unref(rows->entities);
    g_array_unref(rows->given);
    g_array_unref(rows->cells);
    g_clear_pointer(&rows->held, g_ptr_array_unref);
    g_free(rows->is_amount);
    g_free(rows);
}

guint64 pmon_rows_count(const PmonRows *rows)
{
    return rows->n_rows;
}

static void send_schema(PmonRows *rows)
{
    if (rows->is_schema_sent)
        return;
    g_autoptr(PmonSchema) schema = pmon_header_make_schema(
        rows->header, (const PmonEntity *)rows->entities->data, rows->entities->len);
    rows->is_schema_sent = TRUE;
    pmon_sink_schema(rows->sink, schema);
}

static gboolean is_of_threads(const PmonRows *rows)
{
    return rows->entities->len &&
           g_array_index(rows->entities, PmonEntity, 0).kind == PMON_ENTITY_THREAD;
}

static PmonCell missing_cell(const PmonRows *rows)
{
    return pmon_cell_gap(is_of_threads(rows) ? PMON_REASON_THREAD_ABSENT
                                             : PMON_REASON_NOT_RECORDED);
}

static void send_frame(PmonRows *rows, gint64 end_ns, gint64 wall_us, GArray *cells)
{
    /* A header's list of entities may have been too short. */
    while (cells->len < rows->entities->len * rows->header->n_columns) {
        PmonCell gap = missing_cell(rows);
        g_array_append_val(cells, gap);
    }
    for (guint i = 0; rows->is_amount && i < cells->len; i++) {
        if (rows->is_amount[i % rows->header->n_columns])
            g_array_index(cells, PmonCell, i).value *= 1e9 / (double)(end_ns - rows->sent_ns);
    }
    send_schema(rows);
    PmonFrame frame = {
        .start_ns = rows->sent_ns,
        .end_ns = end_ns,
        .wall_us = wall_us,
        .n_entities = rows->entities->len,
        .n_columns = rows->header->n_columns,
        .cells = (const PmonCell *)cells->data,
    };
    rows->sent_ns = end_ns;
    pmon_sink_frame(rows->sink, &frame);
}

static void send_held_frames(PmonRows *rows, PmonMore more)
{
    if (!rows->held || !pmon_pace_knows_start(&rows->pace, more))
        return;
    g_autoptr(GPtrArray) held = g_steal_pointer(&rows->held);
    if (pmon_pace_starts_late(&rows->pace))
        pmon_lines_warn(rows->lines,
                        _("The rows start late, so the first counts as long as the second."));
    rows->sent_ns = pmon_pace_start_ns(&rows->pace);
    for (guint i = 0; i < held->len; i++)
        send_frame(rows, rows->pace.ends_ns[i], rows->held_wall_us[i], held->pdata[i]);
}

static void blank_missing_rows(PmonRows *rows)
{
    guint n_columns = rows->header->n_columns;
    for (guint i = 0; rows->n_given < rows->entities->len && i < rows->cells->len; i++) {
        if (g_array_index(rows->given, guint64, i / n_columns) < rows->n_frames)
            g_array_index(rows->cells, PmonCell, i) = missing_cell(rows);
    }
}

static void finish_frame(PmonRows *rows)
{
    if (rows->is_finished || !rows->n_given)
        return;
    rows->is_finished = TRUE;
    blank_missing_rows(rows);
    if (pmon_pace_add(&rows->pace, rows->end_ns, rows->is_marked) && !rows->tells_interval) {
        guint interval_ms = pmon_pace_interval_ms(&rows->pace);
        rows->is_schema_sent &= interval_ms == rows->header->interval_ms;
        rows->header->interval_ms = interval_ms;
    }
    gint64 wall_us = rows->wall.zero_us + rows->end_ns / 1000;
    if (!rows->held) {
        send_frame(rows, rows->end_ns, wall_us, rows->cells);
        return;
    }
    rows->held_wall_us[rows->held->len] = wall_us;
    g_ptr_array_add(rows->held, g_array_copy(rows->cells));
    send_held_frames(rows, PMON_MORE_NOW);
}

static void begin_frame(PmonRows *rows, const PmonRow *row, gint64 end_ns)
{
    finish_frame(rows);
    if (rows->header->has_wall_time)
        pmon_wall_clock_follow(&rows->wall, row->time, end_ns);
    rows->is_marked = rows->held && pmon_pace_is_mark(row->elapsed_text);
    rows->end_ns = end_ns;
    rows->n_frames++;
    rows->n_given = 0;
    rows->is_finished = FALSE;
}

/* The first frame's rows say which CPUs there are. Threads come at any time. */
static gboolean add_entity(PmonRows *rows, PmonEntityKind kind, int id, GError **error)
{
    if (rows->n_frames > 1 && kind != PMON_ENTITY_THREAD)
        return pmon_lines_fail(rows->lines, error,
                               kind == PMON_ENTITY_CPU
                                   ? _("CPU %d is missing from the first interval.")
                                   : _("Core %d is missing from the first interval."),
                               id);
    if ((rows->entities->len + 1) * rows->header->n_columns > PMON_MAX_FILE_CELLS)
        return pmon_lines_fail(rows->lines, error,
                               kind == PMON_ENTITY_THREAD
                                   ? _("Events times threads can be at most %d.")
                                   : _("Events times CPUs can be at most %d."),
                               PMON_MAX_FILE_CELLS);
    PmonEntity entity = {.kind = kind, .id = id, .core = PMON_NO_CORE};
    g_array_append_val(rows->entities, entity);
    g_array_set_size(rows->given, rows->entities->len);
    rows->is_schema_sent = FALSE;
    return TRUE;
}

/* The number of entities if there is none. Rows mostly keep their order. */
static guint find_entity(const PmonRows *rows, int id)
{
    const PmonEntity *entities = (const PmonEntity *)rows->entities->data;
    guint count = rows->entities->len, place = 0;
    if (rows->n_given < count && entities[rows->n_given].id == id)
        return rows->n_given;
    while (place < count && entities[place].id != id)
        place++;
    return place;
}

static void name_entity(PmonRows *rows, guint place, const char *name)
{
    PmonEntity *entity = &g_array_index(rows->entities, PmonEntity, place);
    if (g_str_equal(entity->name, name))
        return;
    PmonEntity before = *entity;
    pmon_entity_set_name(entity, name);
    rows->is_schema_sent &= g_str_equal(before.name, entity->name);
}

static gboolean place_row(PmonRows *rows, const PmonRow *row, guint *place, GError **error)
{
    double number = row->kind == PMON_ENTITY_WHOLE ? 0 : row->id;
    gboolean is_thread = row->kind == PMON_ENTITY_THREAD;
    if (!(number >= 0 && number < (is_thread ? G_MAXINT : PMON_MAX_CPUS)) ||
        number != floor(number))
        return pmon_lines_fail(rows->lines, error,
                               is_thread ? _("The tid column needs a thread's number.")
                               : row->kind == PMON_ENTITY_CPU
                                   ? _("The cpu column needs a CPU's number.")
                                   : _("The core_index column needs a core's number."));
    int id = (int)number;
    *place = find_entity(rows, id);
    if (*place == rows->entities->len && !add_entity(rows, row->kind, id, error))
        return FALSE;
    if (row->name)
        name_entity(rows, *place, row->name);
    guint64 *given = &g_array_index(rows->given, guint64, *place);
    if (*given < rows->n_frames) {
        *given = rows->n_frames;
        return TRUE;
    }
    if (row->kind == PMON_ENTITY_WHOLE)
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s is the same as in the row before. Remove the repeated "
                                 "row, or save elapsed_s with all six decimals."));
    return pmon_lines_fail(
        rows->lines, error,
        is_thread ? _("Thread %d has two rows with this elapsed_s. Remove the repeated "
                      "row, or save elapsed_s with all six decimals.")
        : row->kind == PMON_ENTITY_CPU
            ? _("CPU %d has two rows with this elapsed_s. Remove the repeated "
                "row, or save elapsed_s with all six decimals.")
            : _("Core %d has two rows with this elapsed_s. Remove the repeated "
                "row, or save elapsed_s with all six decimals."),
        id);
}

static void learn_from_first_row(PmonRows *rows, const PmonRow *row, gint64 end_ns)
{
    PmonSchema *header = rows->header;
    header->has_wall_time = pmon_wall_clock_start(&rows->wall, row->time, end_ns);
    /* Older headers do not say so; but only core types are another cause to count for a part. */
    gboolean has_core_types = FALSE;
    for (guint i = 0; i < header->n_columns; i++)
        has_core_types |= header->columns[i].core_types != NULL;
    header->share |= row->has_counted && !has_core_types;
    for (guint i = 0; i < header->n_columns; i++)
        header->columns[i].takes_turns |= header->share && !header->columns[i].core_types;
}

static void store_cells(PmonRows *rows, const PmonRow *row, guint place)
{
    guint n_columns = rows->header->n_columns;
    if (rows->cells->len < (place + 1) * n_columns)
        g_array_set_size(rows->cells, (place + 1) * n_columns);
    for (guint i = 0; i < n_columns; i++) {
        g_array_index(rows->cells, PmonCell, place * n_columns + i) = row->cells[i];
        /* A column that had no counter at first has got one. */
        if (rows->header->columns[i].verdict.reason && !isnan(row->cells[i].value)) {
            rows->header->columns[i].verdict = PMON_VERDICT_OK;
            rows->is_schema_sent = FALSE;
        }
    }
}

gboolean pmon_rows_add(PmonRows *rows, const PmonRow *row, GError **error)
{
    if (!(row->elapsed_s >= 0 && row->elapsed_s <= MAX_ELAPSED_S))
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s needs the seconds since the recording began. Remove "
                                 "rows that were added, such as totals or notes."));
    gint64 end_ns = llround(row->elapsed_s * 1e9);
    if (end_ns < rows->end_ns)
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s goes back in time. Sort the rows by it, and keep each "
                                 "recording in a file of its own."));
    if (!rows->n_rows)
        learn_from_first_row(rows, row, end_ns);
    if (!rows->n_rows || end_ns > rows->end_ns)
        begin_frame(rows, row, end_ns);
    if (rows->n_frames * rows->entities->len * rows->header->n_columns > MAX_VALUES)
        return pmon_lines_fail(rows->lines, error,
                               _("A recording can have at most %d million values. Split the file."),
                               MAX_VALUES / 1000000);
    guint place = 0;
    if (!place_row(rows, row, &place, error))
        return FALSE;
    store_cells(rows, row, place);
    rows->n_rows++;
    rows->n_given++;
    return TRUE;
}

void pmon_rows_take_amounts(PmonRows *rows, const gboolean is_amount[PMON_MAX_COLUMNS])
{
    rows->is_amount = g_memdup2(is_amount, PMON_MAX_COLUMNS * sizeof *is_amount);
}

void pmon_rows_set_unit(PmonRows *rows, guint column, const char *unit)
{
    if (g_str_equal(rows->header->columns[column].unit, unit))
        return;
    pmon_header_set_unit(&rows->header->columns[column], unit);
    rows->is_schema_sent = FALSE;
}

void pmon_rows_forgo_weights(PmonRows *rows)
{
    for (guint i = 0; i < rows->header->n_columns; i++) {
        if (rows->header->columns[i].averaging == PMON_AVERAGE_BY_WEIGHT)
            rows->header->columns[i].averaging = PMON_AVERAGE_OF_ROWS;
    }
    rows->is_schema_sent = FALSE;
}

/* Whether the frame in hand should not wait for more rows. */
static gboolean is_frame_due(const PmonRows *rows, PmonMore more)
{
    if (more == PMON_MORE_NEVER)
        return TRUE;
    /* Nothing tells which thread's row is the last, but a writer's flush ends with it. */
    if (is_of_threads(rows))
        return more == PMON_MORE_PERHAPS;
    if (rows->n_frames != 1)
        return rows->n_given == rows->entities->len;
    gboolean is_split = rows->entities->len &&
                        g_array_index(rows->entities, PmonEntity, 0).kind != PMON_ENTITY_WHOLE;
    return !is_split || more == PMON_MORE_PERHAPS || rows->n_given == rows->header->n_entities;
}

void pmon_rows_catch_up(PmonRows *rows, PmonMore more)
{
    if (more == PMON_MORE_NOW)
        return;
    if (is_frame_due(rows, more))
        finish_frame(rows);
    send_held_frames(rows, more);
    send_schema(rows);
}
