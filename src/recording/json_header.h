/* A schema as the first line of JSON Lines. */
#pragma once

#include "model/schema.h"
#include "recording/lines.h"

/* Without a line ending. */
char *pmon_json_header_print(const PmonSchema *schema);
/* The list by which a row tells units that came after the header. */
char *pmon_json_units_print(const PmonSchema *schema);
/* Reads the current line. */
PmonSchema *pmon_json_header_read(const PmonLines *lines, GError **error);
