/* Rows come by the million, so they are scanned in place, without building a tree for each. */
#include "recording/json_rows.h"

#include <glib/gi18n-lib.h>

#include "model/request.h"
#include "recording/cells.h"
#include "recording/json_reasons.h"
#include "recording/json_values.h"

/* The members of one row. */
typedef struct {
    PmonRow row;
    gboolean has_values, has_weights, has_excess;
    char *statuses, *reasons, *units; /* where they begin in the line, or NULL */
    const char *name;                 /* a thread's, as JSON */
    gsize name_length;
} Members;

struct PmonJsonRows {
    PmonLines *lines;
    guint n_columns;
    PmonEntityKind listed_kind; /* what a row that names an entity is about */
    PmonEntityKind first_kind;
    gboolean needs_weights;
    PmonJsonReasons *reasons;
    double values[PMON_MAX_COLUMNS], counted[PMON_MAX_COLUMNS];
    double weights[PMON_MAX_COLUMNS], excess[PMON_MAX_COLUMNS];
    PmonCell cells[PMON_MAX_COLUMNS];
};

static gboolean take(char **at, char expected)
{
    while (**at == ' ' || **at == '\t')
        ++*at;
    if (**at != expected)
        return FALSE;
    *at += expected != '\0';
    return TRUE;
}

/* The closing quote, or else the end of the line. */
static char *end_of_string(char *inside)
{
    while (*inside && *inside != '"')
        inside += *inside == '\\' && inside[1] ? 2 : 1;
    return inside;
}

/* Ends the string in place; escapes stay as they are. NULL if there is none. */
static char *take_string(char **at)
{
    if (!take(at, '"'))
        return NULL;
    char *start = *at, *end = end_of_string(start);
    if (!*end)
        return NULL;
    *end = '\0';
    *at = end + 1;
    return start;
}

/* Or null, as NAN. */
static gboolean take_number(char **at, double *value)
{
    take(at, '\0');
    char *start = *at;
    while (g_ascii_isalnum(**at) || **at == '.' || **at == '-' || **at == '+')
        ++*at;
    char after = **at;
    **at = '\0';
    gboolean read = *start && pmon_cell_number(start, &(char){'.'}, value) == PMON_NUMBER_OK;
    **at = after;
    return read;
}

static gboolean take_numbers(char **at, double *values, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!take(at, i ? ',' : '[') || !take_number(at, &values[i]))
            return FALSE;
    return take(at, ']');
}

/* Stops at the comma or bracket that follows it, and changes nothing. */
static gboolean skip_value(char **at)
{
    for (int depth = 0; **at; ++*at) {
        if (**at == '"')
            *at = end_of_string(*at + 1);
        if (!**at)
            break;
        if (!depth && (**at == ',' || **at == '}' || **at == ']'))
            return TRUE;
        depth += (**at == '[' || **at == '{') - (**at == ']' || **at == '}');
    }
    return FALSE;
}

static gboolean is_closed(char *at)
{
    if (!g_str_has_suffix(at, "}"))
        return FALSE;
    take(&at, '{');
    do {
        if (!skip_value(&at))
            return FALSE;
    } while (take(&at, ','));
    return TRUE;
}

/* Most differ in the first letter, which saves a call. */
static gboolean is_key(const char *key, const char *name)
{
    return *key == *name && g_str_equal(key, name);
}

static const char *entity_key(const PmonJsonRows *json)
{
    return json->listed_kind == PMON_ENTITY_CORE     ? "core"
           : json->listed_kind == PMON_ENTITY_THREAD ? "tid"
                                                     : "cpu";
}

static gboolean take_member(char **at, PmonJsonRows *json, Members *members)
{
    const char *key = take_string(at);
    if (!key || !take(at, ':'))
        return FALSE;
    if (is_key(key, "elapsed_s")) {
        members->row.elapsed_text = *at;
        return take_number(at, &members->row.elapsed_s);
    }
    if (is_key(key, "values"))
        return members->has_values = take_numbers(at, json->values, json->n_columns);
    if (is_key(key, "counted"))
        return members->row.has_counted = take_numbers(at, json->counted, json->n_columns);
    if (is_key(key, "weights"))
        return members->has_weights = take_numbers(at, json->weights, json->n_columns);
    if (is_key(key, "excess"))
        return members->has_excess = take_numbers(at, json->excess, json->n_columns);
    if (is_key(key, entity_key(json))) {
        members->row.kind = json->listed_kind;
        return take_number(at, &members->row.id);
    }
    if (json->listed_kind == PMON_ENTITY_THREAD && is_key(key, "thread_name")) {
        members->name = *at;
        gboolean is_whole = skip_value(at);
        members->name_length = *at - members->name;
        return is_whole;
    }
    if (is_key(key, "time"))
        members->row.time = take_string(at);
    else if (is_key(key, "statuses"))
        members->statuses = *at;
    else if (is_key(key, "reasons"))
        members->reasons = *at;
    else if (is_key(key, "units"))
        members->units = *at;
    return skip_value(at);
}

