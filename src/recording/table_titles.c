#include "recording/table_titles.h"

#include "model/printable.h"
#include "model/text.h"
#include "recording/cells.h"
#include "recording/format.h"

void pmon_table_text_append(GString *line, char separator, const char *text)
{
    g_autoptr(GString) cell = g_string_new(text);
    /* A spreadsheet would run these as a formula. */
    if (*text && strchr("=+-@'", *text))
        g_string_prepend_c(cell, '\'');
    if (separator == ',' ? strpbrk(text, ",;\"") != NULL : *text == '"') {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(cell, '"'), '"');
    }
    g_string_append(g_string_append_c(line, separator), cell->str);
}

/* Without the space around it, which a reader drops, and never empty. */
static GStrv list_names(const PmonSchema *schema)
{
    GStrv names = g_new0(char *, schema->n_columns + 1);
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        g_autofree char *printable = pmon_printable(column->name);
        const char *name = pmon_cell_trim(printable);
        names[i] = g_strconcat(*name ? name : "?", column->user_only ? ":u" : "", NULL);
    }
    return names;
}

/* Whether @name alone, in the place of column @index, would be read as more than a name. */
static gboolean needs_brackets(const PmonSchema *schema, guint index, const char *name)
{
    if (!schema->has_wall_time && pmon_text_equal(name, PMON_TITLE_TIME))
        return TRUE;
    if (index == 0 && !pmon_schema_is_split(schema) &&
        (pmon_text_equal(name, PMON_TITLE_CPU) || pmon_text_equal(name, PMON_TITLE_CORE) ||
         pmon_text_equal(name, PMON_TITLE_TID)))
        return TRUE;
    return g_str_has_suffix(name, "]") && strstr(name, " [");
}

static gboolean looks_like_share(char *const *names, const char *name)
{
    for (; *names; names++) {
        if (g_str_has_prefix(name, *names) && pmon_text_starts(name + strlen(*names), " counted"))
            return TRUE;
    }
    return FALSE;
}

static char *value_title(const PmonSchema *schema, char *const *names, guint index)
{
    g_autofree char *unit = pmon_printable(schema->columns[index].unit);
    if (!*unit && !needs_brackets(schema, index, names[index]))
        return g_strdup(names[index]);
    /* A second space says that this is no other column's counted share. */
    gboolean is_set_apart = g_str_equal(unit, "%") && looks_like_share(names, names[index]);
    return g_strdup_printf("%s%s[%s]", names[index], is_set_apart ? "  " : " ", unit);
}

static char *counted_title(const PmonColumn *column, const char *name)
{
    if (!column->core_types)
        return g_strconcat(name, " counted [%]", NULL);
    return g_strdup_printf("%s counted %son %s [%%]", name, column->takes_turns ? "in turns " : "",
                           column->core_types);
}

void pmon_table_titles_append(GString *line, const PmonSchema *schema, char separator)
{
    if (schema->has_wall_time)
        g_string_append_printf(line, PMON_TITLE_TIME "%c", separator);
    g_string_append(line, PMON_TITLE_ELAPSED);
    if (pmon_schema_has_threads(schema))
        g_string_append_printf(line, "%c" PMON_TITLE_TID "%c" PMON_TITLE_THREAD_NAME, separator,
                               separator);
    else if (pmon_schema_is_split(schema))
        pmon_table_text_append(line, separator,
                               schema->entities[0].kind == PMON_ENTITY_CPU ? PMON_TITLE_CPU
                                                                           : PMON_TITLE_CORE);
    g_auto(GStrv) names = list_names(schema);
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *title = value_title(schema, names, i);
        pmon_table_text_append(line, separator, title);
    }
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *title = counted_title(&schema->columns[i], names[i]);
        if (pmon_tells_counted(schema, i))
            pmon_table_text_append(line, separator, title);
    }
}
