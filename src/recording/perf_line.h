/* One line of what “perf stat -I” writes, with -x or -j. */
#pragma once

#include <glib.h>

typedef struct {
    double time_s;
    char *place; /* "CPU3", "S0-D0-C1", "S0" or "bash-12"; NULL for the whole target */
    char *event, *unit;
    double count; /* NAN for what perf has not counted */
    gboolean is_unsupported;
    gboolean is_no_count; /* but a ratio, a rate or a level */
    double counted;       /* from 0 to 1 */
} PmonPerfLine;

void pmon_perf_line_clear(PmonPerfLine *line);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonPerfLine, pmon_perf_line_clear)

typedef enum {
    PMON_PERF_COUNT,
    PMON_PERF_ASIDE, /* blank, a comment, a further metric or the summary */
    PMON_PERF_BAD,
} PmonPerfLineKind;

/* The last field of such a line, where “pmon stat” wrote it. */
#define PMON_PERF_NO_COUNT "value"
#define PMON_PERF_JSON '{' /* in place of a separator */

/* 0 unless @text is such a line, with a count. */
char pmon_perf_line_separator(const char *text);
/* @line is all zero. @mark is as for pmon_cell_number(). */
PmonPerfLineKind pmon_perf_line_parse(const char *text, char separator, char *mark,
                                      PmonPerfLine *line);
