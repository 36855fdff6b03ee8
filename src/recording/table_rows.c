#include "recording/table_rows.h"

#include <glib/gi18n-lib.h>

#include "model/request.h"
#include "recording/cells.h"

#define WRITTEN_DIGITS 6

struct PmonTableRows {
    PmonTableHeader *header;
    PmonLines *lines;
    GPtrArray *cells; /* of the current line */
    char mark;
    gboolean trims_rows; /* the file leaves out empty cells at a row's end */
    gboolean dated;      /* earlier rows had a time */
    PmonCell values[PMON_MAX_COLUMNS];
};

typedef enum {
    LINE_WHOLE,
    LINE_OPEN,         /* it reads well, and so would a longer one */
    LINE_SHORT_NUMBER, /* all but its last number can be trusted */
    LINE_CUT_OFF,
} LineState;

/* "1,234" in the first rows is settled by a later number that has only one reading. */
static void find_decimal_mark(PmonTableRows *table)
{
    g_auto(GStrv) ahead = pmon_lines_peek(table->lines);
    for (char **line = ahead; *line && !table->mark; line++) {
        double value;
        if (**line == '#' || !pmon_cells_split(*line, table->header->separator, table->cells))
            continue;
        for (guint i = 0; i < table->cells->len && !table->mark; i++)
            if (pmon_table_header_field(table->header, i).role >= PMON_FIELD_ELAPSED)
                pmon_cell_number(table->cells->pdata[i], &table->mark, &value);
    }
}

