/* What the headers of all formats share. A header is read into a schema that has only such
 * entities as it lists. */
#pragma once

#include "model/schema.h"
#include "recording/lines.h"

/* Entities times columns. */
#define PMON_MAX_FILE_CELLS 16384

/* With what @name and @unit alone suggest. Valid until the next is added; NULL if there are too
 * many. */
PmonColumn *pmon_header_add_column(PmonSchema *header, const char *name, const char *unit,
                                   const PmonLines *lines, GError **error);
/* Which also decides whether it is a count. */
void pmon_header_set_unit(PmonColumn *column, const char *unit);
/* The schema for the kinds and IDs of @entities. Without any it has those that the header lists, or
 * else the whole target. */
PmonSchema *pmon_header_make_schema(const PmonSchema *header, const PmonEntity *entities,
                                    guint n_entities);
/* Adds the IDs of @schema's entities to the set @seen. Returns a warning the first time that a
 * recording of them all is more than a reader takes; else NULL. */
char *pmon_header_warn_of_size(GHashTable *seen, const PmonSchema *schema);
/* Fails unless the current line is UTF-8. */
gboolean pmon_header_check_text(const PmonLines *lines, GError **error);
