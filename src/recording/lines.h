/* Text that arrives in pieces of any size, line by line; and messages about its lines. */
#pragma once

#include <glib.h>

/* Whether text will follow what has arrived. Each lets a reader take more of that than the last. */
typedef enum {
    PMON_MORE_NOW,     /* so it can wait to look ahead */
    PMON_MORE_LATER,   /* so it makes do with the lines that have ended */
    PMON_MORE_PERHAPS, /* so it takes all that is evidently whole */
    PMON_MORE_NEVER,   /* so it takes what it can, and warns of the rest */
} PmonMore;

/* Where the next line begins. */
typedef struct {
    gsize offset;
    guint64 number;      /* of the line before it */
    gboolean is_in_line; /* that line had no ending yet, and the rest of it is skipped */
    gboolean is_after_cr;
} PmonLinesPlace;

typedef struct {
    char *name; /* for messages */
    PmonMore more;
    char *text; /* the current line without its ending, or NULL; the caller may change it */
    guint64 number;
    gboolean ended; /* it had a line ending */
    gboolean last;  /* of what has arrived */

    GString *undecoded, *buffer, *line, *warnings;
    const char *encoding; /* NULL until the first bytes have told it */
    PmonLinesPlace current, next;
    guint64 cut_off_number;
} PmonLines;

PmonLines *pmon_lines_new(const char *name);
void pmon_lines_free(PmonLines *lines);

/* Takes UTF-8, or UTF-16 with its byte-order mark. */
gboolean pmon_lines_add(PmonLines *lines, const char *bytes, gsize length, GError **error);
/* Lines end in LF, CRLF or CR. Where none is ready, text is NULL. */
gboolean pmon_lines_next(PmonLines *lines, GError **error);
/* The current line is to come again when more has arrived. Until then, text is NULL. */
void pmon_lines_put_back(PmonLines *lines);
/* The same for a last line that cannot be read as it is, with a warning if no more will come. */
void pmon_lines_put_back_cut_off(PmonLines *lines);
/* Some of the whole lines that follow, without moving on. */
GStrv pmon_lines_peek(const PmonLines *lines);
/* Whether waiting would not give a peek more to see. */
gboolean pmon_lines_can_peek(const PmonLines *lines);

/* Sets @error, with the file and the line before the sentence, and returns FALSE. */
gboolean pmon_lines_fail(const PmonLines *lines, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void pmon_lines_warn(PmonLines *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The sentences since the last call, or NULL. */
char *pmon_lines_take_warnings(PmonLines *lines);
