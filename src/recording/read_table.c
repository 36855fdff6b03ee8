/* Recordings in TSV and CSV, as written or as a spreadsheet saved them again. */
#include <glib/gi18n-lib.h>

#include "model/request.h"
#include "model/text.h"
#include "recording/cells.h"
#include "recording/rows.h"

#define HEADER_LINES 100 /* where the header is looked for */
#define WRITTEN_DIGITS 6

typedef enum { UNNAMED, IGNORED, TIME, ELAPSED, CPU, VALUE, COUNTED } Role;

typedef enum { HAS_WORDS = 1, HAS_NUMBERS = 2 } Content;

typedef struct {
    Role role;
    guint event;
} Field;

typedef struct {
    PmonRows *rows;
    PmonLines *lines;
    GPtrArray *cells; /* of the current line */
    GArray *fields;
    GArray *contents; /* a Content for each column, from the first rows */
    char separator, mark;
    guint n_named;       /* the fields up to the last that has a title */
    gboolean trims_rows; /* the file leaves out empty cells at a row's end */
    gboolean dated;      /* earlier rows had a time */
    gboolean has[COUNTED + 1];
    gboolean has_counted[PMON_MAX_COLUMNS];
    PmonCell values[PMON_MAX_COLUMNS];
} Table;

static gboolean is_header(Table *table)
{
    for (const char *separator = "\t;,|"; *separator; separator++) {
        g_autofree char *copy = g_strdup(table->lines->text);
        table->separator = *separator;
        if (!pmon_cells_split(copy, *separator, table->cells) || table->cells->len < 2)
            continue;
        for (guint i = 0; i < table->cells->len; i++)
            if (g_ascii_strcasecmp(table->cells->pdata[i], "elapsed_s") == 0)
                return TRUE;
    }
    return FALSE;
}

static gboolean find_header(Table *table, GError **error)
{
    PmonLines *lines = table->lines;
    guint64 first = lines->number;
    while (lines->text && lines->number <= HEADER_LINES) {
        if (is_header(table))
            return TRUE;
        if (!pmon_lines_next(lines, error))
            return FALSE;
    }
    lines->number = first;
    return pmon_lines_fail(lines, error,
                           _("This is not a recording: there is no header with an elapsed_s "
                             "column, here or in the first %d lines."),
                           HEADER_LINES);
}

/* "NAME counted", which may go on with "on TYPES" or "in turns on TYPES". */
static gboolean find_counted_event(Table *table, const char *title, guint *event)
{
    for (*event = 0; *event < table->rows->events->len; ++*event) {
        PmonColumn *column = &g_array_index(table->rows->events, PmonColumn, *event);
        if (table->has_counted[*event] || !g_str_has_prefix(title, column->name))
            continue;
        const char *rest = title + strlen(column->name);
        gboolean in_turns = pmon_text_starts(rest, " counted in turns on ");
        if (in_turns || pmon_text_starts(rest, " counted on ")) {
            column->core_types = g_intern_string(strrchr(rest, ' ') + 1);
            column->takes_turns = in_turns;
        } else if (!pmon_text_equal(rest, " counted")) {
            continue;
        }
        return table->has_counted[*event] = TRUE;
    }
    return FALSE;
}

static void survey_columns(Table *table)
{
    g_auto(GStrv) ahead = pmon_lines_peek(table->lines);
    for (char **line = ahead; *line; line++) {
        if (**line == '#' || !pmon_cells_split(*line, table->separator, table->cells))
            continue;
        g_array_set_size(table->contents, MAX(table->contents->len, table->cells->len));
        for (guint i = 0; i < table->cells->len; i++) {
            const char *cell = table->cells->pdata[i];
            double value = 0;
            gboolean bad = pmon_cell_number(cell, &(char){0}, &value) == PMON_NUMBER_BAD;
            if (bad || !isnan(value))
                g_array_index(table->contents, Content, i) |=
                    bad && !g_ascii_isdigit(*cell) ? HAS_WORDS : HAS_NUMBERS;
        }
    }
}

static gboolean holds_notes(const Table *table, guint index)
{
    return index < table->contents->len &&
           g_array_index(table->contents, Content, index) == HAS_WORDS;
}

