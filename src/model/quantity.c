#include "model/quantity.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "model/error.h"
#include "model/request.h"
#include "model/text.h"

#define SI_PREFIXES "kMGTPE"
#define BINARY_PREFIXES "KMGT"

typedef struct {
    const char *name;
    double ns;
} TimeUnit;

static const TimeUnit time_units[] = {
    {"ns", 1},   {"us", 1e3},   {"µs", 1e3},      {"μs", 1e3},       {"ms", 1e6},
    {"s", 1e9},  {"sec", 1e9},  {"second", 1e9},  {"seconds", 1e9},  {"min", 60e9},
    {"m", 60e9}, {"h", 3600e9}, {"minute", 60e9}, {"minutes", 60e9},
};

static char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    return g_regex_replace_literal(regex, text, -1, 0, replacement, 0, NULL);
}

/* Leaves in @digits what g_ascii_strtod() reads. FALSE if a comma could mean two things. */
static gboolean settle_commas(GString *digits)
{
    if (g_regex_match_simple("^[-+]?[1-9][0-9]{0,2},[0-9]{3}(?![0-9,.])", digits->str, 0, 0))
        return FALSE;
    gboolean are_groups =
        g_regex_match_simple("^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9,])", digits->str, 0, 0);
    g_string_replace(digits, ",", are_groups ? "" : ".", 0);
    return TRUE;
}

/* Returns what follows the number, without spaces. */
static char *take_number(const char *text, double *number, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL)) {
        pmon_fail_usage(error, _("“%s” is not a number."), text);
        return NULL;
    }
    /* A space or an apostrophe between digits must group thousands. */
    g_autofree char *ungrouped = replace("(?<=[0-9])[\\s_'’](?=[0-9]{3}(?![0-9]))", text, "");
    g_autofree char *bare = replace("(?<![0-9])\\s+|\\s+(?![0-9\\s])", ungrouped, "");
    g_autoptr(GString) digits = g_string_new(bare);
    g_string_replace(digits, "−", "-", 0);
    if (!settle_commas(digits)) {
        pmon_fail_usage(error,
                        _("The comma in “%s” could group thousands or mark decimals. Leave it out, "
                          "or write a point."),
                        text);
        return NULL;
    }
    char *end;
    *number = g_ascii_strtod(digits->str, &end);
    if (end == digits->str || !isfinite(*number) || *end == '.' ||
        g_unichar_isspace(g_utf8_get_char(end))) {
        pmon_fail_usage(error, _("“%s” is not a number."), text);
        return NULL;
    }
    return g_strdup(end);
}

/* What stands before @unit in @suffix, or all of it. */
static char *without_unit(const char *suffix, const char *unit)
{
    return g_strndup(suffix, strlen(suffix) - (pmon_text_ends(suffix, unit) ? strlen(unit) : 0));
}

static double find_time_unit(const char *name)
{
    for (guint i = 0; i < G_N_ELEMENTS(time_units); i++) {
        if (pmon_text_equal(name, time_units[i].name))
            return time_units[i].ns;
    }
    return NAN;
}

/* A small m would be milli. */
static double si_factor(const char *prefix)
{
    if (!*prefix)
        return 1;
    const char *found = strchr(SI_PREFIXES, *prefix == 'K' ? 'k' : *prefix == 'g' ? 'G' : *prefix);
    return found && !prefix[1] ? pow(1000, strlen(SI_PREFIXES) - strlen(found) + 1) : NAN;
}

/* Of "MiB" and its like, in bytes. */
static double binary_factor(const char *unit)
{
    const char *found = *unit ? strchr(BINARY_PREFIXES, g_ascii_toupper(*unit)) : NULL;
    return found && pmon_text_equal(unit + 1, "iB")
               ? pow(1024, strlen(BINARY_PREFIXES) - strlen(found) + 1)
               : NAN;
}

/* How many of @unit one of @suffix is; NAN if they have nothing to do with each other. */
static double factor_of(const char *suffix, const char *unit)
{
    if (!*suffix || pmon_text_equal(suffix, unit))
        return 1;
    const char *per = g_str_has_suffix(unit, "/s") ? "/s" : "";
    g_autofree char *typed = without_unit(suffix, per);
    g_autofree char *base = without_unit(unit, per);
    /* Of nanoseconds, "M" is still a million of them. */
    if (g_str_equal(base, "ns") && pmon_text_ends(typed, "s"))
        return find_time_unit(typed);
    if (!isnan(binary_factor(typed)))
        return binary_factor(typed) / (g_str_equal(base, "B") ? 1 : binary_factor(base));
    /* "2G" of mebibytes would hardly mean two thousand million of them. */
    if (!isnan(binary_factor(base)))
        return NAN;
    g_autofree char *prefix = without_unit(typed, base);
    return si_factor(prefix);
}

gboolean pmon_parse_value(const char *text, const char *unit, double *value, GError **error)
{
    g_autofree char *suffix = take_number(text, value, error);
    if (!suffix)
        return FALSE;
    if (!unit) {
        double factor = si_factor((char[]){*suffix, '\0'});
        *value *= isnan(factor) ? 1 : factor;
        return TRUE;
    }
    g_autofree char *tight = replace("\\s", unit, "");
    *value *= factor_of(suffix, tight);
    if (isfinite(*value))
        return TRUE;
    return *unit ? pmon_fail_usage(error, _("“%s” is not a value in %s."), text, unit)
                 : pmon_fail_usage(error, _("“%s” is not a number without a unit."), text);
}

gboolean pmon_parse_duration(const char *text, gboolean needs_unit, gint64 max_ns, gint64 *ns,
                             GError **error)
{
    double number;
    g_autofree char *unit = take_number(text, &number, error);
    if (!unit)
        return FALSE;
    number *= *unit || (needs_unit && number != 0) ? find_time_unit(unit) : PMON_NS_PER_S;
    if (isnan(number))
        return pmon_fail_usage(error, _("“%s” needs a unit of time: ms, s or min."), text);
    g_autofree char *limit = pmon_spell_duration(max_ns);
    if (number < 0 || number > (double)max_ns)
        return pmon_fail_usage(error, _("“%s” is not a time from 0 to %s."), text, limit);
    *ns = llround(number);
    return TRUE;
}

static char *spell(double number, const char *prefix, const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strconcat(g_ascii_formatd(digits, sizeof digits, "%.9g", number),
                       *prefix || *unit ? " " : "", prefix, unit, NULL);
}

char *pmon_spell_value(double value, const char *unit)
{
    if (g_str_equal(unit, "ns/s") || g_str_equal(unit, "ns"))
        return spell(value / 1e6, "m", unit + 1);
    char prefix[2] = "";
    gboolean takes_prefix = !g_str_equal(unit, "%") && !strstr(unit, "iB");
    for (const char *next = SI_PREFIXES; takes_prefix && *next && fabs(value) >= 1000; next++) {
        value /= 1000;
        prefix[0] = *next;
    }
    return spell(value, prefix, g_str_equal(unit, "1/s") ? "/s" : unit);
}

char *pmon_spell_duration(gint64 ns)
{
    return ns && ns < PMON_NS_PER_S ? spell(ns / 1e6, "", "ms") : spell(ns / 1e9, "", "s");
}
