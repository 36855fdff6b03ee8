/* Members of JSON objects that anybody may have written. A wrong type counts as absent. */
#pragma once

#include <json-glib/json-glib.h>

#include "model/cpus.h"

#define PMON_JSON_MAX_DEPTH 16

/* NULL unless @text is one value, in UTF-8, that nests at most PMON_JSON_MAX_DEPTH deep. */
JsonNode *pmon_json_parse(const char *text);
JsonObject *pmon_json_parse_object(const char *text);
/* One printable line. */
char *pmon_json_print(JsonNode *node);
/* Takes @object. */
char *pmon_json_print_object(JsonObject *object);

/* These take a NULL @node, and give NULL for another type. */
const char *pmon_json_as_string(JsonNode *node);
JsonObject *pmon_json_as_object(JsonNode *node);
JsonArray *pmon_json_as_array(JsonNode *node);
/* -1 unless it is a whole number from 0 to @max. */
int pmon_json_as_index(JsonNode *node, int max);

const char *pmon_json_string(JsonObject *object, const char *name);
gboolean pmon_json_boolean(JsonObject *object, const char *name, gboolean fallback);
/* A list of CPU numbers. NULL if it has none. */
PmonCpus *pmon_json_cpus(JsonObject *object, const char *name);
/* The other way round. @cpus may be NULL. */
JsonArray *pmon_json_from_cpus(const PmonCpus *cpus);
