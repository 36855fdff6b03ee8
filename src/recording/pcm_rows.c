#include "recording/pcm_rows.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "model/request.h"
#include "model/text.h"
#include "recording/cells.h"
#include "recording/header.h"

#define WHOLE_GROUP "System"
#define SECONDS_PER_DAY 86400

struct PmonPcmRows {
    PmonLines *lines;
    char separator, mark;
    GPtrArray *cells; /* of the current line */
    GArray *places;   /* for each column, its cell */
    guint date_place, time_place;
    guint n_titles; /* with the empty one after the separator that ends PCM's lines */
    guint n_named;
    GRegex *clock;
    char *date;   /* of the last row; NULL before the first */
    double day_s; /* its midnight, from the first row on */
    double last_s;
    PmonCell values[PMON_MAX_COLUMNS];
    gboolean has_numbers[PMON_MAX_COLUMNS], has_notes[PMON_MAX_COLUMNS];
};

static const char *cell_at(const GPtrArray *cells, guint place)
{
    return place < cells->len ? cells->pdata[place] : "";
}

char pmon_pcm_separator(const char *line)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (const char *separator = ",;\t|"; *separator; separator++) {
        g_autofree char *copy = g_strdup(line);
        if (pmon_cells_split(copy, *separator, cells) && cells->len > 2 &&
            pmon_cells_have(cells, "Date") && pmon_cells_have(cells, "Time"))
            return *separator;
    }
    return 0;
}

static gboolean add_column(PmonPcmRows *pcm, PmonSchema *header, const char *group,
                           const char *title, GError **error)
{
    gboolean is_of_whole = !*group || pmon_text_equal(group, WHOLE_GROUP);
    g_autofree char *joined = is_of_whole ? g_strdup(title) : g_strjoin(" ", group, title, NULL);
    g_autofree char *name = pmon_printable(joined);
    gboolean is_percent = g_str_has_suffix(title, "%") || g_str_has_suffix(title, "(%)") ||
                          pmon_text_ends(group, "(percent)");
    return pmon_header_add_column(header, name, is_percent ? "%" : "", pcm->lines, error) != NULL;
}

/* Older releases name a group only above its first column. */
static gboolean read_titles(PmonPcmRows *pcm, PmonSchema *header, const char *above, GError **error)
{
    g_autofree char *copy = g_strdup(above ? above : "");
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    gboolean is_split = pmon_cells_split(copy, pcm->separator, groups);
    const char *over_date = cell_at(groups, pcm->date_place), *group = "";
    if (!is_split || (*over_date && !pmon_text_equal(over_date, WHOLE_GROUP)))
        g_ptr_array_set_size(groups, 0);
    guint n_left_out = 0;
    for (guint i = 0; i < pcm->cells->len; i++) {
        const char *title = pcm->cells->pdata[i];
        group = *cell_at(groups, i) ? cell_at(groups, i) : group;
        pcm->n_named = *title ? i + 1 : pcm->n_named;
        if (!*title || i == pcm->date_place || i == pcm->time_place)
            continue;
        if (header->n_columns == PMON_MAX_COLUMNS)
            n_left_out++;
        else if (add_column(pcm, header, group, title, error))
            g_array_append_val(pcm->places, i);
        else
            return FALSE;
    }
    if (n_left_out)
        pmon_lines_warn(
            pcm->lines,
            _("Only the first %d columns are read, and %u are left out. PCM's --nocores "
              "or --yescores writes fewer."),
            PMON_MAX_COLUMNS, n_left_out);
    return header->n_columns || pmon_lines_fail(pcm->lines, error, _("The header names no event."));
}

PmonPcmRows *pmon_pcm_rows_new(PmonLines *lines, PmonSink *sink, char separator, const char *above,
                               PmonRows **rows, GError **error)
{
    PmonPcmRows *pcm = g_new(PmonPcmRows, 1);
    *pcm = (PmonPcmRows){
        .lines = lines,
        .separator = separator,
        .cells = g_ptr_array_new(),
        .places = g_array_new(FALSE, FALSE, sizeof(guint)),
        .clock = g_regex_new("^(\\d\\d?):(\\d\\d):(\\d\\d(?:[.,]\\d+)?)\\s*(?:([AP])M)?$",
                             G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL),
        .last_s = -1,
    };
    pmon_cells_split(lines->text, separator, pcm->cells);
    pcm->date_place = pmon_cells_find(pcm->cells, "Date");
    pcm->time_place = pmon_cells_find(pcm->cells, "Time");
    pcm->n_titles = pcm->cells->len;
    g_autoptr(PmonSchema) header = pmon_schema_new(0, 0);
    if (!read_titles(pcm, header, above, error)) {
        pmon_pcm_rows_free(pcm);
        return NULL;
    }
    *rows = pmon_rows_new(lines, header, sink);
    return pcm;
}

void pmon_pcm_rows_free(PmonPcmRows *pcm)
{
    g_ptr_array_unref(pcm->cells);
    g_array_unref(pcm->places);
    g_regex_unref(pcm->clock);
    g_free(pcm->date);
    g_free(pcm);
}

/* Since midnight; NAN if it is no time of day. */
static double read_clock(const PmonPcmRows *pcm, const char *text)
{
    g_auto(GStrv) parts = g_regex_split(pcm->clock, text, 0);
    if (g_strv_length(parts) < 4)
        return NAN;
    double hours = g_ascii_strtod(parts[1], NULL);
    if (parts[4] && *parts[4])
        hours = fmod(hours, 12) + (g_ascii_toupper(*parts[4]) == 'P' ? 12 : 0);
    return 3600 * hours + 60 * g_ascii_strtod(parts[2], NULL) +
           g_ascii_strtod(g_strdelimit(parts[3], ",", '.'), NULL);
}

