/* The kinds of file that a recording can be. */
#pragma once

#include <glib.h>

/* A table's titles that are not events. */
#define PMON_TITLE_TIME "time"
#define PMON_TITLE_ELAPSED "elapsed_s"
#define PMON_TITLE_CPU "cpu"
#define PMON_TITLE_TID "tid"
#define PMON_TITLE_THREAD_NAME "thread_name"
#define PMON_TITLE_CORE "core_index"

typedef enum { PMON_FORMAT_TSV, PMON_FORMAT_CSV, PMON_FORMAT_JSONL } PmonFormat;

/* By name ("csv") or by a file's ending. FALSE for any other. */
gboolean pmon_format_parse(const char *text, PmonFormat *format);
