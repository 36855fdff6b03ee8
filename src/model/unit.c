#include "model/unit.h"

#include <math.h>
#include <string.h>

/* Scales @value to below 1000 and returns the prefix. Units with a prefix of their own get none. */
static const char *take_prefix(double *value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    if (g_str_equal(unit, "%") || strstr(unit, "iB"))
        return "";
    guint index = 0;
    for (; fabs(*value) >= 999.5 && index + 1 < G_N_ELEMENTS(prefixes); index++)
        *value /= 1000;
    return prefixes[index];
}

/* Nanoseconds read better as milliseconds than as "Mns". */
static const char *in_milliseconds(double *value, const char *unit)
{
    if (!g_str_equal(unit, "ns/s") && !g_str_equal(unit, "ns"))
        return NULL;
    *value /= 1e6;
    return unit[2] ? "ms/s" : "ms";
}

char *pmon_format_value(double value, const char *unit)
{
    const char *time_unit = in_milliseconds(&value, unit);
    const char *prefix = time_unit ? "" : take_prefix(&value, unit);
    unit = time_unit ? time_unit : g_str_equal(unit, "1/s") ? "/s" : unit;
    const char *space = *prefix || *unit ? " " : "";
    double size = fabs(value);
    if (size > 0 && size < 0.1)
        return g_strdup_printf("%.2g%s%s%s", value, space, prefix, unit);
    /* 99.96% must not read as 100%. */
    gboolean almost_all = *unit == '%' && size >= 99.95 && size < 99.995;
    int decimals = size == 0 ? 0 : size < 9.995 || almost_all ? 2 : size < 99.95 ? 1 : 0;
    return g_strdup_printf("%.*f%s%s%s", decimals, value, space, prefix, unit);
}

char *pmon_format_tick(double value, double largest, const char *unit)
{
    static const char *const small_prefixes[] = {"µ", "n", "p", "f"};
    in_milliseconds(&largest, unit);
    const char *prefix = in_milliseconds(&value, unit) ? "" : take_prefix(&value, unit);
    if (value && largest < 1e-3) {
        int index = (int)ceil(-log10(largest) / 3 - 1e-9) - 2;
        if (index >= (int)G_N_ELEMENTS(small_prefixes))
            return g_strdup_printf("%.1e", value);
        prefix = small_prefixes[MAX(index, 0)];
        value *= pow(1000, MAX(index, 0) + 2);
    }
    return g_strdup_printf("%.5g%s%s", value, *prefix ? " " : "", prefix);
}

void pmon_append_number(GString *text, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double size = fabs(value);
    if (size == 0) {
        g_string_append_c(text, '0');
    } else if (size < 1e-4 || size >= 1e18) {
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.5e", value));
    } else {
        char format[] = "%.0f";
        format[2] += CLAMP(5 - (int)floor(log10(size)), 0, 9);
        g_string_append(text, g_ascii_formatd(digits, sizeof digits, format, value));
    }
}
