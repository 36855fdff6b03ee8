#include "recording/json_header.h"

#include <glib/gi18n-lib.h>

#include "catalog/titles.h"
#include "model/request.h"
#include "recording/header.h"
#include "recording/json_reasons.h"
#include "recording/json_values.h"

#define VERSION 1

static const char *const axis_names[] = {
    [PMON_AXIS_RATE] = "rate", [PMON_AXIS_SHARE] = "share", [PMON_AXIS_SUCCESS] = "success"};

static void set_text_if_any(JsonObject *object, const char *name, const char *text)
{
    if (text && *text)
        json_object_set_string_member(object, name, text);
}

static void set_verdict_if_any(JsonObject *object, const char *name, PmonVerdict verdict)
{
    if (!verdict.reason)
        return;
    JsonObject *member = json_object_new();
    json_object_set_string_member(member, "status", pmon_verdict_status_name(verdict));
    json_object_set_object_member(member, "reason", pmon_reason_to_json(verdict.reason));
    json_object_set_object_member(object, name, member);
}

static JsonObject *column_to_json(const PmonColumn *column)
{
    JsonObject *object = json_object_new();
    g_autofree char *name = pmon_column_name_with_mode(column);
    json_object_set_string_member(object, "name", name);
    json_object_set_string_member(object, "spec", column->spec);
    json_object_set_string_member(object, "title", column->title);
    json_object_set_string_member(object, "unit", column->unit);
    json_object_set_string_member(object, "scope", pmon_scope_name(column->scope));
    g_autofree char *itself = g_strdup_printf("{%s}", column->spec);
    json_object_set_string_member(object, "formula", column->formula ? column->formula : itself);
    if (column->core_types) {
        json_object_set_string_member(object, "core_types", column->core_types);
        json_object_set_boolean_member(object, "in_turns", column->takes_turns);
    }
    json_object_set_string_member(object, "axis", axis_names[column->axis]);
    json_object_set_boolean_member(object, "is_count", column->is_count);
    json_object_set_string_member(object, "averaging", pmon_averaging_name(column->averaging));
    if (column->not_own)
        json_object_set_boolean_member(object, "whole_machine", TRUE);
    if (column->may_lack_threads)
        json_object_set_boolean_member(object, "may_lack_threads", TRUE);
    set_text_if_any(object, "explanation", column->explanation);
    set_text_if_any(object, "codes", column->codes);
    set_verdict_if_any(object, "uncounted", column->verdict);
    set_verdict_if_any(object, "left_out", column->left_out);
    return object;
}

static JsonArray *entities_to_json(const PmonSchema *schema)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < schema->n_entities; i++) {
        const PmonEntity *entity = &schema->entities[i];
        JsonObject *object = json_object_new();
        if (entity->kind == PMON_ENTITY_CPU)
            json_object_set_int_member(object, "cpu", entity->id);
        if (entity->kind == PMON_ENTITY_THREAD)
            json_object_set_int_member(object, "tid", entity->id);
        if (entity->core != PMON_NO_CORE)
            json_object_set_int_member(object, "core", entity->core);
        if (entity->kind == PMON_ENTITY_CORE && entity->cpus)
            json_object_set_array_member(object, "cpus", pmon_json_from_cpus(entity->cpus));
        json_array_add_object_element(array, object);
    }
    return array;
}

char *pmon_json_header_print(const PmonSchema *schema)
{
    JsonObject *header = json_object_new();
    JsonArray *columns = json_array_new();
    for (guint i = 0; i < schema->n_columns; i++)
        json_array_add_object_element(columns, column_to_json(&schema->columns[i]));
    json_object_set_string_member(header, "format", "perfmonitor");
    json_object_set_int_member(header, "version", VERSION);
    json_object_set_string_member(header, "processor", schema->processor);
    json_object_set_array_member(header, "cpus", pmon_json_from_cpus(schema->cpus));
    json_object_set_array_member(header, "columns", columns);
    json_object_set_boolean_member(header, "share", schema->share);
    if (schema->interval_ms)
        json_object_set_int_member(header, "interval_ms", schema->interval_ms);
    set_text_if_any(header, "command", schema->command);
    set_text_if_any(header, "cgroup", schema->cgroup);
    set_text_if_any(header, "host", schema->host);
    if (pmon_schema_is_split(schema))
        json_object_set_array_member(header, "entities", entities_to_json(schema));
    return pmon_json_print_object(header);
}

