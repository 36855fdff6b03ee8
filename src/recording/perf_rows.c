#include "recording/perf_rows.h"

#include <glib/gi18n-lib.h>

#include "catalog/titles.h"
#include "model/printable.h"
#include "model/request.h"
#include "model/text.h"
#include "recording/header.h"
#include "recording/perf_line.h"

struct PmonPerfRows {
    PmonLines *lines;
    PmonSink *sink;
    char separator, mark;
    GDateTime *started; /* or NULL */
    PmonSchema *header;
    GPtrArray *keys; /* for each column, its name */
    gboolean is_count[PMON_MAX_COLUMNS];
    PmonEntityKind kind;
    GHashTable *cores; /* their indexes, from 1, by perf's names */
    GArray *interval;  /* of PmonPerfLine */
    guint n_usual;     /* lines in the first */
    double sent_s;     /* the end of the last one */
    gboolean has_warned;
};

/* "# started on Mon Jan  5 10:00:00 2026", in local time and in English. */
static GDateTime *read_start(const char *line)
{
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    g_auto(GStrv) parts = g_regex_split_simple(
        "started on \\w+ (\\w{3}) +(\\d\\d?) (\\d\\d):(\\d\\d):(\\d\\d) (\\d{4})", line,
        G_REGEX_CASELESS | G_REGEX_RAW, 0);
    const char *month = g_strv_length(parts) > 6 ? strcasestr(months, parts[1]) : NULL;
    int numbers[7] = {0};
    for (guint i = 2; month && i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = (int)g_ascii_strtoll(parts[i], NULL, 10);
    return month ? g_date_time_new_local(numbers[6], (int)(month - months) / 3 + 1, numbers[2],
                                         numbers[3], numbers[4], numbers[5])
                 : NULL;
}

PmonPerfRows *pmon_perf_rows_new(PmonLines *lines, PmonSink *sink, char separator,
                                 const char *started)
{
    PmonPerfRows *perf = g_new(PmonPerfRows, 1);
    *perf = (PmonPerfRows){
        .lines = lines,
        .sink = sink,
        .separator = separator,
        .started = started ? read_start(started) : NULL,
        .header = pmon_schema_new(0, 0),
        .keys = g_ptr_array_new_with_free_func(g_free),
        .cores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .interval = g_array_new(FALSE, FALSE, sizeof(PmonPerfLine)),
        .sent_s = -1,
    };
    g_array_set_clear_func(perf->interval, (GDestroyNotify)pmon_perf_line_clear);
    return perf;
}

void pmon_perf_rows_free(PmonPerfRows *perf)
{
    g_clear_pointer(&perf->started, g_date_time_unref);
    pmon_schema_unref(perf->header);
    g_ptr_array_unref(perf->keys);
    g_hash_table_unref(perf->cores);
    g_array_unref(perf->interval);
    g_free(perf);
}

static PmonPerfLine *line_at(const PmonPerfRows *perf, guint index)
{
    return &g_array_index(perf->interval, PmonPerfLine, index);
}

/* Sockets, dies and nodes are no entities of ours, and get columns of their own. */
static PmonEntityKind kind_of(const char *place)
{
    if (!place)
        return PMON_ENTITY_WHOLE;
    if (g_regex_match_simple("^CPU\\d+$", place, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return PMON_ENTITY_CPU;
    if (g_regex_match_simple("^S\\d+(-D\\d+)?-C\\d+$", place, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return PMON_ENTITY_CORE;
    return g_regex_match_simple("-\\d+$", place, G_REGEX_RAW, 0) ? PMON_ENTITY_THREAD
                                                                 : PMON_ENTITY_WHOLE;
}

/* NAN if the line has none. */
static double entity_of(PmonPerfRows *perf, const PmonPerfLine *line)
{
    if (perf->kind == PMON_ENTITY_WHOLE)
        return 0;
    const char *place = line->place ? line->place : "", *dash = strrchr(place, '-');
    guint64 number;
    if (perf->kind != PMON_ENTITY_CORE)
        return pmon_text_number(dash ? dash + 1 : place + MIN(strlen(place), strlen("CPU")),
                                &number)
                   ? (double)number
                   : NAN;
    if (!g_hash_table_contains(perf->cores, place))
        g_hash_table_insert(perf->cores, g_strdup(place),
                            GUINT_TO_POINTER(g_hash_table_size(perf->cores) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(perf->cores, place)) - 1;
}

static gboolean is_in_milliseconds(const PmonPerfLine *line)
{
    return pmon_text_equal(line->unit, "msec");
}

static char *name_of(const PmonPerfRows *perf, const PmonPerfLine *line)
{
    g_autofree char *name = perf->kind == PMON_ENTITY_WHOLE && line->place
                                ? g_strdup_printf("%s (%s)", line->event, line->place)
                                : g_strdup(line->event);
    return pmon_printable(name);
}

/* An event may be there twice, so it is the first of its name that @cells have no line for. */
static guint find_column(const PmonPerfRows *perf, const char *name, const PmonCell *cells)
{
    guint column = 0;
    while (column < perf->keys->len &&
           !(g_str_equal(perf->keys->pdata[column], name) && isnan(cells[column].counted)))
        column++;
    return column;
}

static gboolean add_column(PmonPerfRows *perf, const char *name, const PmonPerfLine *line,
                           GError **error)
{
    g_autofree char *given = pmon_printable(line->unit);
    g_autofree char *unit = line->is_no_count ? g_strdup(given)
                                              : g_strconcat(is_in_milliseconds(line) ? "ns"
                                                            : *given                 ? given
                                                                                     : "1",
                                                            "/s", NULL);
    if (!pmon_header_add_column(perf->header, name, unit, perf->lines, error))
        return FALSE;
    perf->is_count[perf->keys->len] = !line->is_no_count;
    g_ptr_array_add(perf->keys, g_strdup(name));
    return TRUE;
}

static PmonCell cell_of(const PmonPerfLine *line)
{
    if (!isnan(line->count))
        return (PmonCell){.value = line->count * (is_in_milliseconds(line) ? 1e6 : 1),
                          .counted = line->counted};
    return (PmonCell){.value = NAN,
                      .counted = 1,
                      .verdict =
                          pmon_verdict(line->is_unsupported ? PMON_REASON_NOT_SUPPORTED_BY_PERF
                                                            : PMON_REASON_NOT_COUNTED_BY_PERF)};
}

typedef struct {
    double id;
    const char *place;
    PmonCell cells[PMON_MAX_COLUMNS];
} Row;

static Row *row_of(GPtrArray *all, GHashTable *by_id, double id, const char *place)
{
    Row *row = g_hash_table_lookup(by_id, &id);
    if (row)
        return row;
    row = g_new(Row, 1);
    row->id = id;
    row->place = place;
    for (guint i = 0; i < G_N_ELEMENTS(row->cells); i++)
        row->cells[i] = pmon_cell_gap(PMON_REASON_NOT_RECORDED);
    g_ptr_array_add(all, row);
    g_hash_table_insert(by_id, &row->id, row);
    return row;
}

static gboolean gather(PmonPerfRows *perf, GPtrArray *all, gboolean is_first, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_double_hash, g_double_equal);
    for (guint i = 0; i < perf->interval->len; i++) {
        const PmonPerfLine *line = line_at(perf, i);
        double id = entity_of(perf, line);
        if (!(id < G_MAXINT))
            return pmon_lines_fail(perf->lines, error,
                                   _("A line of the interval up to here lacks its CPU or thread."));
        Row *row = row_of(all, by_id, id, line->place);
        g_autofree char *name = name_of(perf, line);
        guint column = find_column(perf, name, row->cells);
        if (column == perf->keys->len && is_first && !add_column(perf, name, line, error))
            return FALSE;
        if (column < perf->keys->len)
            row->cells[column] = cell_of(line);
        else if (!perf->has_warned)
            pmon_lines_warn(
                perf->lines,
                _("A count of %s has no place in the first interval, and was left out."), name);
        perf->has_warned |= column == perf->keys->len;
        perf->header->share |= is_first && !isnan(line->count) && line->counted < 1;
    }
    return TRUE;
}

static gboolean send_row(PmonPerfRows *perf, PmonRows *rows, const Row *row, GError **error)
{
    g_autoptr(GDateTime) end = perf->started && perf->sent_s < 1e9
                                   ? g_date_time_add_seconds(perf->started, perf->sent_s)
                                   : NULL;
    g_autofree char *time = end ? g_date_time_format_iso8601(end) : NULL;
    const char *dash = perf->kind == PMON_ENTITY_THREAD ? strrchr(row->place, '-') : NULL;
    g_autofree char *name = dash ? g_strndup(row->place, dash - row->place) : NULL;
    return pmon_rows_add(rows,
                         &(PmonRow){.time = time,
                                    .elapsed_s = perf->sent_s,
                                    .elapsed_text = "",
                                    .kind = perf->kind,
                                    .id = row->id,
                                    .name = name,
                                    .cells = row->cells},
                         error);
}

static gboolean send_interval(PmonPerfRows *perf, PmonRows **rows, GError **error)
{
    if (!perf->interval->len)
        return TRUE;
    if (!*rows) {
        perf->kind = kind_of(line_at(perf, 0)->place);
        perf->n_usual = perf->interval->len;
    }
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    gboolean is_sent = gather(perf, all, !*rows, error);
    if (is_sent && !*rows) {
        pmon_titles_fill_in(perf->header->columns, perf->header->n_columns);
        *rows = pmon_rows_new(perf->lines, perf->header, perf->sink);
        pmon_rows_take_amounts(*rows, perf->is_count);
    }
    perf->sent_s = line_at(perf, 0)->time_s;
    for (guint i = 0; is_sent && i < all->len; i++)
        is_sent = send_row(perf, *rows, all->pdata[i], error);
    g_array_set_size(perf->interval, 0);
    return is_sent;
}

gboolean pmon_perf_rows_read(PmonPerfRows *perf, PmonRows **rows, GError **error)
{
    PmonLines *lines = perf->lines;
    g_auto(PmonPerfLine) line = {0};
    PmonPerfLineKind kind = pmon_perf_line_parse(lines->text, perf->separator, &perf->mark, &line);
    if (!lines->ended && (kind != PMON_PERF_COUNT || lines->more != PMON_MORE_NEVER)) {
        (kind == PMON_PERF_ASIDE ? pmon_lines_put_back : pmon_lines_put_back_cut_off)(lines);
        return TRUE;
    }
    if (kind == PMON_PERF_ASIDE)
        return TRUE;
    if (kind == PMON_PERF_BAD)
        return pmon_lines_fail(lines, error,
                               _("This is not a line of “perf stat -I” like those before. Remove "
                                 "it; perf's -o keeps a program's own output apart."));
    if (perf->interval->len && line.time_s != line_at(perf, 0)->time_s &&
        !send_interval(perf, rows, error))
        return FALSE;
    if (line.time_s <= perf->sent_s)
        return pmon_lines_fail(lines, error,
                               _("The time goes back. Sort the lines by it, and keep each run in "
                                 "a file of its own."));
    if (perf->interval->len == PMON_MAX_FILE_CELLS)
        return pmon_lines_fail(lines, error, _("Events times CPUs can be at most %d."),
                               PMON_MAX_FILE_CELLS);
    g_array_append_val(perf->interval, line);
    line = (PmonPerfLine){0};
    return TRUE;
}

gboolean pmon_perf_rows_catch_up(PmonPerfRows *perf, PmonRows **rows, GError **error)
{
    PmonMore more = perf->lines->more;
    gboolean is_whole =
        *rows ? perf->interval->len >= perf->n_usual && perf->kind != PMON_ENTITY_THREAD
              : more == PMON_MORE_PERHAPS;
    return !(more == PMON_MORE_NEVER || (is_whole && more != PMON_MORE_NOW)) ||
           send_interval(perf, rows, error);
}
