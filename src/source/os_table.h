/* The text of a /proc file, split into lines and fields. Its buffers are reused. */
#pragma once

#include <glib.h>

typedef struct {
    GString *text;
    GArray *fields;      /* of const char *, into text */
    GArray *line_starts; /* of guint, into fields, with one more for the end */
} PmonOsTable;

void pmon_os_table_init(PmonOsTable *table);
void pmon_os_table_clear(PmonOsTable *table);
/* Returns 0, or errno with the table left empty. */
int pmon_os_table_read(PmonOsTable *table, const char *path);

guint pmon_os_table_lines(const PmonOsTable *table);
guint pmon_os_table_width(const PmonOsTable *table, guint line);
/* Empty where there is no such field. */
const char *pmon_os_table_field(const PmonOsTable *table, guint line, guint field);
/* Adds the field to @sum. FALSE if it is not a whole number. */
gboolean pmon_os_table_add(const PmonOsTable *table, guint line, guint field, guint64 *sum);
