#include "recording/reader.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/request.h"
#include "model/text.h"
#include "recording/cells.h"
#include "recording/rows.h"

#define MAX_ELAPSED_S 1e9
#define MAX_SERIES 16384
#define MAX_VALUES 250000000
/* A first row this many times as long as the next two follows rows that were deleted. */
#define LATE_START 10

PmonColumn *pmon_rows_add_event(PmonRows *rows, const char *name, const char *unit, GError **error)
{
    if (rows->events->len == PMON_MAX_COLUMNS) {
        pmon_lines_fail(rows->lines, error, _("A recording can have at most %d events."),
                        PMON_MAX_COLUMNS);
        return NULL;
    }
    PmonColumn column = {
        .spec = g_strdup(name),
        .name = g_strdup(name),
        .title = g_strdup(name),
        .unit = g_strdup(unit),
        .explanation = g_strdup(""),
        .is_count = pmon_text_ends(unit, "/s"),
    };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    if (g_str_equal(unit, "%"))
        column.axis = strstr(lower, "success") ? PMON_AXIS_SUCCESS : PMON_AXIS_SHARE;
    g_array_append_val(rows->events, column);
    return &g_array_index(rows->events, PmonColumn, rows->events->len - 1);
}

void pmon_rows_warn(PmonRows *rows, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *sentence = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *before = rows->recording->warning;
    rows->recording->warning = g_strconcat(before ? before : "", before ? " " : "", sentence, NULL);
}

void pmon_rows_warn_cut_off(PmonRows *rows)
{
    pmon_rows_warn(rows, _("Line %lu is cut off, and was left out."), (gulong)rows->lines->number);
}

static void add_cpu_to(char **text, int cpu)
{
    g_autofree char *plain = *text;
    *text = g_strdup_printf("%s (cpu %d)", plain, cpu);
}

static void make_columns(PmonRows *rows)
{
    PmonRecording *recording = rows->recording;
    guint n_events = rows->events->len;
    recording->n_columns = n_events * MAX(rows->cpus->len, 1);
    recording->columns = g_new0(PmonColumn, recording->n_columns);
    recording->history = pmon_history_new(recording->n_columns, FALSE);
    for (guint i = 0; i < recording->n_columns; i++) {
        PmonColumn *column = &recording->columns[i];
        pmon_column_copy(column, &g_array_index(rows->events, PmonColumn, i % n_events));
        if (rows->cpus->len) {
            add_cpu_to(&column->name, g_array_index(rows->cpus, int, i / n_events));
            add_cpu_to(&column->title, g_array_index(rows->cpus, int, i / n_events));
        }
    }
}

typedef struct {
    PmonHistory *history;
    gint64 start_ns;
} Restart;

static gboolean copy_restarted(const PmonFrame *frame, gpointer data)
{
    Restart *restart = data;
    PmonFrame copy = *frame;
    if (pmon_history_is_empty(restart->history))
        copy.start_ns = restart->start_ns;
    pmon_history_append(restart->history, &copy);
    return TRUE;
}

/* A file gives only the ends of its rows, and the first may not have begun at 0. */
static void settle_first_row(PmonRows *rows)
{
    PmonHistory *history = rows->recording->history;
    PmonRowTime second = pmon_history_row_time(history, 1);
    gint64 step_ns = second.end_ns - second.start_ns;
    gint64 longest_ns = MAX(step_ns, rows->end_ns - second.end_ns);
    gboolean late = rows->n_frames == 3 && second.start_ns / LATE_START > longest_ns;
    if (!late && second.start_ns > 0)
        return;
    Restart restart = {pmon_history_new(rows->recording->n_columns, FALSE),
                       second.start_ns - step_ns};
    pmon_history_foreach(history, G_MININT64, G_MAXINT64, copy_restarted, &restart);
    pmon_history_free(history);
    rows->recording->history = restart.history;
    if (late)
        pmon_rows_warn(rows, _("The rows start late, so the first counts as long as the second."));
}

static void finish_frame(PmonRows *rows)
{
    PmonRecording *recording = rows->recording;
    if (!recording->history)
        make_columns(rows);
    PmonCell *cells = (PmonCell *)rows->cells->data;
    PmonFrame frame = {
        .start_ns = MIN(pmon_history_last_ns(recording->history), rows->end_ns - 1),
        .end_ns = rows->end_ns,
        .wall_us = rows->wall_zero_us + rows->end_ns / 1000,
        .n_entities = 1,
        .n_columns = recording->n_columns,
        .cells = cells,
    };
    pmon_history_append(recording->history, &frame);
    for (guint i = 0; rows->cpus->len && i < rows->cells->len; i++)
        cells[i] = pmon_cell_gap(PMON_REASON_NOT_RECORDED);
    rows->n_frames++;
    if (rows->n_frames == 2 || rows->n_frames == 3)
        settle_first_row(rows);
}

