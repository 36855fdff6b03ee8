/* Members of the objects in the vendors' files, in any letter case. */
#pragma once

#include <json-glib/json-glib.h>

#define PMON_VENDOR_LIST_LIMIT (32 << 20)

/* NULL if there is none. */
JsonNode *pmon_json_member(JsonObject *object, const char *key);
/* Empty unless it is a string. */
const char *pmon_json_text(JsonObject *object, const char *key);
/* A number, or a string of one; else NAN. */
double pmon_json_number(JsonObject *object, const char *key);
/* NULL unless it is an object. */
JsonObject *pmon_json_object(JsonObject *object, const char *key);
/* The objects in @node, if that is an array. @node may be NULL. */
GPtrArray *pmon_json_objects(JsonNode *node);
/* NULL, with an error that names @path, unless @text is JSON. */
JsonNode *pmon_json_parse_file(const char *path, const char *text, GError **error);
