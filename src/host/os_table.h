/* The text of a /proc file, split into lines and fields. Its buffers are reused. */
#pragma once

#include "host/host.h"

typedef struct {
    char *path;
    GString *text;
    GArray *fields;      /* of const char *, into text */
    GArray *line_starts; /* of guint, into fields, with one more for the end */
} PmonOsTable;

/* For the file @name under the host's root, which is yet to be read. */
void pmon_os_table_init(PmonOsTable *table, const PmonHost *host, const char *name);
void pmon_os_table_clear(PmonOsTable *table);
/* Returns 0, or errno with the table left empty. */
int pmon_os_table_read(PmonOsTable *table);

guint pmon_os_table_lines(const PmonOsTable *table);
guint pmon_os_table_width(const PmonOsTable *table, guint line);
/* Empty where there is no such field. */
const char *pmon_os_table_field(const PmonOsTable *table, guint line, guint field);
/* Adds the field to @sum. FALSE if it is not a whole number. */
gboolean pmon_os_table_add(const PmonOsTable *table, guint line, guint field, guint64 *sum);