/* The first frame's rows say which CPUs there are. */
static gboolean place_cpu(PmonRows *rows, double number, guint *place, GError **error)
{
    if (!(number >= 0 && number < PMON_MAX_CPUS) || number != floor(number))
        return pmon_lines_fail(rows->lines, error, _("The cpu column needs a CPU's number."));
    int cpu = number;
    guint count = rows->cpus->len, tried = 0;
    while (tried < count && g_array_index(rows->cpus, int, (rows->next_cpu + tried) % count) != cpu)
        tried++;
    *place = tried < count ? (rows->next_cpu + tried) % count : count;
    rows->next_cpu = *place + 1;
    if (*place == count) {
        if (rows->n_frames)
            return pmon_lines_fail(rows->lines, error,
                                   _("CPU %d is missing from the first interval."), cpu);
        if ((count + 1) * rows->events->len > MAX_SERIES)
            return pmon_lines_fail(rows->lines, error, _("Events times CPUs can be at most %d."),
                                   MAX_SERIES);
        g_array_append_val(rows->cpus, cpu);
        g_array_set_size(rows->given, count + 1);
    }
    guint64 *given = &g_array_index(rows->given, guint64, *place);
    if (*given > rows->n_frames)
        return pmon_lines_fail(rows->lines, error,
                               _("CPU %d has two rows with this elapsed_s. Remove the repeated "
                                 "row, or save elapsed_s with all six decimals."),
                               cpu);
    *given = rows->n_frames + 1;
    return TRUE;
}

gboolean pmon_rows_add(PmonRows *rows, const PmonRow *row, GError **error)
{
    PmonRecording *recording = rows->recording;
    if (!(row->elapsed_s >= 0 && row->elapsed_s <= MAX_ELAPSED_S))
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s needs the seconds since the recording began. Remove "
                                 "rows that were added, such as totals or notes."));
    gint64 end_ns = llround(row->elapsed_s * 1e9), wall_us;
    if (!recording->n_rows) {
        recording->has_wall_time = row->time && pmon_cell_time(row->time, &wall_us);
        rows->wall_zero_us = recording->has_wall_time ? wall_us - end_ns / 1000 : 0;
    } else if (end_ns < rows->end_ns) {
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s goes back in time. Sort the rows by it, and keep each "
                                 "recording in a file of its own."));
    } else if (end_ns > rows->end_ns) {
        finish_frame(rows);
    } else if (!row->has_cpu) {
        return pmon_lines_fail(rows->lines, error,
                               _("elapsed_s is the same as in the row before. Remove the repeated "
                                 "row, or save elapsed_s with all six decimals."));
    }
    if (rows->n_frames * recording->n_columns > MAX_VALUES)
        return pmon_lines_fail(rows->lines, error,
                               _("A recording can have at most %d million values. Split the file."),
                               MAX_VALUES / 1000000);
    rows->end_ns = end_ns;
    guint place = 0, n_events = rows->events->len;
    if (row->has_cpu && !place_cpu(rows, row->cpu, &place, error))
        return FALSE;
    if (rows->cells->len < (place + 1) * n_events)
        g_array_set_size(rows->cells, (place + 1) * n_events);
    memcpy(&g_array_index(rows->cells, PmonCell, place * n_events), row->cells,
           n_events * sizeof(PmonCell));
    recording->n_rows++;
    return TRUE;
}

static gboolean read_file(PmonRows *rows, GError **error)
{
    PmonLines *lines = rows->lines;
    do {
        if (!pmon_lines_next(lines, error))
            return FALSE;
    } while (lines->text && !lines->text[strspn(lines->text, " \t")]);
    if (!lines->text)
        return pmon_fail(error, _("%s is empty, so it is not a recording."), lines->name);
    gboolean json = lines->text[strspn(lines->text, " \t")] == '{';
    if (!(json ? pmon_read_json_lines : pmon_read_table)(rows, error))
        return FALSE;
    (rows->recording->n_rows ? finish_frame : make_columns)(rows);
    return TRUE;
}

PmonRecording *pmon_recording_open(const char *path, GError **error)
{
    g_autoptr(PmonLines) lines = pmon_lines_open(path, error);
    if (!lines)
        return NULL;
    g_autoptr(PmonRecording) recording = g_new0(PmonRecording, 1);
    g_autoptr(GArray) events = g_array_new(FALSE, TRUE, sizeof(PmonColumn));
    g_autoptr(GArray) cpus = g_array_new(FALSE, TRUE, sizeof(int));
    g_autoptr(GArray) cells = g_array_new(FALSE, TRUE, sizeof(PmonCell));
    g_autoptr(GArray) given = g_array_new(FALSE, TRUE, sizeof(guint64));
    g_array_set_clear_func(events, (GDestroyNotify)pmon_column_clear);
    PmonRows rows = {lines, events, recording, cpus, cells, given};
    return read_file(&rows, error) ? g_steal_pointer(&recording) : NULL;
}

void pmon_recording_free(PmonRecording *recording)
{
    if (!recording)
        return;
    for (guint i = 0; i < recording->n_columns; i++)
        pmon_column_clear(&recording->columns[i]);
    pmon_history_free(recording->history);
    g_free(recording->columns);
    g_free(recording->warning);
    g_free(recording);
}
