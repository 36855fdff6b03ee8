/* The text of a /proc file, split into lines and fields. Its buffers are reused. */
#pragma once

#include "host/host.h"
#include "model/reason.h"

/* What a file's lines are about. A device's name is one field, whatever it holds. */
typedef enum {
    PMON_LINES_PLAIN,
    PMON_LINES_OF_INTERFACES, /* the name is field 0 */
    PMON_LINES_OF_DISKS,      /* the name is field 2 */
    PMON_LINES_OF_INTERRUPTS, /* the label is field 0, and the heading names the CPUs */
} PmonLineKind;

typedef struct {
    char *path;
    PmonLineKind kind;
    gboolean tells_identity; /* if so, a read sets the next */
    guint64 identity;        /* differs for a file that was made anew */
    GString *text;
    GArray *fields;      /* of const char *, into text */
    GArray *line_starts; /* of guint, into fields, with one more for the end */
} PmonOsTable;

/* For the file @name under the host's root, which is yet to be read. */
void pmon_os_table_init(PmonOsTable *table, const PmonHost *host, const char *name,
                        PmonLineKind kind);
void pmon_os_table_clear(PmonOsTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonOsTable, pmon_os_table_clear)
/* Returns 0, or errno with the table left empty. */
int pmon_os_table_read(PmonOsTable *table);
/* The reason for such an errno. */
PmonVerdict pmon_os_table_explain(const PmonOsTable *table, int error);

typedef enum {
    PMON_WRITTEN_EARLIER,   /* a copy, which does not run with the clock */
    PMON_WRITTEN_BY_KERNEL, /* as it is read */
    PMON_WRITTEN_BY_SERVER, /* such as lxcfs */
} PmonOsWriter;

PmonOsWriter pmon_os_table_writer(const PmonOsTable *table);

guint pmon_os_table_lines(const PmonOsTable *table);
guint pmon_os_table_width(const PmonOsTable *table, guint line);
/* Empty where there is no such field. */
const char *pmon_os_table_field(const PmonOsTable *table, guint line, guint field);
/* The name of the device that the line counts for; NULL for any other line. */
const char *pmon_os_table_device(const PmonOsTable *table, guint line);
/* Adds the field to @sum. FALSE if it is not a whole number. */
gboolean pmon_os_table_add(const PmonOsTable *table, guint line, guint field, guint64 *sum);