/* One, where a spreadsheet has spelt the dates so that day and month could be swapped. */
static double days_between(const char *from, const char *to)
{
    g_autofree char *first = g_strconcat(from, " 12:00:00", NULL);
    g_autofree char *second = g_strconcat(to, " 12:00:00", NULL);
    gint64 from_us, to_us;
    return pmon_cell_time(first, &from_us) && pmon_cell_time(second, &to_us)
               ? round((double)(to_us - from_us) / G_USEC_PER_SEC / SECONDS_PER_DAY)
               : 1;
}

static gboolean read_elapsed(PmonPcmRows *pcm, double *elapsed_s, GError **error)
{
    const char *date = cell_at(pcm->cells, pcm->date_place),
               *time = cell_at(pcm->cells, pcm->time_place);
    double clock_s = read_clock(pcm, time);
    if (isnan(clock_s))
        return pmon_lines_fail(pcm->lines, error,
                               _("“%.40s” is not a time with hours, minutes and seconds. Remove "
                                 "rows that were added, such as totals or notes."),
                               time);
    if (g_strcmp0(date, pcm->date)) {
        pcm->day_s =
            pcm->date ? pcm->day_s + SECONDS_PER_DAY * days_between(pcm->date, date) : -clock_s;
        g_free(pcm->date);
        pcm->date = g_strdup(date);
    }
    *elapsed_s = pcm->day_s + clock_s;
    if (*elapsed_s <= pcm->last_s)
        return pmon_lines_fail(pcm->lines, error,
                               _("The time does not advance. Sort the rows by it, and keep its "
                                 "milliseconds."));
    pcm->last_s = *elapsed_s;
    return TRUE;
}

/* PCM has no negative figures, and writes -1 for one that it lacks. */
static gboolean read_value(PmonPcmRows *pcm, guint column, GError **error)
{
    guint place = g_array_index(pcm->places, guint, column);
    PmonCell *cell = &pcm->values[column];
    static const char *const unknown[] = {"-nan", "inf", "-inf", "-nan(ind)", NULL};
    g_autofree char *text = g_strdup(cell_at(pcm->cells, place));
    if (g_str_has_suffix(text, "%"))
        text[strlen(text) - 1] = '\0';
    double value = NAN;
    PmonNumberResult result = pmon_text_find((char **)unknown, text)
                                  ? PMON_NUMBER_OK
                                  : pmon_cell_number(pmon_cell_trim(text), &pcm->mark, &value);
    /* PCM itself writes a point, and groups no digits. */
    if (result == PMON_NUMBER_AMBIGUOUS && !strchr(text, ',')) {
        pcm->mark = '.';
        result = pmon_cell_number(text, &pcm->mark, &value);
    }
    *cell = value >= 0 ? (PmonCell){.value = value, .counted = 1}
                       : pmon_cell_gap(PMON_REASON_NOT_RECORDED);
    if (result == PMON_NUMBER_AMBIGUOUS)
        return pmon_lines_fail(pcm->lines, error,
                               _("“%.40s” in column %u could have decimals or thousands. Save the "
                                 "file with all decimals and without grouping."),
                               text, place + 1);
    pcm->has_numbers[column] |= value >= 0;
    if (result != PMON_NUMBER_OK && !pcm->has_numbers[column]) {
        if (!pcm->has_notes[column])
            pmon_lines_warn(pcm->lines, _("Column %u holds text, and was left out."), place + 1);
        pcm->has_notes[column] = TRUE;
        return TRUE;
    }
    return result == PMON_NUMBER_OK ||
           pmon_lines_fail(
               pcm->lines, error,
               _("“%.40s” in column %u is not a number. Correct it, or remove the row."), text,
               place + 1);
}

gboolean pmon_pcm_rows_read(PmonPcmRows *pcm, PmonRows *rows, GError **error)
{
    PmonLines *lines = pcm->lines;
    gboolean is_closed = pmon_cells_split(lines->text, pcm->separator, pcm->cells);
    const char *date = cell_at(pcm->cells, pcm->date_place);
    guint n_filled = pmon_cells_count_filled(pcm->cells);
    /* PCM ends a row only as it begins the next. */
    if (!lines->ended && (!is_closed || pcm->cells->len < pcm->n_titles ||
                          (pcm->n_titles == pcm->n_named && lines->more != PMON_MORE_NEVER))) {
        (n_filled ? pmon_lines_put_back_cut_off : pmon_lines_put_back)(lines);
        return TRUE;
    }
    if (!is_closed)
        return pmon_lines_fail(lines, error, _("A quote is not closed on this line."));
    if (!n_filled || *cell_at(pcm->cells, 0) == '#' || pmon_text_equal(date, "Date") ||
        pmon_text_equal(date, WHOLE_GROUP))
        return TRUE;
    if (n_filled > pcm->n_named)
        return pmon_lines_fail(lines, error,
                               _("Column %u has a value but no title. Give it one or remove "
                                 "it; a number with a comma needs quotes in a CSV file."),
                               n_filled);
    g_autofree char *time = g_strjoin(" ", date, cell_at(pcm->cells, pcm->time_place), NULL);
    pmon_cells_find_mark(pcm->cells, MAX(pcm->date_place, pcm->time_place) + 1, &pcm->mark);
    if (!pcm->mark && strchr(cell_at(pcm->cells, pcm->time_place), ','))
        pcm->mark = ',';
    PmonRow row = {.time = time, .elapsed_text = "", .cells = pcm->values};
    for (guint i = 0; i < pcm->places->len; i++) {
        if (!read_value(pcm, i, error))
            return FALSE;
    }
    return read_elapsed(pcm, &row.elapsed_s, error) && pmon_rows_add(rows, &row, error);
}
