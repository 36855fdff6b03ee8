/* A text file of any size, line by line. */
#pragma once

#include <gio/gio.h>

#define PMON_LINE_LIMIT (1 << 20)

typedef struct {
    char *name; /* for messages */
    char *text; /* the current line without its ending; the caller may change it */
    guint64 number;
    gboolean ended; /* it had a line ending */
    gboolean last;

    GInputStream *stream;
    char *buffer;
    gsize next, filled;
    gboolean drained;
} PmonLines;

PmonLines *pmon_lines_open(const char *path, GError **error);
void pmon_lines_free(PmonLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonLines, pmon_lines_free)

/* Lines end in LF, CRLF or CR. After the last one, text is NULL. */
gboolean pmon_lines_next(PmonLines *lines, GError **error);
/* Some of the whole lines that follow, without moving on. */
GStrv pmon_lines_peek(const PmonLines *lines);
/* Sets @error, with the file and the line before the sentence, and returns FALSE. */
gboolean pmon_lines_fail(const PmonLines *lines, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
