#include "model/printable.h"

#define REPLACEMENT "\uFFFD"

static gboolean is_break(gunichar character)
{
    return (character >= '\t' && character <= '\r') || character == 0x85 || character == 0x2028 ||
           character == 0x2029;
}

/* Unicode's Bidi_Control, and the deprecated controls of mirroring and shaping that follow it. */
static gboolean sets_direction(gunichar character)
{
    return character == 0x061c || character == 0x200e || character == 0x200f ||
           (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x206f);
}

/* Moves @at past one character, or one stray byte. Returns what stands for it, or NULL if it stays.
 */
static const char *pass_character(const char **at, const char *end)
{
    guchar byte = **at;
    gunichar character = byte < 0x80 ? byte : g_utf8_get_char_validated(*at, end - *at);
    gboolean is_valid = character != (gunichar)-1 && character != (gunichar)-2;
    *at = is_valid ? g_utf8_next_char(*at) : *at + 1;
    if (character >= ' ' && character <= '~')
        return NULL;
    if (is_break(character))
        return " ";
    return !is_valid || g_unichar_iscntrl(character) || sets_direction(character) ? REPLACEMENT
                                                                                  : NULL;
}

static char *clean(const char *text, gsize length, gboolean keeps_lines)
{
    GString *result = g_string_sized_new(length);
    const char *end = text + length, *copied = text;
    for (const char *at = text; at < end;) {
        const char *start = at, *substitute = pass_character(&at, end);
        if (!substitute || (keeps_lines && *start == '\n'))
            continue;
        g_string_append(g_string_append_len(result, copied, start - copied), substitute);
        copied = at;
    }
    return g_string_free(g_string_append_len(result, copied, end - copied), FALSE);
}

gboolean pmon_is_printable(const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        if (pass_character(&text, end))
            return FALSE;
    }
    return TRUE;
}

char *pmon_printable(const char *text)
{
    return !text || pmon_is_printable(text) ? g_strdup(text) : clean(text, strlen(text), FALSE);
}

char *pmon_printable_field(const char *field, gsize size)
{
    return clean(field, strnlen(field, size), FALSE);
}

char *pmon_printable_lines(const char *text)
{
    return text ? clean(text, strlen(text), TRUE) : NULL;
}

void pmon_make_printable(char **text)
{
    if (!*text || pmon_is_printable(*text))
        return;
    g_autofree char *raw = *text;
    *text = clean(raw, strlen(raw), FALSE);
}

char *pmon_printable_vprintf(const char *format, va_list args)
{
    char *text = g_strdup_vprintf(format, args);
    pmon_make_printable(&text);
    return text;
}

const char *pmon_printable_intern(const char *text)
{
    g_autofree char *printable = pmon_printable(text);
    return g_intern_string(printable);
}
