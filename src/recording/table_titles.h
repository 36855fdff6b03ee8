/* A schema as the first line of a table, spelt so that it is read as it was meant. */
#pragma once

#include "model/schema.h"

/* Whether the file says for how much of the time @column was counted. */
static inline gboolean pmon_tells_counted(const PmonSchema *schema, guint column)
{
    return schema->share || schema->columns[column].core_types;
}

/* The separator, and a cell that a spreadsheet takes for @text and nothing more. */
void pmon_table_text_append(GString *line, char separator, const char *text);
/* Without a line ending. */
void pmon_table_titles_append(GString *line, const PmonSchema *schema, char separator);
