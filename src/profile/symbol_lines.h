/* Reading the symbol lists that come as text: /proc/kallsyms, and a runtime's perf-PID.map. */
#pragma once

#include <glib.h>

#define PMON_MAX_LIST_BYTES (256 << 20)

/* How far a list has been read. It starts as zero. */
typedef struct {
    gint64 offset;
    gboolean is_in_long_line;
} PmonListPlace;

typedef void (*PmonLineFunc)(char *line, gpointer data);

/* Hands over the lines from @place on, but for those that are too long, and a last one that its
 * writer has not finished. FALSE if it stopped after about @max_bytes, and not at the end. */
gboolean pmon_read_symbol_lines(int fd, PmonListPlace *place, gint64 max_bytes, PmonLineFunc func,
                                gpointer data);
/* Takes a hexadecimal number and the space after it. */
gboolean pmon_take_hex_field(char **text, guint64 *number);