static gboolean read_title(Table *table, char *title, Field *field, GError **error)
{
    static const char *const names[] = {[TIME] = "time", [ELAPSED] = "elapsed_s", [CPU] = "cpu"};
    title += *title == '\'';
    /* Before the first title, it is a margin or row numbers. */
    *field = (Field){table->n_named ? UNNAMED : IGNORED};
    if (!*title)
        return TRUE;
    table->n_named = table->fields->len + 1;
    for (Role role = TIME; role <= CPU; role++) {
        /* After the events have begun, "cpu" is a formula's label. */
        if (!table->has[role] && !(role == CPU && table->has[VALUE] && table->has[ELAPSED]) &&
            g_ascii_strcasecmp(title, names[role]) == 0) {
            field->role = role;
            return TRUE;
        }
    }
    char *bracket = g_str_has_suffix(title, "]") ? g_strrstr(title, " [") : NULL;
    if (bracket) {
        title[strlen(title) - 1] = '\0';
        *bracket = '\0';
    }
    const char *unit = bracket ? bracket + 2 : "";
    if (g_str_equal(unit, "%") && find_counted_event(table, title, &field->event)) {
        field->role = COUNTED;
        return TRUE;
    }
    if (!*unit && holds_notes(table, table->fields->len)) {
        pmon_rows_warn(table->rows, _("Column %u holds text, and was left out."), table->n_named);
        field->role = IGNORED;
        return TRUE;
    }
    *field = (Field){VALUE, table->rows->events->len};
    return pmon_rows_add_event(table->rows, title, unit, error) != NULL;
}

static gboolean read_header(Table *table, GError **error)
{
    if (!g_utf8_validate(table->lines->text, -1, NULL))
        return pmon_lines_fail(table->lines, error,
                               _("The header is not UTF-8 text. Save the file as UTF-8."));
    survey_columns(table);
    pmon_cells_split(table->lines->text, table->separator, table->cells);
    for (guint i = 0; i < table->cells->len; i++) {
        Field field;
        if (!read_title(table, table->cells->pdata[i], &field, error))
            return FALSE;
        table->has[field.role] = TRUE;
        g_array_append_val(table->fields, field);
    }
    return table->has[VALUE] ||
           pmon_lines_fail(table->lines, error, _("The header names no event."));
}

static Field field_at(const Table *table, guint index)
{
    return index < table->fields->len ? g_array_index(table->fields, Field, index) : (Field){0};
}

/* "1,234" in the first rows is settled by a later number that has only one reading. */
static void find_decimal_mark(Table *table)
{
    g_auto(GStrv) ahead = pmon_lines_peek(table->lines);
    for (char **line = ahead; *line && !table->mark; line++) {
        double value;
        if (**line == '#' || !pmon_cells_split(*line, table->separator, table->cells))
            continue;
        for (guint i = 0; i < table->cells->len && !table->mark; i++)
            if (field_at(table, i).role >= ELAPSED)
                pmon_cell_number(table->cells->pdata[i], &table->mark, &value);
    }
}

static gboolean read_number(Table *table, guint index, double *value, GError **error)
{
    char *cell = table->cells->pdata[index];
    Field field = field_at(table, index);
    gsize length = strlen(cell);
    if (field.role >= VALUE && length > 1 && cell[length - 1] == '%') {
        const PmonColumn *column = &g_array_index(table->rows->events, PmonColumn, field.event);
        if (field.role == COUNTED || g_str_equal(column->unit, "%"))
            cell[length - 1 - (cell[length - 2] == ' ')] = '\0';
    }
    PmonNumberResult result = pmon_cell_number(cell, &table->mark, value);
    /* A point is the format's own mark; only semicolons suggest a country that groups with it. */
    if (result == PMON_NUMBER_AMBIGUOUS && table->separator != ';' && !strchr(cell, ',')) {
        table->mark = '.';
        result = pmon_cell_number(cell, &table->mark, value);
    }
    if (result == PMON_NUMBER_OK)
        return TRUE;
    if (result == PMON_NUMBER_AMBIGUOUS)
        return pmon_lines_fail(table->lines, error,
                               _("“%.40s” in column %u could have decimals or thousands. Save the "
                                 "file with all decimals and without grouping."),
                               cell, index + 1);
    if (pmon_cell_number(cell, &(char){0}, value) != PMON_NUMBER_BAD)
        return pmon_lines_fail(table->lines, error,
                               _("“%.40s” in column %u does not have the decimal mark “%c” of the "
                                 "other numbers. Use one mark throughout."),
                               cell, index + 1, table->mark);
    return pmon_lines_fail(
        table->lines, error,
        _("“%.40s” in column %u is not a number. Correct it, or remove the row."), cell, index + 1);
}

