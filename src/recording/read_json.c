/* Recordings in JSON Lines. JSON-GLib reads the header. The rows are flat and come by the million,
 * so they are scanned in place, without building a tree for each. */
#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "model/json_guard.h"
#include "model/request.h"
#include "recording/cells.h"
#include "recording/json_header.h"
#include "recording/rows.h"

#define MAX_DEPTH 16

static const char *string_member(JsonObject *object, const char *name)
{
    JsonNode *node = json_object_get_member(object, name);
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

static void take_text(char **text, JsonObject *object, const char *name)
{
    if (!string_member(object, name))
        return;
    g_free(*text);
    *text = g_utf8_make_valid(string_member(object, name), -1);
}

static gboolean read_column(PmonRows *rows, JsonNode *node, GError **error)
{
    JsonObject *object = JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
    if (!object || !string_member(object, "name"))
        return pmon_lines_fail(rows->lines, error, _("A column has no name."));
    const char *unit = string_member(object, "unit");
    g_autofree char *valid_unit = g_utf8_make_valid(unit ? unit : "", -1);
    g_autofree char *name = g_utf8_make_valid(string_member(object, "name"), -1);
    PmonColumn *column = pmon_rows_add_event(rows, name, valid_unit, error);
    if (!column)
        return FALSE;
    take_text(&column->spec, object, "spec");
    take_text(&column->title, object, "title");
    take_text(&column->formula, object, "formula");
    if (string_member(object, "core_types")) {
        g_autofree char *types = g_utf8_make_valid(string_member(object, "core_types"), -1);
        JsonNode *turns = json_object_get_member(object, "in_turns");
        column->core_types = g_intern_string(types);
        column->takes_turns = turns && JSON_NODE_HOLDS_VALUE(turns) && json_node_get_boolean(turns);
    }
    for (PmonScope scope = PMON_SCOPE_THREAD; scope <= PMON_SCOPE_SYSTEM; scope++)
        if (g_strcmp0(string_member(object, "scope"), pmon_scope_name(scope)) == 0)
            column->scope = scope;
    return TRUE;
}

static gboolean read_header(PmonRows *rows, GError **error)
{
    const char *text = rows->lines->text;
    if (!g_utf8_validate(text, -1, NULL))
        return pmon_lines_fail(rows->lines, error,
                               _("The header is not UTF-8 text. Save the file as UTF-8."));
    g_autoptr(JsonNode) root =
        pmon_json_is_shallow(text, MAX_DEPTH) ? json_from_string(text, NULL) : NULL;
    JsonObject *header = root && JSON_NODE_HOLDS_OBJECT(root) ? json_node_get_object(root) : NULL;
    JsonNode *version = header ? json_object_get_member(header, "version") : NULL;
    JsonNode *columns = header ? json_object_get_member(header, "columns") : NULL;
    if (version && JSON_NODE_HOLDS_VALUE(version) &&
        g_strcmp0(string_member(header, "format"), "perfmonitor") == 0 &&
        json_node_get_double(version) > PMON_RECORDING_VERSION)
        return pmon_lines_fail(rows->lines, error,
                               _("The recording has a newer format. Open it with a newer "
                                 "PerfMonitor."));
    JsonArray *list =
        columns && JSON_NODE_HOLDS_ARRAY(columns) ? json_node_get_array(columns) : NULL;
    if (!list || !json_array_get_length(list))
        return pmon_lines_fail(rows->lines, error,
                               _("This is not a recording: JSON Lines must start with an object "
                                 "that lists the columns, all on one line."));
    for (guint i = 0; i < json_array_get_length(list); i++)
        if (!read_column(rows, json_array_get_element(list, i), error))
            return FALSE;
    return TRUE;
}

static gboolean take(char **at, char expected)
{
    while (**at == ' ' || **at == '\t')
        ++*at;
    if (**at != expected)
        return FALSE;
    *at += expected != '\0';
    return TRUE;
}

/* Ends the string in place; escapes stay as they are. NULL if there is none. */
static char *take_string(char **at)
{
    if (!take(at, '"'))
        return NULL;
    char *start = *at, *end = start;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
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

static gboolean skip_value(char **at)
{
    for (int depth = 0; **at;) {
        if (**at == '"') {
            if (!take_string(at))
                return FALSE;
            continue;
        }
        if (!depth && (**at == ',' || **at == '}'))
            return TRUE;
        depth += (**at == '[' || **at == '{') - (**at == ']' || **at == '}');
        ++*at;
    }
    return FALSE;
}

typedef struct {
    PmonRow row;
    gboolean has_values, has_counted;
    double values[PMON_MAX_COLUMNS], counted[PMON_MAX_COLUMNS];
    PmonCell cells[PMON_MAX_COLUMNS];
} Scan;

static gboolean take_member(char **at, Scan *scan, guint n_events)
{
    const char *key = take_string(at);
    if (!key || !take(at, ':'))
        return FALSE;
    if (g_str_equal(key, "elapsed_s"))
        return take_number(at, &scan->row.elapsed_s);
    if (g_str_equal(key, "values"))
        return scan->has_values = take_numbers(at, scan->values, n_events);
    if (g_str_equal(key, "counted"))
        return scan->has_counted = take_numbers(at, scan->counted, n_events);
    if (g_str_equal(key, "cpu"))
        return scan->row.has_cpu = take_number(at, &scan->row.cpu);
    if (g_str_equal(key, "time"))
        scan->row.time = take_string(at);
    return skip_value(at);
}

static gboolean scan_row(char *at, Scan *scan, guint n_events)
{
    scan->row = (PmonRow){.elapsed_s = NAN, .cpu = NAN, .cells = scan->cells};
    scan->has_values = scan->has_counted = FALSE;
    if (!take(&at, '{'))
        return FALSE;
    do {
        if (!take_member(&at, scan, n_events))
            return FALSE;
    } while (take(&at, ','));
    if (!take(&at, '}') || !take(&at, '\0') || !scan->has_values)
        return FALSE;
    for (guint i = 0; i < n_events; i++)
        scan->cells[i] =
            (PmonCell){scan->values[i], scan->has_counted ? scan->counted[i] / 100 : 1};
    return TRUE;
}

gboolean pmon_read_json_lines(PmonRows *rows, GError **error)
{
    PmonLines *lines = rows->lines;
    if (!read_header(rows, error))
        return FALSE;
    g_autofree Scan *scan = g_new0(Scan, 1);
    gboolean per_cpu = FALSE;
    while (pmon_lines_next(lines, error)) {
        if (!lines->text)
            return TRUE;
        if (!*g_strchomp(lines->text))
            continue;
        if (lines->last && !g_str_has_suffix(lines->text, "}")) {
            pmon_rows_warn_cut_off(rows);
            return TRUE;
        }
        if (!scan_row(lines->text, scan, rows->events->len))
            return pmon_lines_fail(lines, error,
                                   _("A row must be one JSON object whose “values” has a number "
                                     "or null for each of the %u columns."),
                                   rows->events->len);
        if (!rows->recording->n_rows)
            per_cpu = scan->row.has_cpu;
        if (per_cpu != scan->row.has_cpu)
            return pmon_lines_fail(lines, error, _("Either every row has “cpu”, or none."));
        if (!pmon_rows_add(rows, &scan->row, error))
            return FALSE;
    }
    return FALSE;
}
