/* Vendors' data in ../shared/data, which is not part of the project. */
#pragma once

#include <json-glib/json-glib.h>

/* NULL, with the test skipped, where the file is absent. */
char *shared_file(const char *folder, const char *name);

/* The events in one of Intel's lists, read without the product's code. */
JsonArray *listed_events(const char *path);
const char *listed_text(JsonObject *event, const char *key);
guint64 listed_config(JsonObject *event);
guint64 listed_config1(JsonObject *event);
