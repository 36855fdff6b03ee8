/* Text from outside, made fit for a terminal, a label or a file of ours.
 *
 * Tabs and all kinds of line break become spaces. Other control characters, those that set the
 * direction of writing, and bytes that are not UTF-8 become U+FFFD. All else stays as it is.
 *
 * Errors, reasons, key files and the columns of a schema are printable already. */
#pragma once

#include <glib.h>

/* One line. NULL for NULL. */
char *pmon_printable(const char *text);
/* The same for a field of @size bytes, which need not hold a NUL. */
char *pmon_printable_field(const char *field, gsize size);
/* Keeps line feeds. NULL for NULL. */
char *pmon_printable_lines(const char *text);
char *pmon_printable_vprintf(const char *format, va_list args) G_GNUC_PRINTF(1, 0);
/* Replaces the string that @text owns, which may be NULL. */
void pmon_make_printable(char **text);
const char *pmon_printable_intern(const char *text);
gboolean pmon_is_printable(const char *text);

/* One line on standard error, after the program's name. */
void pmon_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
