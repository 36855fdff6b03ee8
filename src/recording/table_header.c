#include "recording/table_header.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "catalog/titles.h"
#include "model/request.h"
#include "model/text.h"
#include "recording/cells.h"
#include "recording/format.h"
#include "recording/header.h"

typedef enum { HAS_WORDS = 1, HAS_NUMBERS = 2 } Content;

typedef struct {
    PmonTableHeader *header;
    PmonLines *lines;
    GArray *contents; /* a Content for each field, from the first rows */
    gboolean has[PMON_FIELD_COUNTED + 1];
    gboolean has_counted[PMON_MAX_COLUMNS];
} Titles;

char pmon_table_header_separator(const char *line)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (const char *separator = "\t;,|"; *separator; separator++) {
        g_autofree char *copy = g_strdup(line);
        if (!pmon_cells_split(copy, *separator, cells) || cells->len < 2)
            continue;
        for (guint i = 0; i < cells->len; i++)
            if (pmon_text_equal(cells->pdata[i], PMON_TITLE_ELAPSED))
                return *separator;
    }
    return 0;
}

/* "NAME counted", which may go on with "on TYPES" or "in turns on TYPES". */
static gboolean find_counted_column(Titles *titles, const char *title, guint *index)
{
    PmonSchema *schema = titles->header->schema;
    for (*index = 0; *index < schema->n_columns; ++*index) {
        PmonColumn *column = &schema->columns[*index];
        if (titles->has_counted[*index] || !g_str_has_prefix(title, column->name))
            continue;
        const char *rest = title + strlen(column->name);
        gboolean in_turns = pmon_text_starts(rest, " counted in turns on ");
        if (in_turns || pmon_text_starts(rest, " counted on "))
            column->core_types = g_intern_string(strrchr(rest, ' ') + 1);
        else if (!pmon_text_equal(rest, " counted"))
            continue;
        column->takes_turns = in_turns || !column->core_types;
        schema->share |= column->takes_turns;
        return titles->has_counted[*index] = TRUE;
    }
    return FALSE;
}

static GArray *survey_fields(const PmonLines *lines, char separator)
{
    GArray *contents = g_array_new(FALSE, TRUE, sizeof(Content));
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    g_auto(GStrv) ahead = pmon_lines_peek(lines);
    for (char **line = ahead; *line; line++) {
        if (**line == '#' || !pmon_cells_split(*line, separator, cells))
            continue;
        g_array_set_size(contents, MAX(contents->len, cells->len));
        for (guint i = 0; i < cells->len; i++) {
            const char *cell = cells->pdata[i];
            double value = 0;
            gboolean bad = pmon_cell_number(cell, &(char){0}, &value) == PMON_NUMBER_BAD;
            if (bad || !isnan(value))
                g_array_index(contents, Content, i) |=
                    bad && !g_ascii_isdigit(*cell) ? HAS_WORDS : HAS_NUMBERS;
        }
    }
    return contents;
}

static gboolean holds_notes(const Titles *titles, guint index)
{
    return index < titles->contents->len &&
           g_array_index(titles->contents, Content, index) == HAS_WORDS;
}

/* PMON_FIELD_VALUE for a title that is none of the format's own. */
static PmonFieldRole own_role(Titles *titles, const char *title)
{
    const gboolean *has = titles->has;
    if (!has[PMON_FIELD_TIME] && pmon_text_equal(title, PMON_TITLE_TIME))
        return PMON_FIELD_TIME;
    if (!has[PMON_FIELD_ELAPSED] && pmon_text_equal(title, PMON_TITLE_ELAPSED))
        return PMON_FIELD_ELAPSED;
    gboolean is_core = pmon_text_equal(title, PMON_TITLE_CORE);
    /* After the events have begun, "cpu" is a formula's label. */
    if (has[PMON_FIELD_ENTITY] || (has[PMON_FIELD_VALUE] && has[PMON_FIELD_ELAPSED]) ||
        !(is_core || pmon_text_equal(title, PMON_TITLE_CPU)))
        return PMON_FIELD_VALUE;
    titles->header->kind = is_core ? PMON_ENTITY_CORE : PMON_ENTITY_CPU;
    return PMON_FIELD_ENTITY;
}

static gboolean read_title(Titles *titles, char *title, PmonField *field, GError **error)
{
    PmonTableHeader *header = titles->header;
    title += *title == '\'';
    /* Before the first title, it is a margin or row numbers. */
    *field = (PmonField){.role = header->n_named ? PMON_FIELD_UNNAMED : PMON_FIELD_IGNORED};
    if (!*title)
        return TRUE;
    header->n_named = header->fields->len + 1;
    field->role = own_role(titles, title);
    if (field->role != PMON_FIELD_VALUE)
        return TRUE;
    char *bracket = g_str_has_suffix(title, "]") ? g_strrstr(title, " [") : NULL;
    if (bracket) {
        title[strlen(title) - 1] = '\0';
        *bracket = '\0';
    }
    const char *unit = bracket ? bracket + 2 : "";
    g_autofree char *lower = g_ascii_strdown(title, -1);
    if (g_str_equal(unit, "%") && strstr(lower, " counted")) {
        field->role = PMON_FIELD_COUNTED;
        return TRUE;
    }
    if (!*unit && holds_notes(titles, header->fields->len)) {
        pmon_lines_warn(titles->lines, _("Column %u holds text, and was left out."),
                        header->n_named);
        field->role = PMON_FIELD_IGNORED;
        return TRUE;
    }
    field->column = header->schema->n_columns;
    return pmon_header_add_column(header->schema, title, unit, titles->lines, error) != NULL;
}

/* Once the events are known, as a share may have been moved before its own. */
static gboolean place_counted(Titles *titles, const char *title, PmonField *field, GError **error)
{
    title += *title == '\'';
    if (find_counted_column(titles, title, &field->column))
        return TRUE;
    *field = (PmonField){.role = PMON_FIELD_VALUE, .column = titles->header->schema->n_columns};
    return pmon_header_add_column(titles->header->schema, title, "%", titles->lines, error) != NULL;
}

PmonTableHeader *pmon_table_header_read(PmonLines *lines, char separator, GError **error)
{
    if (!pmon_header_check_text(lines, error))
        return NULL;
    g_autoptr(PmonTableHeader) header = g_new(PmonTableHeader, 1);
    *header = (PmonTableHeader){
        .schema = pmon_schema_new(0, 0),
        .fields = g_array_new(FALSE, FALSE, sizeof(PmonField)),
        .separator = separator,
    };
    g_autoptr(GArray) contents = survey_fields(lines, separator);
    Titles titles = {.header = header, .lines = lines, .contents = contents};
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    pmon_cells_split(lines->text, separator, cells);
    for (guint i = 0; i < cells->len; i++) {
        PmonField field;
        if (!read_title(&titles, cells->pdata[i], &field, error))
            return NULL;
        titles.has[field.role] = TRUE;
        g_array_append_val(header->fields, field);
    }
    for (guint i = 0; i < cells->len; i++) {
        PmonField *field = &g_array_index(header->fields, PmonField, i);
        if (field->role == PMON_FIELD_COUNTED &&
            !place_counted(&titles, cells->pdata[i], field, error))
            return NULL;
    }
    if (!header->schema->n_columns) {
        pmon_lines_fail(lines, error, _("The header names no event."));
        return NULL;
    }
    pmon_titles_fill_in(header->schema->columns, header->schema->n_columns);
    return g_steal_pointer(&header);
}

void pmon_table_header_free(PmonTableHeader *header)
{
    pmon_schema_unref(header->schema);
    g_array_unref(header->fields);
    g_free(header);
}
