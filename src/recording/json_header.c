#include "recording/json_header.h"

#include "recording/json_reasons.h"
#include "recording/json_values.h"

static const char *const axis_names[] = {
    [PMON_AXIS_RATE] = "rate", [PMON_AXIS_SHARE] = "share", [PMON_AXIS_SUCCESS] = "success"};

static void set_text_if_any(JsonObject *object, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_string_member(object, name, valid);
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

static JsonArray *cpus_to_json(const PmonCpus *cpus)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; cpus && i < cpus->len; i++)
        json_array_add_int_element(array, pmon_cpus_at(cpus, i));
    return array;
}

static JsonObject *column_to_json(const PmonColumn *column)
{
    JsonObject *object = json_object_new();
    g_autofree char *name = g_strconcat(column->name, column->user_only ? ":u" : "", NULL);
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
    if (column->not_own)
        json_object_set_boolean_member(object, "whole_machine", TRUE);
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
        if (entity->core != PMON_NO_CORE)
            json_object_set_int_member(object, "core", entity->core);
        if (entity->kind == PMON_ENTITY_CORE && entity->cpus)
            json_object_set_array_member(object, "cpus", cpus_to_json(entity->cpus));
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
    json_object_set_int_member(header, "version", PMON_RECORDING_VERSION);
    json_object_set_string_member(header, "processor", schema->processor);
    json_object_set_array_member(header, "cpus", cpus_to_json(schema->cpus));
    json_object_set_array_member(header, "columns", columns);
    json_object_set_boolean_member(header, "share", schema->share);
    if (schema->interval_ms)
        json_object_set_int_member(header, "interval_ms", schema->interval_ms);
    set_text_if_any(header, "command", schema->command);
    if (pmon_schema_is_split(schema))
        json_object_set_array_member(header, "entities", entities_to_json(schema));
    return pmon_json_print_object(header);
}