/* Whether a number at the very end of the file has all the digits that the writer gives it. */
static gboolean is_whole_number(const Table *table, const char *cell, double previous)
{
    const char *digits = cell + strspn(cell, "-0.,"), *exponent = strpbrk(cell, "eE");
    if (exponent)
        return strlen(exponent) >= strlen("e-05");
    guint count = 0;
    for (const char *c = digits; *c; c++)
        count += g_ascii_isdigit(*c);
    /* Next to very small or large values, "1.23456" may have lost an exponent. */
    gboolean ordinary = fabs(previous) >= 0.01 && fabs(previous) < 1e15;
    gboolean like_mantissa = *digits && digits[1] == table->mark;
    return table->mark && strchr(cell, table->mark) && count >= WRITTEN_DIGITS &&
           (ordinary || !like_mantissa);
}

/* Takes what may be incomplete out of the last line. FALSE if that is all of it. */
static gboolean mend_last_line(Table *table, gboolean quoted_end)
{
    guint last = table->cells->len - 1;
    Field field = field_at(table, last);
    char *cell = table->cells->pdata[last];
    gboolean is_short = table->cells->len < table->n_named;
    if (table->lines->ended && (!is_short || table->trims_rows))
        return TRUE;
    if (!table->lines->ended && is_short)
        return FALSE;
    if (field.role == UNNAMED || quoted_end)
        return TRUE;
    if (field.role < VALUE)
        return field.role <= TIME && !is_short;
    if (field.role == COUNTED && !*cell)
        return FALSE;
    const PmonCell *before = &table->values[field.event];
    if (*cell &&
        !is_whole_number(table, cell, field.role == VALUE ? before->value : before->counted)) {
        if (field.role == COUNTED)
            return FALSE;
        pmon_rows_warn(table->rows,
                       _("The last number of line %lu may be cut off, and was left out. If it is "
                         "whole, complete the line and end it with a line break."),
                       (gulong)table->lines->number);
        *cell = '\0';
    }
    return TRUE;
}

static gboolean read_cells(Table *table, GError **error)
{
    PmonRow row = {
        .elapsed_s = NAN, .has_cpu = table->has[CPU], .cpu = NAN, .cells = table->values};
    for (guint i = 0; i < table->rows->events->len; i++)
        table->values[i] = (PmonCell){NAN, 1};
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        Field field = field_at(table, i);
        double value = NAN;
        if (field.role == UNNAMED && *cell)
            return pmon_lines_fail(table->lines, error,
                                   _("Column %u has a value but no title. Give it one or remove "
                                     "it; a number with a comma needs quotes in a CSV file."),
                                   i + 1);
        if (field.role >= ELAPSED && !read_number(table, i, &value, error))
            return FALSE;
        if (field.role == TIME)
            row.time = cell;
        else if (field.role == ELAPSED)
            row.elapsed_s = value;
        else if (field.role == CPU)
            row.cpu = value;
        else if (field.role == VALUE)
            table->values[field.event].value = value;
        else if (field.role == COUNTED && !isnan(value))
            table->values[field.event].counted = value / 100;
    }
    gboolean dated = row.time && strpbrk(row.time, "0123456789");
    if (table->dated && !dated)
        return pmon_lines_fail(table->lines, error,
                               _("The row has no time, so it is not a measurement. Remove rows "
                                 "that were added, such as totals or notes."));
    table->dated = dated;
    return pmon_rows_add(table->rows, &row, error);
}

static gboolean is_blank(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        if (*(const char *)cells->pdata[i])
            return FALSE;
    return TRUE;
}

static gboolean read_line(Table *table, GError **error)
{
    PmonLines *lines = table->lines;
    if (*lines->text == '#' && lines->text[1] != '#')
        return TRUE;
    gboolean quoted_end = lines->last && g_str_has_suffix(lines->text, "\"");
    gboolean closed = pmon_cells_split(lines->text, table->separator, table->cells);
    if (closed && is_blank(table->cells))
        return TRUE;
    if (lines->last && (!closed || !mend_last_line(table, quoted_end))) {
        pmon_rows_warn_cut_off(table->rows);
        return TRUE;
    }
    if (!closed)
        return pmon_lines_fail(lines, error, _("A quote is not closed on this line."));
    table->trims_rows |= table->cells->len < table->n_named;
    return read_cells(table, error);
}

gboolean pmon_read_table(PmonRows *rows, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));
    g_autoptr(GArray) contents = g_array_new(FALSE, TRUE, sizeof(Content));
    Table table = {rows, rows->lines, cells, fields, contents};
    if (!find_header(&table, error) || !read_header(&table, error))
        return FALSE;
    find_decimal_mark(&table);
    while (pmon_lines_next(rows->lines, error)) {
        if (!rows->lines->text)
            return TRUE;
        if (!read_line(&table, error))
            return FALSE;
    }
    return FALSE;
}
