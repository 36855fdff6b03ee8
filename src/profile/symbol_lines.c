#include "profile/symbol_lines.h"

#include <string.h>
#include <unistd.h>

#define MAX_LINE_BYTES 8192

gboolean pmon_read_symbol_lines(int fd, PmonListPlace *place, gint64 max_bytes, PmonLineFunc func,
                                gpointer data)
{
    char buffer[MAX_LINE_BYTES];
    gsize held = 0;
    for (gint64 limit = place->offset + max_bytes; place->offset < limit;) {
        /* Nothing is read twice, for which the kernel would write its list anew from the start. */
        ssize_t size = pread(fd, buffer + held, sizeof buffer - held, place->offset + held);
        if (size <= 0)
            return TRUE;
        char *line = buffer, *end = buffer + held + size;
        for (char *newline; (newline = memchr(line, '\n', end - line)); line = newline + 1) {
            *newline = '\0';
            if (!place->is_in_long_line)
                func(line, data);
            place->is_in_long_line = FALSE;
        }
        if (end - line == sizeof buffer) {
            place->is_in_long_line = TRUE;
            line = end;
        }
        place->offset += line - buffer;
        held = end - line;
        memmove(buffer, line, held);
    }
    return FALSE;
}

gboolean pmon_take_hex_field(char **text, guint64 *number)
{
    char *end;
    *number = g_ascii_strtoull(*text, &end, 16);
    if (end == *text || *end != ' ')
        return FALSE;
    *text = end + 1;
    return TRUE;
}
