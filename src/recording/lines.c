#include "recording/lines.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "recording/format.h"

#define LINE_LIMIT_MIB 1
/* Enough for 256 of the longest specs, each there several times and escaped. */
#define OWN_LINE_LIMIT_MIB 8
#define PEEK_SIZE 32768
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

PmonLines *pmon_lines_new(const char *name)
{
    PmonLines *lines = g_new(PmonLines, 1);
    *lines = (PmonLines){
        .name = g_strdup(name),
        .undecoded = g_string_new(NULL),
        .buffer = g_string_new(NULL),
        .line = g_string_new(NULL),
        .warnings = g_string_new(NULL),
    };
    return lines;
}

void pmon_lines_free(PmonLines *lines)
{
    g_string_free(lines->undecoded, TRUE);
    g_string_free(lines->buffer, TRUE);
    g_string_free(lines->line, TRUE);
    g_string_free(lines->warnings, TRUE);
    g_free(lines->name);
    g_free(lines);
}

/* Excel's tab-separated "Unicode text" is UTF-16, and says so in its byte-order mark. */
static const char *encoding_of(const GString *start)
{
    if (start->len == 1 && (guchar)start->str[0] >= 0xfe)
        return NULL;
    return g_str_has_prefix(start->str, "\xff\xfe")   ? "UTF-16LE"
           : g_str_has_prefix(start->str, "\xfe\xff") ? "UTF-16BE"
           : start->len                               ? "UTF-8"
                                                      : NULL;
}

gboolean pmon_lines_add(PmonLines *lines, const char *bytes, gsize length, GError **error)
{
    g_string_erase(lines->buffer, 0, (gssize)lines->next.offset);
    lines->next.offset = 0;
    GString *raw = lines->undecoded;
    if (!g_strcmp0(lines->encoding, "UTF-8")) {
        g_string_append_len(lines->buffer, bytes, (gssize)length);
        return TRUE;
    }
    g_string_append_len(raw, bytes, (gssize)length);
    lines->encoding = lines->encoding ? lines->encoding : encoding_of(raw);
    if (!lines->encoding)
        return TRUE;
    gsize used = raw->len, made = raw->len;
    g_autofree char *decoded = NULL;
    if (!g_str_equal(lines->encoding, "UTF-8")) {
        decoded =
            g_convert(raw->str, (gssize)raw->len, "UTF-8", lines->encoding, &used, &made, NULL);
        if (!decoded)
            return pmon_lines_fail(
                lines, error,
                _("The UTF-16 text is damaged from about here. Save the file as UTF-8."));
    }
    g_string_append_len(lines->buffer, decoded ? decoded : raw->str, (gssize)made);
    g_string_erase(raw, 0, (gssize)used);
    return TRUE;
}

/* Moves @place past the line that it is in, and returns the length of that without the ending. */
static gsize pass_line(const GString *buffer, PmonLinesPlace *place)
{
    const char *start = buffer->str + place->offset;
    gsize length = strcspn(start, "\r\n");
    const char *end = start + length;
    gboolean is_crlf = end[0] == '\r' && end[1] == '\n';
    place->offset += length + (*end != '\0') + is_crlf;
    place->is_in_line = *end == '\0';
    place->is_after_cr = *end == '\r' && !is_crlf;
    return length;
}

/* Skips what belongs to the line before. */
static void find_start(PmonLines *lines)
{
    PmonLinesPlace *next = &lines->next;
    if (next->is_in_line)
        pass_line(lines->buffer, next);
    if (next->is_after_cr && lines->buffer->str[next->offset] == '\n') {
        next->offset++;
        next->is_after_cr = FALSE;
    }
    if (!next->number && g_str_has_prefix(lines->buffer->str + next->offset, BYTE_ORDER_MARK))
        next->offset += strlen(BYTE_ORDER_MARK);
}

static guint limit_mib(const char *line)
{
    gboolean is_own = *line == '{' || g_str_has_prefix(line, PMON_TITLE_TIME) ||
                      g_str_has_prefix(line, PMON_TITLE_ELAPSED);
    return is_own ? OWN_LINE_LIMIT_MIB : LINE_LIMIT_MIB;
}

gboolean pmon_lines_next(PmonLines *lines, GError **error)
{
    find_start(lines);
    lines->text = NULL;
    lines->current = lines->next;
    if (lines->next.offset == lines->buffer->len)
        return TRUE;
    gsize length = pass_line(lines->buffer, &lines->next);
    lines->number = ++lines->next.number;
    lines->ended = !lines->next.is_in_line;
    lines->last = lines->next.offset == lines->buffer->len;
    const char *start = lines->buffer->str + lines->current.offset;
    if (length > LINE_LIMIT_MIB << 20 && length > (gsize)limit_mib(start) << 20)
        return pmon_lines_fail(lines, error,
                               _("The line is longer than %u MiB, so this is not a recording."),
                               limit_mib(start));
    if (!lines->ended && !lines->last)
        return pmon_lines_fail(lines, error,
                               _("This is not plain text. If it is a spreadsheet, save it as CSV; "
                                 "if it is compressed, unpack it."));
    if (lines->last && lines->more < (lines->ended ? PMON_MORE_LATER : PMON_MORE_PERHAPS)) {
        pmon_lines_put_back(lines);
        return TRUE;
    }
    g_string_truncate(lines->line, 0);
    g_string_append_len(lines->line, start, (gssize)length);
    lines->text = lines->line->str;
    return TRUE;
}

void pmon_lines_put_back(PmonLines *lines)
{
    lines->next = lines->current;
    lines->text = NULL;
}

void pmon_lines_put_back_cut_off(PmonLines *lines)
{
    if (lines->more == PMON_MORE_NEVER && lines->cut_off_number != lines->number) {
        lines->cut_off_number = lines->number;
        pmon_lines_warn(lines, _("Line %lu is cut off, and was left out."), (gulong)lines->number);
    }
    pmon_lines_put_back(lines);
}

GStrv pmon_lines_peek(const PmonLines *lines)
{
    g_autofree char *ahead = g_strndup(lines->buffer->str + lines->next.offset, PEEK_SIZE);
    gsize length = strlen(ahead);
    while (length && !strchr("\r\n", ahead[length - 1]))
        ahead[--length] = '\0';
    return g_strsplit_set(ahead, "\r\n", -1);
}

gboolean pmon_lines_can_peek(const PmonLines *lines)
{
    return lines->more != PMON_MORE_NOW || lines->buffer->len - lines->next.offset >= PEEK_SIZE;
}

gboolean pmon_lines_fail(const PmonLines *lines, GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    return pmon_fail(error, _("%s, line %lu: %s"), lines->name, (gulong)MAX(lines->number, 1),
                     cause);
}

void pmon_lines_warn(PmonLines *lines, const char *format, ...)
{
    if (lines->warnings->len)
        g_string_append_c(lines->warnings, ' ');
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(lines->warnings, format, args);
    va_end(args);
}

char *pmon_lines_take_warnings(PmonLines *lines)
{
    char *text = lines->warnings->len ? g_strdup(lines->warnings->str) : NULL;
    g_string_truncate(lines->warnings, 0);
    return text;
}