char *pmon_json_units_print(const PmonSchema *schema)
{
    g_autoptr(JsonArray) units = json_array_new();
    for (guint i = 0; i < schema->n_columns; i++)
        json_array_add_string_element(units, schema->columns[i].unit);
    g_autoptr(JsonNode) root = json_node_init_array(json_node_alloc(), units);
    return pmon_json_print(root);
}

static void take_text(char **text, JsonObject *object, const char *name)
{
    if (!pmon_json_string(object, name))
        return;
    g_free(*text);
    *text = g_strdup(pmon_json_string(object, name));
}

static PmonVerdict verdict_member(JsonObject *object, const char *name)
{
    JsonObject *member = pmon_json_as_object(json_object_get_member(object, name));
    if (!member)
        return PMON_VERDICT_OK;
    JsonObject *reason = pmon_json_as_object(json_object_get_member(member, "reason"));
    return pmon_verdict_from_file(pmon_json_string(member, "status"),
                                  pmon_reason_from_json(reason));
}

static void read_meaning(PmonColumn *column, JsonObject *object)
{
    take_text(&column->spec, object, "spec");
    take_text(&column->title, object, "title");
    take_text(&column->formula, object, "formula");
    take_text(&column->explanation, object, "explanation");
    take_text(&column->codes, object, "codes");
    g_autofree char *itself = g_strdup_printf("{%s}", column->spec);
    if (!g_strcmp0(column->formula, itself))
        g_clear_pointer(&column->formula, g_free);
    /* A mode that the spec did not ask for is the kernel's doing. */
    column->user_only =
        g_str_has_suffix(column->name, ":u") && !g_str_has_prefix(column->spec, column->name);
    if (column->user_only)
        column->name[strlen(column->name) - strlen(":u")] = '\0';
    for (PmonScope scope = PMON_SCOPE_THREAD; scope <= PMON_SCOPE_SYSTEM; scope++)
        if (!g_strcmp0(pmon_json_string(object, "scope"), pmon_scope_name(scope)))
            column->scope = scope;
    for (PmonAxis axis = 0; axis < G_N_ELEMENTS(axis_names); axis++)
        if (!g_strcmp0(pmon_json_string(object, "axis"), axis_names[axis]))
            column->axis = axis;
    column->is_count = pmon_json_boolean(object, "is_count", column->is_count);
    column->not_own = pmon_json_boolean(object, "whole_machine", FALSE);
    column->may_lack_threads = pmon_json_boolean(object, "may_lack_threads", FALSE);
}

static PmonAveraging averaging_named(const char *name)
{
    PmonAveraging averaging = 0;
    while (averaging < PMON_AVERAGE_OF_ROWS && !g_str_equal(name, pmon_averaging_name(averaging)))
        averaging++;
    return averaging;
}

static void read_averagings(PmonSchema *schema, JsonArray *columns)
{
    g_autoptr(PmonSchema) guessed = NULL;
    for (guint i = 0; i < schema->n_columns; i++) {
        const char *name = pmon_json_string(json_array_get_object_element(columns, i), "averaging");
        /* Older headers tell no more of it than a table does. */
        if (!name && !guessed) {
            guessed = pmon_schema_copy(schema);
            pmon_titles_fill_in(guessed->columns, guessed->n_columns);
        }
        schema->columns[i].averaging = name ? averaging_named(name) : guessed->columns[i].averaging;
    }
}

static gboolean read_column(PmonSchema *schema, JsonObject *object, const PmonLines *lines,
                            GError **error)
{
    if (!object || !pmon_json_string(object, "name"))
        return pmon_lines_fail(lines, error, _("A column has no name."));
    const char *unit = pmon_json_string(object, "unit");
    PmonColumn *column = pmon_header_add_column(schema, pmon_json_string(object, "name"),
                                                unit ? unit : "", lines, error);
    if (!column)
        return FALSE;
    read_meaning(column, object);
    g_autofree char *types = NULL;
    take_text(&types, object, "core_types");
    column->core_types = g_intern_string(types);
    column->takes_turns = pmon_json_boolean(object, "in_turns", !types && schema->share);
    schema->share |= column->takes_turns;
    column->verdict = verdict_member(object, "uncounted");
    column->left_out = verdict_member(object, "left_out");
    return TRUE;
}

