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
    const char *name, *unit;
} Title;

typedef struct {
    PmonTableHeader *header;
    PmonLines *lines;
    GArray *contents; /* a Content for each field, from the first rows */
    GPtrArray *names; /* of the fields that are known to hold values */
    gboolean has[PMON_FIELD_COUNTED + 1];
    gboolean has_counted[PMON_MAX_COLUMNS];
    gboolean is_of_threads;
} Titles;

/* The one that cuts out the earliest elapsed_s, as a label may hold another. */
char pmon_table_header_separator(const char *line)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    char best = 0;
    gssize earliest = G_MAXSSIZE;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        g_autofree char *copy = g_strdup(line);
        if (!pmon_cells_split(copy, *separator, cells) || cells->len < 2)
            continue;
        for (guint i = 0; i < cells->len; i++) {
            const char *cell = cells->pdata[i];
            if (cell - copy < earliest && pmon_text_equal(cell, PMON_TITLE_ELAPSED)) {
                earliest = cell - copy;
                best = *separator;
            }
        }
    }
    return best;
}

/* Whether @title is "NAME counted", which may go on with "on TYPES" or "in turns on TYPES". If so,
 * @column gets what that tells. */
static gboolean read_counted_title(const char *title, const char *name, PmonColumn *column)
{
    if (!g_str_has_prefix(title, name))
        return FALSE;
    const char *rest = title + strlen(name), *space = strrchr(rest, ' ');
    g_autofree char *words = g_strndup(rest, space ? space - rest : 0);
    gboolean in_turns = pmon_text_equal(words, " counted in turns on");
    if ((in_turns || pmon_text_equal(words, " counted on")) && space && space[1])
        column->core_types = g_intern_string(space + 1);
    else if (!pmon_text_equal(rest, " counted"))
        return FALSE;
    column->takes_turns = in_turns || !column->core_types;
    return TRUE;
}

