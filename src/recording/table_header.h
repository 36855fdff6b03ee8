/* The header of a recording in TSV or CSV, as written or as a spreadsheet saved it again. */
#pragma once

#include "model/schema.h"
#include "recording/lines.h"

/* From PMON_FIELD_ELAPSED on, they hold numbers. */
typedef enum {
    PMON_FIELD_UNNAMED,
    PMON_FIELD_IGNORED,
    PMON_FIELD_TIME,
    PMON_FIELD_THREAD_NAME,
    PMON_FIELD_ELAPSED,
    PMON_FIELD_ENTITY,
    PMON_FIELD_VALUE,
    PMON_FIELD_COUNTED,
} PmonFieldRole;

/* What one cell of each row holds. */
typedef struct {
    PmonFieldRole role;
    guint column; /* the schema's, for a value or its counted share */
} PmonField;

typedef struct {
    PmonSchema *schema;
    GArray *fields;
    guint n_named; /* the fields up to the last that has a title */
    PmonEntityKind kind;
    char separator;
} PmonTableHeader;

/* 0 unless @line is a header. */
char pmon_table_header_separator(const char *line);
/* Reads the current line, and peeks at the rows below to tell notes from values. */
PmonTableHeader *pmon_table_header_read(PmonLines *lines, char separator, GError **error);
void pmon_table_header_free(PmonTableHeader *header);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonTableHeader, pmon_table_header_free)

static inline PmonField pmon_table_header_field(const PmonTableHeader *header, guint index)
{
    return index < header->fields->len ? g_array_index(header->fields, PmonField, index)
                                       : (PmonField){.role = PMON_FIELD_UNNAMED};
}
