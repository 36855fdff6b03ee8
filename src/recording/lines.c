#include "recording/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n-lib.h>

#include "model/error.h"

#define PEEK_SIZE 32768

static gboolean fill(PmonLines *lines, GError **error)
{
    gsize got, kept = lines->filled - lines->next;
    memmove(lines->buffer, lines->buffer + lines->next, kept);
    if (!g_input_stream_read_all(lines->stream, lines->buffer + kept, PMON_LINE_LIMIT - kept, &got,
                                 NULL, error)) {
        g_prefix_error(error, "%s: ", lines->name);
        return FALSE;
    }
    lines->next = 0;
    lines->filled = kept + got;
    lines->buffer[lines->filled] = '\0';
    lines->drained = lines->filled < PMON_LINE_LIMIT;
    return TRUE;
}

/* Excel's tab-separated "Unicode text" is UTF-16, and says so in its byte-order mark. */
static GInputStream *decode(GInputStream *raw)
{
    GInputStream *buffered = g_buffered_input_stream_new(raw);
    guint8 mark[2] = {0};
    g_buffered_input_stream_fill(G_BUFFERED_INPUT_STREAM(buffered), -1, NULL, NULL);
    g_buffered_input_stream_peek(G_BUFFERED_INPUT_STREAM(buffered), mark, 0, sizeof mark);
    if (MIN(mark[0], mark[1]) != 0xfe || MAX(mark[0], mark[1]) != 0xff)
        return buffered;
    g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", "UTF-16", NULL);
    GInputStream *text = g_converter_input_stream_new(buffered, G_CONVERTER(converter));
    g_object_unref(buffered);
    return text;
}

PmonLines *pmon_lines_open(const char *path, GError **error)
{
    g_autoptr(PmonLines) lines = g_new0(PmonLines, 1);
    lines->name = g_filename_display_name(path);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0) {
        pmon_fail(error, _("Cannot open %s: %s."), lines->name, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GInputStream) raw = g_unix_input_stream_new(fd, TRUE);
    lines->stream = decode(raw);
    lines->buffer = g_malloc(PMON_LINE_LIMIT + 1);
    if (!fill(lines, error))
        return NULL;
    if (g_str_has_prefix(lines->buffer, "\xef\xbb\xbf"))
        lines->next = 3;
    return g_steal_pointer(&lines);
}

void pmon_lines_free(PmonLines *lines)
{
    g_clear_object(&lines->stream);
    g_free(lines->buffer);
    g_free(lines->name);
    g_free(lines);
}

gboolean pmon_lines_next(PmonLines *lines, GError **error)
{
    gsize length = strcspn(lines->buffer + lines->next, "\r\n");
    /* Two bytes for the ending, and one to tell whether more follows. */
    if (!lines->drained && lines->next + length + 3 > lines->filled) {
        if (!fill(lines, error))
            return FALSE;
        length = strcspn(lines->buffer, "\r\n");
    }
    char *start = lines->buffer + lines->next, *end = start + length;
    char *limit = lines->buffer + lines->filled;
    lines->text = start < limit ? start : NULL;
    if (!lines->text)
        return TRUE;
    lines->number++;
    if (!lines->drained && end + 3 > limit)
        return pmon_lines_fail(lines, error,
                               _("The line is longer than 1 MiB, so this is not a "
                                 "recording."));
    if (end < limit && !*end)
        return pmon_lines_fail(lines, error,
                               _("This is not plain text. If it is a spreadsheet, save it as CSV; "
                                 "if it is compressed, unpack it."));
    lines->ended = end < limit;
    lines->next += length + lines->ended + (end[0] == '\r' && end[1] == '\n');
    lines->last = lines->next == lines->filled;
    *end = '\0';
    return TRUE;
}

GStrv pmon_lines_peek(const PmonLines *lines)
{
    g_autofree char *ahead = g_strndup(lines->buffer + lines->next, PEEK_SIZE);
    gsize length = strlen(ahead);
    while (length && !strchr("\r\n", ahead[length - 1]))
        ahead[--length] = '\0';
    return g_strsplit_set(ahead, "\r\n", -1);
}

gboolean pmon_lines_fail(const PmonLines *lines, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(cause, -1);
    return pmon_fail(error, _("%s, line %lu: %s"), lines->name, (gulong)MAX(lines->number, 1),
                     valid);
}
