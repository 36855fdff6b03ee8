#include "recording/json_values.h"

#include "model/json_guard.h"
#include "model/printable.h"

JsonNode *pmon_json_parse(const char *text)
{
    gboolean is_safe =
        g_utf8_validate(text, -1, NULL) && pmon_json_is_shallow(text, PMON_JSON_MAX_DEPTH);
    return is_safe ? json_from_string(text, NULL) : NULL;
}

JsonObject *pmon_json_parse_object(const char *text)
{
    g_autoptr(JsonNode) root = pmon_json_parse(text);
    return pmon_json_as_object(root) ? json_node_dup_object(root) : NULL;
}

char *pmon_json_print(JsonNode *node)
{
    /* JSON-GLib escapes only some control characters. */
    char *text = json_to_string(node, FALSE);
    pmon_make_printable(&text);
    return text;
}

char *pmon_json_print_object(JsonObject *object)
{
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, object);
    return pmon_json_print(root);
}

static gboolean holds(JsonNode *node, GType type)
{
    return node && json_node_get_value_type(node) == type;
}

const char *pmon_json_as_string(JsonNode *node)
{
    return holds(node, G_TYPE_STRING) ? json_node_get_string(node) : NULL;
}

JsonObject *pmon_json_as_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

JsonArray *pmon_json_as_array(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
}

int pmon_json_as_index(JsonNode *node, int max)
{
    gint64 number = holds(node, G_TYPE_INT64) ? json_node_get_int(node) : -1;
    return number >= 0 && number <= max ? (int)number : -1;
}

const char *pmon_json_string(JsonObject *object, const char *name)
{
    return pmon_json_as_string(json_object_get_member(object, name));
}

gboolean pmon_json_boolean(JsonObject *object, const char *name, gboolean fallback)
{
    JsonNode *node = json_object_get_member(object, name);
    return holds(node, G_TYPE_BOOLEAN) ? json_node_get_boolean(node) : fallback;
}

PmonCpus *pmon_json_cpus(JsonObject *object, const char *name)
{
    JsonArray *list = pmon_json_as_array(json_object_get_member(object, name));
    g_autoptr(PmonCpus) cpus = pmon_cpus_new();
    for (guint i = 0; list && i < json_array_get_length(list); i++) {
        int cpu = pmon_json_as_index(json_array_get_element(list, i), PMON_MAX_CPUS - 1);
        if (cpu >= 0)
            pmon_cpus_add(cpus, cpu);
    }
    return cpus->len ? g_steal_pointer(&cpus) : NULL;
}

JsonArray *pmon_json_from_cpus(const PmonCpus *cpus)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; cpus && i < cpus->len; i++)
        json_array_add_int_element(array, pmon_cpus_at(cpus, i));
    return array;
}