static gboolean find_counted_column(Titles *titles, const char *title, guint *index)
{
    PmonSchema *schema = titles->header->schema;
    for (*index = 0; *index < schema->n_columns; ++*index) {
        PmonColumn *column = &schema->columns[*index];
        if (titles->has_counted[*index] || !read_counted_title(title, column->name, column))
            continue;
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
    if (titles->is_of_threads && !has[PMON_FIELD_THREAD_NAME] &&
        pmon_text_equal(title, PMON_TITLE_THREAD_NAME))
        return PMON_FIELD_THREAD_NAME;
    if (titles->is_of_threads)
        return !has[PMON_FIELD_ENTITY] && pmon_text_equal(title, PMON_TITLE_TID) ? PMON_FIELD_ENTITY
                                                                                 : PMON_FIELD_VALUE;
    gboolean is_core = pmon_text_equal(title, PMON_TITLE_CORE);
    gboolean has_events = has[PMON_FIELD_VALUE] || has[PMON_FIELD_COUNTED];
    /* After the events have begun, "cpu" is a formula's label. */
    if (has[PMON_FIELD_ENTITY] || (has_events && has[PMON_FIELD_ELAPSED]) ||
        !(is_core || pmon_text_equal(title, PMON_TITLE_CPU)))
        return PMON_FIELD_VALUE;
    titles->header->kind = is_core ? PMON_ENTITY_CORE : PMON_ENTITY_CPU;
    return PMON_FIELD_ENTITY;
}

/* The bracket that the last character of @title closes; a unit may hold others. NULL if none. */
static char *find_unit(char *title)
{
    if (!g_str_has_suffix(title, "]"))
        return NULL;
    int depth = 0;
    for (char *at = title + strlen(title) - 1; at > title; at--) {
        depth += (*at == ']') - (*at == '[');
        if (!depth && at[-1] == ' ' && *at == '[')
            return at;
    }
    char *last = g_strrstr(title, " [");
    return last ? last + 1 : NULL;
}

/* Cuts @text up in place. */
static Title split_title(char *text)
{
    char *bracket = find_unit(text);
    if (!bracket)
        return (Title){.name = text, .unit = ""};
    text[strlen(text) - 1] = '\0';
    bracket[-1] = '\0';
    return (Title){.name = text, .unit = bracket + 1};
}

/* For the next field. PMON_FIELD_COUNTED is only a suspicion so far. */
static PmonFieldRole read_title(Titles *titles, char *text, Title *title)
{
    PmonTableHeader *header = titles->header;
    text += *text == '\'';
    /* Before the first title, it is a margin or row numbers. */
    if (!*text)
        return header->n_named ? PMON_FIELD_UNNAMED : PMON_FIELD_IGNORED;
    header->n_named = header->fields->len + 1;
    PmonFieldRole role = own_role(titles, text);
    if (role != PMON_FIELD_VALUE)
        return role;
    *title = split_title(text);
    if (g_str_equal(title->unit, "%") && strcasestr(title->name, " counted") &&
        !g_str_has_suffix(title->name, " "))
        return PMON_FIELD_COUNTED;
    if (!*title->unit && holds_notes(titles, header->fields->len)) {
        pmon_lines_warn(titles->lines, _("Column %u holds text, and was left out."),
                        header->n_named);
        return PMON_FIELD_IGNORED;
    }
    g_strchomp(text);
    if (titles->names->len < PMON_MAX_COLUMNS)
        g_ptr_array_add(titles->names, text);
    return PMON_FIELD_VALUE;
}

static gboolean names_a_share(const Titles *titles, const Title *title)
{
    for (guint i = 0; i < titles->names->len; i++) {
        if (read_counted_title(title->name, titles->names->pdata[i], &(PmonColumn){0}))
            return TRUE;
    }
    return FALSE;
}

static gboolean add_column(Titles *titles, const Title *title, PmonField *field, GError **error)
{
    PmonSchema *schema = titles->header->schema;
    if (field->role == PMON_FIELD_COUNTED)
        g_ptr_array_add(titles->names, (gpointer)title->name);
    *field = (PmonField){.role = PMON_FIELD_VALUE, .column = schema->n_columns};
    return pmon_header_add_column(schema, title->name, title->unit, titles->lines, error) != NULL;
}

/* The events come first, as a share may have been moved before its own. */
static gboolean place_fields(Titles *titles, const Title *all, guint count, GError **error)
{
    PmonField *fields = (PmonField *)titles->header->fields->data;
    for (guint i = 0; i < count; i++) {
        gboolean is_value =
            fields[i].role == PMON_FIELD_VALUE ||
            (fields[i].role == PMON_FIELD_COUNTED && !names_a_share(titles, &all[i]));
        if (is_value && !add_column(titles, &all[i], &fields[i], error))
            return FALSE;
    }
    for (guint i = 0; i < count; i++) {
        if (fields[i].role == PMON_FIELD_COUNTED &&
            !find_counted_column(titles, all[i].name, &fields[i].column) &&
            !add_column(titles, &all[i], &fields[i], error))
            return FALSE;
    }
    return TRUE;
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
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Titles titles = {.header = header, .lines = lines, .contents = contents, .names = names};
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    pmon_cells_split(lines->text, separator, cells);
    /* One of the two alone is a formula's label. */
    titles.is_of_threads =
        pmon_cells_have(cells, PMON_TITLE_TID) && pmon_cells_have(cells, PMON_TITLE_THREAD_NAME);
    if (titles.is_of_threads)
        header->kind = PMON_ENTITY_THREAD;
    g_autofree Title *all = g_new(Title, cells->len);
    for (guint i = 0; i < cells->len; i++) {
        all[i] = (Title){.name = "", .unit = ""};
        PmonField field = {.role = read_title(&titles, cells->pdata[i], &all[i])};
        titles.has[field.role] = TRUE;
        g_array_append_val(header->fields, field);
    }
    if (!place_fields(&titles, all, cells->len, error))
        return NULL;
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
