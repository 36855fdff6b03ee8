/* Schemas, frames and files for the tests of recordings. */
#pragma once

#include "dataset/dataset.h"
#include "model/request.h"
#include "recording/format.h"

#define FIRST_TIME "2026-01-01T01:00:00.120+01:00"
#define FIRST_WALL_US G_GINT64_CONSTANT(1767225600120000)
#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* g_test_init(), in FIRST_TIME's zone. */
void rig_init(int *argc, char ***argv);
/* In a folder that lasts as long as the test. Interned. */
const char *rig_path(const char *name);
char *rig_read(const char *path);
void rig_append(const char *path, const char *text);

/* @columns are names and units in turn. @ids lists the CPUs or cores; NULL for the whole target.
 * Core N holds CPUs 2N and 2N+1. */
PmonSchema *rig_schema(PmonEntityKind kind, const char *ids, const char *const *columns);
/* A frame of 100 ms. The one that starts at 0 ends at FIRST_TIME. */
PmonFrame rig_frame(const PmonSchema *schema, gint64 start_ms, const PmonCell *cells);
/* What the writer makes of them. */
char *rig_write(PmonFormat format, const PmonSchema *schema, const PmonFrame *frames, guint count);

/* Reads @length bytes of @text as a whole file. NULL on failure. @warnings may be NULL. */
PmonDataset *rig_parse(const char *text, gssize length, char **warnings, GError **error);
/* Every row's end in ms and its values, as in "100:1,- 200:2,3". Interned. */
const char *rig_rows(const PmonDataset *dataset);
