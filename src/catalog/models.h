/* Built-in data about processor models. */
#pragma once

#include "host/built_in.h"
#include "host/machine.h"
#include "model/key_file.h"

/* @path lies under data/. NULL if there is no such file. */
PmonKeyFile *pmon_built_in_file(const char *path);

/* Whether any of @patterns names the core type. A pattern is a shell pattern for the processor's
 * id, with or without its stepping, and may end in @PMU. */
gboolean pmon_model_matches(const char *patterns, const PmonCoreType *type);
/* The first key in @group of models.ini that names the core type, or NULL. Interned. */
const char *pmon_model_lookup(const char *group, const PmonCoreType *type);
/* The patterns under @key in @group of models.ini, or NULL. */
char *pmon_model_patterns(const char *group, const char *key);
gboolean pmon_model_is_intel(const PmonCoreType *type);
