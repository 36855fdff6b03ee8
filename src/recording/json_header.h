/* A schema as the first line of JSON Lines. */
#pragma once

#include "model/schema.h"

#define PMON_RECORDING_VERSION 1

/* Without a line ending. */
char *pmon_json_header_print(const PmonSchema *schema);
