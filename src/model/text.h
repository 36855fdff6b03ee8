/* Text files that users write. */
#pragma once

#include <glib.h>

/* A regular file's UTF-8 text, less a byte-order mark. Errors name the file. */
char *pmon_text_load(const char *path, gsize size_limit, GError **error);
/* The same for an open file, which stays open. */
char *pmon_text_load_fd(int fd, const char *path, gsize size_limit, GError **error);
/* A regular file's bytes, whatever they are. */
GString *pmon_text_load_raw(const char *path, gsize size_limit, GError **error);
#define PMON_WILDCARDS "*?[" /* of shell patterns */

/* Splits at LF, CRLF or CR. */
GStrv pmon_text_lines(const char *text);
gboolean pmon_text_equal(const char *left, const char *right); /* in any letter case */
gboolean pmon_text_starts(const char *text, const char *prefix);
gboolean pmon_text_ends(const char *text, const char *suffix);
/* How many bytes of @text are whole characters within @max_bytes. */
gsize pmon_text_length_within(const char *text, gsize max_bytes);
/* At most @max_characters, of which the last is an ellipsis if there were more. */
char *pmon_text_shorten(const char *text, glong max_characters);
/* The entry of @names that spells @name in any letter case, an exact match first. NULL if none. */
const char *pmon_text_find(char *const *names, const char *name);
/* @text as a part of a file's name: short, and with a dash for all but letters, digits and dots. */
char *pmon_text_for_file_name(const char *text);
/* Decimal, or hexadecimal after 0x. */
gboolean pmon_text_number(const char *text, guint64 *number);
