/* What “pmon stat --json” wrote, read back as one side of a comparison. */
#pragma once

#include "dataset/side.h"

#define PMON_STAT_FILE_LIMIT (64 << 20)

/* NULL without an error if @text holds no such result. A command's own output may stand around
 * it, and the runs of several results add up. @name is for messages. */
PmonSide *pmon_stat_file_parse(const char *name, const char *text, GError **error);
