#include "recording/cells.h"

#include <math.h>

#include "model/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_DIGITS 64

static char *trim(char *start, char *end)
{
    while (end > start) {
        if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (end - start >= 2 && memcmp(end - 2, NO_BREAK_SPACE, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    while (*start == ' ' || *start == '\t' || (start[0] == '\xc2' && start[1] == '\xa0'))
        start += *start == '\xc2' ? 2 : 1;
    return start;
}

char *pmon_cell_trim(char *cell)
{
    return trim(cell, cell + strlen(cell));
}

gboolean pmon_cells_split(char *line, char separator, GPtrArray *cells)
{
    g_ptr_array_set_size(cells, 0);
    for (char *in = line;; in++) {
        while (*in == ' ')
            in++;
        char *start = in, *out = in;
        if (*in == '"') {
            for (in++; *in != '"' || in[1] == '"'; in += *in == '"' ? 2 : 1) {
                if (!*in)
                    return FALSE;
                *out++ = *in;
            }
            in++;
        }
        gsize rest = strchrnul(in, separator) - in;
        if (out != in)
            memmove(out, in, rest);
        in += rest;
        out += rest;
        gboolean more = *in != '\0';
        g_ptr_array_add(cells, trim(start, out));
        if (!more)
            return TRUE;
    }
}

guint pmon_cells_find(const GPtrArray *cells, const char *title)
{
    guint place = 0;
    while (place < cells->len && !pmon_text_equal(cells->pdata[place], title))
        place++;
    return place;
}

guint pmon_cells_count_filled(const GPtrArray *cells)
{
    guint count = cells->len;
    while (count && !*(const char *)cells->pdata[count - 1])
        count--;
    return count;
}

static gsize prefix_length(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(text, *prefixes))
            return strlen(*prefixes);
    return 0;
}

static gsize count_digits(const char *text)
{
    gsize count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

/* Reads a cell on the assumption that @mark is its decimal mark. */
static gboolean read_with(const char *text, char mark, double *value)
{
    static const char *const minuses[] = {"-", "−", NULL};
    const char *groupers[] = {
        mark == '.' ? "," : ".", " ", "'", NO_BREAK_SPACE, "\u202f", "’", NULL};
    char plain[MAX_DIGITS + 2], *out = plain;
    if (strlen(text) > MAX_DIGITS)
        return FALSE;
    gsize skip = prefix_length(text, minuses);
    if (skip)
        *out++ = '-';
    text += skip ? skip : *text == '+';

    gsize run = count_digits(text);
    gboolean may_group = run >= 1 && run <= 3 && *text != '0', grouped = FALSE;
    for (;;) {
        out = mempcpy(out, text, run);
        text += run;
        skip = may_group && *text && *text != mark ? prefix_length(text, groupers) : 0;
        if (!skip)
            break;
        text += skip;
        run = count_digits(text);
        grouped = TRUE;
        /* In India, all groups but the last have two digits. */
        if (run != 2 && run != 3)
            return FALSE;
    }
    if ((grouped && run != 3) || (*text && !strchr("eE", *text) && *text != mark))
        return FALSE;
    g_strlcpy(out, text, plain + sizeof plain - out);
    if (*out == mark)
        *out = '.';
    char *end;
    *value = g_ascii_strtod(plain, &end);
    return end > plain && !*end && isfinite(*value);
}

/* What the writer writes. Up to 15 digits are exact in a double, so one division rounds right. */
static gboolean read_plain(const char *text, char mark, double *value)
{
    guint64 digits = 0, divisor = 1;
    const char *at = text;
    for (; *at >= '0' && *at <= '9'; at++)
        digits = digits * 10 + (*at - '0');
    gboolean has_mark = mark && *at == mark;
    for (at += has_mark; has_mark && *at >= '0' && *at <= '9'; at++, divisor *= 10)
        digits = digits * 10 + (*at - '0');
    gssize count = at - text - has_mark;
    if (*at || count < 1 || count > 15)
        return FALSE;
    *value = (double)(gint64)digits / (double)(gint64)divisor;
    return TRUE;
}

static gboolean means_absent(const char *cell)
{
    static const char *const words[] = {"", "-", "NA", "N/A", "#N/A", "NaN", "null", "None"};
    for (guint i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_ascii_strcasecmp(cell, words[i]) == 0)
            return TRUE;
    return FALSE;
}

PmonNumberResult pmon_cell_number(const char *cell, char *mark, double *value)
{
    if (read_plain(cell, *mark, value))
        return PMON_NUMBER_OK;
    if (means_absent(cell)) {
        *value = NAN;
        return PMON_NUMBER_OK;
    }
    cell += *cell == '\'';
    if (*mark)
        return read_with(cell, *mark, value) ? PMON_NUMBER_OK : PMON_NUMBER_BAD;
    double other;
    gboolean point = read_with(cell, '.', value), comma = read_with(cell, ',', &other);
    if (point && comma)
        return *value == other ? PMON_NUMBER_OK : PMON_NUMBER_AMBIGUOUS;
    if (!point && !comma)
        return PMON_NUMBER_BAD;
    *mark = point ? '.' : ',';
    *value = point ? *value : other;
    return PMON_NUMBER_OK;
}

/* "2026/12/25 11:43", "25.12.2026 11:43:07,12" or "12/25/2026 11:43:07 AM" */
static GDateTime *read_respelt_time(const char *cell, GTimeZone *zone)
{
    g_autoptr(GRegex) form = g_regex_new("^(\\d{1,4})([-/.])(\\d\\d?)\\2(\\d{1,4}),? +(\\d\\d?):"
                                         "(\\d\\d)(?::(\\d\\d(?:[.,]\\d+)?))?\\s*(?:([AP])M)?$",
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, cell, 0, &match))
        return NULL;
    double parts[8] = {0};
    for (int i = 1; i < 8; i++) {
        g_autofree char *part = g_match_info_fetch(match, i);
        parts[i] = part ? g_ascii_strtod(g_strdelimit(part, ",", '.'), NULL) : 0;
    }
    g_autofree char *divider = g_match_info_fetch(match, 2);
    g_autofree char *half = g_match_info_fetch(match, 8);
    int first = parts[1], second = parts[3], third = parts[4], hour = parts[5];
    if (half && *half)
        hour = hour % 12 + (g_ascii_toupper(*half) == 'P' ? 12 : 0);
    if (first >= 1970)
        return g_date_time_new(zone, first, second, third, hour, parts[6], parts[7]);
    gboolean day_first = *divider == '.' || first > 12 || first == second;
    if (third < 1970 || (!day_first && second <= 12))
        return NULL;
    return g_date_time_new(zone, third, day_first ? second : first, day_first ? first : second,
                           hour, parts[6], parts[7]);
}

gboolean pmon_cell_time(const char *cell, gint64 *wall_us)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(cell, zone);
    if (!time)
        time = read_respelt_time(cell, zone);
    if (time)
        *wall_us = g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
    return time != NULL;
}

void pmon_cells_find_mark(const GPtrArray *cells, guint first, char *mark)
{
    for (guint i = first; !*mark && i < cells->len; i++)
        pmon_cell_number(cells->pdata[i], mark, &(double){0});
}