static gboolean read_number(PmonTableRows *table, guint index, double *value, GError **error)
{
    char *cell = table->cells->pdata[index];
    PmonField field = pmon_table_header_field(table->header, index);
    if (pmon_cell_number(cell, &table->mark, value) == PMON_NUMBER_OK)
        return TRUE;
    gsize length = strlen(cell);
    if (field.role >= PMON_FIELD_VALUE && length > 1 && cell[length - 1] == '%') {
        const PmonColumn *column = &table->header->schema->columns[field.column];
        if (field.role == PMON_FIELD_COUNTED || g_str_equal(column->unit, "%"))
            cell[length - 1 - (cell[length - 2] == ' ')] = '\0';
    }
    PmonNumberResult result = pmon_cell_number(cell, &table->mark, value);
    /* A point is the format's own mark; only semicolons suggest a country that groups with it. */
    if (result == PMON_NUMBER_AMBIGUOUS && table->header->separator != ';' && !strchr(cell, ',')) {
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
static gboolean is_whole_number(const PmonTableRows *table, const char *cell, double previous)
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

static LineState judge_last_line(const PmonTableRows *table, gboolean quoted_end)
{
    guint last = table->cells->len - 1;
    PmonField field = pmon_table_header_field(table->header, last);
    const char *cell = table->cells->pdata[last];
    gboolean ended = table->lines->ended, is_short = table->cells->len < table->header->n_named;
    if (ended && (!is_short || table->trims_rows))
        return LINE_WHOLE;
    if (!ended && is_short)
        return LINE_CUT_OFF;
    if (field.role == PMON_FIELD_UNNAMED || quoted_end)
        return LINE_WHOLE;
    if (field.role < PMON_FIELD_VALUE)
        return field.role <= PMON_FIELD_TIME && !is_short ? LINE_OPEN : LINE_CUT_OFF;
    const PmonCell *before = &table->values[field.column];
    if (field.role == PMON_FIELD_COUNTED)
        return is_whole_number(table, cell, before->counted) ? LINE_WHOLE : LINE_CUT_OFF;
    if (!*cell)
        return ended ? LINE_WHOLE : LINE_OPEN;
    return is_whole_number(table, cell, before->value) ? LINE_WHOLE : LINE_SHORT_NUMBER;
}

/* Takes what may be incomplete out of the last line. FALSE if all of it must wait. */
static gboolean mend_last_line(PmonTableRows *table, gboolean quoted_end)
{
    LineState state = judge_last_line(table, quoted_end);
    if (state == LINE_CUT_OFF || (state != LINE_WHOLE && table->lines->more != PMON_MORE_NEVER))
        return FALSE;
    if (state == LINE_SHORT_NUMBER) {
        pmon_lines_warn(table->lines,
                        _("The last number of line %lu may be cut off, and was left out. If it is "
                          "whole, complete the line and end it with a line break."),
                        (gulong)table->lines->number);
        *(char *)table->cells->pdata[table->cells->len - 1] = '\0';
    }
    return TRUE;
}

static void set_elapsed(PmonRow *row, const char *cell, double seconds)
{
    row->elapsed_s = seconds;
    row->elapsed_text = cell;
}

static gboolean read_cells(PmonTableRows *table, PmonRows *rows, GError **error)
{
    PmonRow row = {
        .elapsed_s = NAN, .kind = table->header->kind, .id = NAN, .cells = table->values};
    for (guint i = 0; i < table->header->schema->n_columns; i++)
        table->values[i] = (PmonCell){.value = NAN, .counted = 1};
    for (guint i = 0; i < table->cells->len; i++) {
        const char *cell = table->cells->pdata[i];
        PmonField field = pmon_table_header_field(table->header, i);
        double value = NAN;
        if (field.role == PMON_FIELD_UNNAMED && *cell)
            return pmon_lines_fail(table->lines, error,
                                   _("Column %u has a value but no title. Give it one or remove "
                                     "it; a number with a comma needs quotes in a CSV file."),
                                   i + 1);
        if (field.role >= PMON_FIELD_ELAPSED && !read_number(table, i, &value, error))
            return FALSE;
        if (field.role == PMON_FIELD_TIME)
            row.time = cell;
        else if (field.role == PMON_FIELD_THREAD_NAME)
            row.name = cell + (*cell == '\'');
        else if (field.role == PMON_FIELD_ELAPSED)
            set_elapsed(&row, cell, value);
        else if (field.role == PMON_FIELD_ENTITY)
            row.id = value;
        else if (field.role == PMON_FIELD_VALUE)
            table->values[field.column].value = value;
        else if (field.role == PMON_FIELD_COUNTED && !isnan(value))
            table->values[field.column].counted = value / 100;
    }
    for (guint i = 0; i < table->header->schema->n_columns; i++) {
        if (isnan(table->values[i].value))
            table->values[i].verdict = pmon_verdict(PMON_REASON_NOT_RECORDED);
    }
    gboolean dated = row.time && (g_ascii_isdigit(*row.time) || strpbrk(row.time, "0123456789"));
    if (table->dated && !dated)
        return pmon_lines_fail(table->lines, error,
                               _("The row has no time, so it is not a measurement. Remove rows "
                                 "that were added, such as totals or notes."));
    table->dated = dated;
    return pmon_rows_add(rows, &row, error);
}

gboolean pmon_table_rows_read(PmonTableRows *table, PmonRows *rows, GError **error)
{
    PmonLines *lines = table->lines;
    gboolean is_comment = *lines->text == '#' && lines->text[1] != '#';
    gboolean quoted_end = lines->last && g_str_has_suffix(lines->text, "\"");
    gboolean closed = pmon_cells_split(lines->text, table->header->separator, table->cells);
    if (is_comment || (closed && !pmon_cells_count_filled(table->cells))) {
        if (!lines->ended)
            pmon_lines_put_back(lines);
        return TRUE;
    }
    if (lines->last && (!closed || !mend_last_line(table, quoted_end))) {
        pmon_lines_put_back_cut_off(lines);
        return TRUE;
    }
    if (!closed)
        return pmon_lines_fail(lines, error, _("A quote is not closed on this line."));
    table->trims_rows |= table->cells->len < table->header->n_named;
    return read_cells(table, rows, error);
}

PmonTableRows *pmon_table_rows_new(PmonTableHeader *header, PmonLines *lines)
{
    PmonTableRows *table = g_new0(PmonTableRows, 1);
    table->header = header;
    table->lines = lines;
    table->cells = g_ptr_array_new();
    find_decimal_mark(table);
    return table;
}

void pmon_table_rows_free(PmonTableRows *table)
{
    pmon_table_header_free(table->header);
    g_ptr_array_unref(table->cells);
    g_free(table);
}