static gboolean read_entity(JsonObject *object, PmonEntity *entity)
{
    if (!object)
        return FALSE;
    int cpu = pmon_json_as_index(json_object_get_member(object, "cpu"), PMON_MAX_CPUS - 1);
    int core = pmon_json_as_index(json_object_get_member(object, "core"), PMON_MAX_CPUS - 1);
    int tid = pmon_json_as_index(json_object_get_member(object, "tid"), G_MAXINT - 1);
    if (cpu < 0 && core < 0) {
        *entity = (PmonEntity){.kind = PMON_ENTITY_THREAD, .id = tid, .core = PMON_NO_CORE};
        return tid >= 0;
    }
    *entity = (PmonEntity){
        .kind = cpu < 0 ? PMON_ENTITY_CORE : PMON_ENTITY_CPU,
        .id = cpu < 0 ? core : cpu,
        .core = core < 0 ? PMON_NO_CORE : core,
        .cpus = pmon_json_cpus(object, "cpus"),
    };
    return TRUE;
}

/* The rows decide which there are, so one that makes no sense is only left out. */
static void read_entities(PmonSchema *schema, JsonObject *header)
{
    JsonArray *list = pmon_json_as_array(json_object_get_member(header, "entities"));
    guint count =
        MIN(list ? json_array_get_length(list) : 0, PMON_MAX_FILE_CELLS / schema->n_columns);
    schema->entities = g_renew(PmonEntity, schema->entities, count);
    schema->verdicts = g_new0(PmonVerdict, (gsize)count * schema->n_columns);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < count; i++) {
        PmonEntity *entity = &schema->entities[schema->n_entities];
        if (!read_entity(pmon_json_as_object(json_array_get_element(list, i)), entity))
            continue;
        if (entity->kind != schema->entities[0].kind ||
            !g_hash_table_add(listed, GINT_TO_POINTER(entity->id))) {
            g_clear_pointer(&entity->cpus, g_array_unref);
            continue;
        }
        schema->n_entities++;
    }
}

static gboolean is_newer(JsonObject *header)
{
    JsonNode *version = json_object_get_member(header, "version");
    return !g_strcmp0(pmon_json_string(header, "format"), "perfmonitor") && version &&
           JSON_NODE_HOLDS_VALUE(version) && json_node_get_double(version) > VERSION;
}

PmonSchema *pmon_json_header_read(const PmonLines *lines, GError **error)
{
    if (!pmon_header_check_text(lines, error))
        return NULL;
    g_autoptr(JsonObject) header = pmon_json_parse_object(lines->text);
    if (header && is_newer(header)) {
        pmon_lines_fail(lines, error,
                        _("The recording has a newer format. Open it with a newer PerfMonitor."));
        return NULL;
    }
    JsonArray *columns =
        header ? pmon_json_as_array(json_object_get_member(header, "columns")) : NULL;
    if (!columns || !json_array_get_length(columns)) {
        pmon_lines_fail(lines, error,
                        _("This is not a recording: JSON Lines must start with an object "
                          "that lists the columns, all on one line."));
        return NULL;
    }
    g_autoptr(PmonSchema) schema = pmon_schema_new(0, 0);
    schema->share = pmon_json_boolean(header, "share", FALSE);
    for (guint i = 0; i < json_array_get_length(columns); i++) {
        if (!read_column(schema, pmon_json_as_object(json_array_get_element(columns, i)), lines,
                         error))
            return NULL;
    }
    read_averagings(schema, columns);
    read_entities(schema, header);
    take_text(&schema->processor, header, "processor");
    take_text(&schema->command, header, "command");
    take_text(&schema->cgroup, header, "cgroup");
    take_text(&schema->host, header, "host");
    for (guint i = 0; i < schema->n_columns; i++)
        schema->columns[i].of_cgroup = schema->cgroup != NULL;
    schema->cpus = pmon_json_cpus(header, "cpus");
    int interval_ms =
        pmon_json_as_index(json_object_get_member(header, "interval_ms"), PMON_MAX_INTERVAL_MS);
    schema->interval_ms = MAX(interval_ms, 0);
    return g_steal_pointer(&schema);
}
