#include "catalog/json_fields.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/error.h"
#include "model/json_guard.h"
#include "model/text.h"

#define MAX_NESTING 32

JsonNode *pmon_json_member(JsonObject *object, const char *key)
{
    JsonNode *node = json_object_get_member(object, key);
    JsonObjectIter iter;
    json_object_iter_init(&iter, object);
    for (const char *name; !node && json_object_iter_next(&iter, &name, &node);) {
        if (!pmon_text_equal(name, key))
            node = NULL;
    }
    return node;
}

const char *pmon_json_text(JsonObject *object, const char *key)
{
    JsonNode *node = pmon_json_member(object, key);
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : "";
}

double pmon_json_number(JsonObject *object, const char *key)
{
    JsonNode *node = pmon_json_member(object, key);
    GType type = node ? json_node_get_value_type(node) : G_TYPE_INVALID;
    if (type == G_TYPE_INT64 || type == G_TYPE_DOUBLE)
        return json_node_get_double(node);
    const char *text = pmon_json_text(object, key);
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end > text && !*end ? number : NAN;
}

JsonObject *pmon_json_object(JsonObject *object, const char *key)
{
    JsonNode *node = pmon_json_member(object, key);
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}

GPtrArray *pmon_json_objects(JsonNode *node)
{
    GPtrArray *objects = g_ptr_array_new();
    JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
    for (guint i = 0; array && i < json_array_get_length(array); i++) {
        JsonNode *element = json_array_get_element(array, i);
        if (JSON_NODE_HOLDS_OBJECT(element))
            g_ptr_array_add(objects, json_node_get_object(element));
    }
    return objects;
}

JsonNode *pmon_json_parse_file(const char *path, const char *text, GError **error)
{
    if (!pmon_json_is_shallow(text, MAX_NESTING)) {
        pmon_fail(error, _("%s is not valid JSON, or is nested more than %d deep."), path,
                  MAX_NESTING);
        return NULL;
    }
    g_autoptr(JsonParser) parser = json_parser_new();
    g_autoptr(GError) syntax = NULL;
    if (!json_parser_load_from_data(parser, text, -1, &syntax)) {
        gsize skipped = g_str_has_prefix(syntax->message, "<data>:") ? strlen("<data>:") : 0;
        pmon_fail(error, _("%s is not valid JSON: %s"), path, syntax->message + skipped);
        return NULL;
    }
    JsonNode *root = json_parser_get_root(parser);
    return root ? json_node_ref(root) : json_node_new(JSON_NODE_NULL);
}