static gboolean scan_row(char *at, PmonJsonRows *json, Members *members)
{
    if (!take(&at, '{'))
        return FALSE;
    do {
        if (!take_member(&at, json, members))
            return FALSE;
    } while (take(&at, ','));
    return take(&at, '}') && take(&at, '\0') && members->has_values;
}

/* The next element of a list, ended in place. @at begins before the list, and is NULL after it. */
static char *take_element(char **at, gboolean is_first)
{
    char *start = *at, *end = NULL;
    if (start && (!is_first || take(&start, '[')))
        end = start;
    *at = NULL;
    if (!end || !skip_value(&end))
        return NULL;
    if (*end == ',')
        *at = end + 1;
    *end = '\0';
    return g_strstrip(start);
}

static void make_cells(PmonJsonRows *json, Members *members)
{
    guint n_to_explain = 0;
    for (guint i = 0; i < json->n_columns; i++) {
        gboolean is_partial = members->row.has_counted && !isnan(json->counted[i]);
        json->cells[i] = (PmonCell){.value = json->values[i],
                                    .counted = is_partial ? json->counted[i] / 100 : 1};
        n_to_explain = isnan(json->values[i]) ? i + 1 : n_to_explain;
    }
    for (guint i = 0; i < n_to_explain; i++) {
        char *status = take_element(&members->statuses, i == 0);
        char *reason = take_element(&members->reasons, i == 0);
        if (isnan(json->values[i]))
            json->cells[i] = pmon_cell_absent(pmon_verdict_from_file(
                status ? take_string(&status) : NULL,
                reason && *reason == '{' ? pmon_json_reasons_parse(json->reasons, reason) : NULL));
    }
}

static float as_float(double number)
{
    return fabs(number) <= FLT_MAX ? (float)number : 0;
}

/* A file may have lost its weights in another program, but not in only some rows. */
static gboolean weigh_cells(PmonJsonRows *json, const Members *members, PmonRows *rows,
                            GError **error)
{
    if (!members->has_weights && pmon_rows_count(rows))
        return pmon_lines_fail(json->lines, error, _("Either every row has “%s”, or none."),
                               "weights");
    if (!members->has_weights) {
        pmon_rows_forgo_weights(rows);
        json->needs_weights = FALSE;
        return TRUE;
    }
    for (guint i = 0; i < json->n_columns; i++) {
        json->cells[i].weight = as_float(json->weights[i]);
        json->cells[i].excess = members->has_excess ? as_float(json->excess[i]) : 0;
    }
    return TRUE;
}

static void learn_units(const PmonJsonRows *json, char *list, PmonRows *rows)
{
    for (guint i = 0; list && i < json->n_columns; i++) {
        const char *element = take_element(&list, i == 0);
        g_autoptr(JsonNode) unit = element ? pmon_json_parse(element) : NULL;
        if (pmon_json_as_string(unit))
            pmon_rows_set_unit(rows, i, pmon_json_as_string(unit));
    }
}

gboolean pmon_json_rows_read(PmonJsonRows *json, PmonRows *rows, GError **error)
{
    PmonLines *lines = json->lines;
    if (!*g_strchomp(lines->text)) {
        if (!lines->ended)
            pmon_lines_put_back(lines);
        return TRUE;
    }
    if (lines->last && !is_closed(lines->text)) {
        pmon_lines_put_back_cut_off(lines);
        return TRUE;
    }
    Members members = {.row = {.elapsed_s = NAN, .id = NAN, .cells = json->cells}};
    if (!scan_row(lines->text, json, &members))
        return pmon_lines_fail(lines, error,
                               _("A row must be one JSON object whose “values” has a number "
                                 "or null for each of the %u columns."),
                               json->n_columns);
    if (!pmon_rows_count(rows))
        json->first_kind = members.row.kind;
    if (members.row.kind != json->first_kind)
        return pmon_lines_fail(lines, error, _("Either every row has “%s”, or none."),
                               entity_key(json));
    g_autofree char *name_text = g_strndup(members.name, members.name_length);
    g_autoptr(JsonNode) name = name_text ? pmon_json_parse(name_text) : NULL;
    members.row.name = members.row.kind == PMON_ENTITY_THREAD ? pmon_json_as_string(name) : NULL;
    make_cells(json, &members);
    if (json->needs_weights && !weigh_cells(json, &members, rows, error))
        return FALSE;
    learn_units(json, members.units, rows);
    return pmon_rows_add(rows, &members.row, error);
}

PmonJsonRows *pmon_json_rows_new(const PmonSchema *header, PmonLines *lines)
{
    PmonJsonRows *json = g_new0(PmonJsonRows, 1);
    json->lines = lines;
    json->n_columns = header->n_columns;
    json->listed_kind = header->n_entities ? header->entities[0].kind : PMON_ENTITY_CPU;
    json->needs_weights = pmon_schema_has_weights(header);
    json->reasons = pmon_json_reasons_new();
    return json;
}

void pmon_json_rows_free(PmonJsonRows *json)
{
    pmon_json_reasons_free(json->reasons);
    g_free(json);
}
