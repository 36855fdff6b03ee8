#include "model/json_guard.h"

#define ESCAPE_LENGTH 6 /* \uXXXX */

static int escaped_code(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int code = 0;
    for (int i = 2; i < ESCAPE_LENGTH; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return -1;
        code = code * 16 + g_ascii_xdigit_value(text[i]);
    }
    return code;
}

/* 0 for an escape that JSON does not have, or half a surrogate pair. */
static int escape_length(const char *text)
{
    if (text[1] && strchr("\"\\/bfnrt", text[1]))
        return 2;
    int code = escaped_code(text);
    if (code < 0xd800 || code > 0xdfff)
        return code < 0 ? 0 : ESCAPE_LENGTH;
    int low = escaped_code(text + ESCAPE_LENGTH);
    return code < 0xdc00 && low >= 0xdc00 && low <= 0xdfff ? 2 * ESCAPE_LENGTH : 0;
}

gboolean pmon_json_is_shallow(const char *text, int max_depth)
{
    gboolean is_quoted = FALSE;
    for (int depth = 0, length; *text; text += length) {
        length = is_quoted && *text == '\\' ? escape_length(text) : 1;
        is_quoted ^= *text == '"';
        if (!is_quoted)
            depth = MAX(0, depth + (*text == '[' || *text == '{') - (*text == ']' || *text == '}'));
        if (!length || depth > max_depth || (!is_quoted && strchr("/#'", *text)))
            return FALSE;
    }
    return TRUE;
}
