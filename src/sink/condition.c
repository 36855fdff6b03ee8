#include "sink/condition.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/quantity.h"

#define MAX_BYTES 4096
#define MAX_NAMES_LISTED 8

/* A name may hold any of the signs, and a number none, so the last one compares. */
#define SYNTAX                                                                                     \
    "^\\s*(?<name>.*\\S)\\s*(?<sign>[<>]=?|[≤≥])\\s*(?<value>[^<>≤≥=\\s][^<>≤≥]*?)"    \
    "\\s*(?<hold>for[^<>≤≥]*?|)\\s*$"

typedef struct {
    char *name, *value;
    PmonCondition condition;
} Parts;

static void parts_clear(Parts *parts)
{
    g_free(parts->name);
    g_free(parts->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

static GMatchInfo *match_syntax(const char *text, GError **error)
{
    g_autoptr(GRegex) syntax = g_regex_new(SYNTAX, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(text) > MAX_BYTES || !g_utf8_validate(text, -1, NULL))
        pmon_fail_usage(error, _("A condition is UTF-8 text of at most %d bytes."), MAX_BYTES);
    else if (g_regex_match(syntax, text, 0, &match))
        return g_steal_pointer(&match);
    else
        pmon_fail_usage(error,
                        _("“%.80s” is not a condition, such as 'ipc<0.5 for 200ms' or "
                          "'page-faults>50k'. A shell needs the quotes."),
                        text);
    return NULL;
}

static gboolean split(const char *text, Parts *parts, GError **error)
{
    g_autoptr(GMatchInfo) match = match_syntax(text, error);
    if (!match)
        return FALSE;
    parts->name = g_match_info_fetch_named(match, "name");
    parts->value = g_match_info_fetch_named(match, "value");
    g_autofree char *sign = g_match_info_fetch_named(match, "sign");
    g_autofree char *hold = g_match_info_fetch_named(match, "hold");
    parts->condition.is_below = *sign == '<' || g_str_equal(sign, "≤");
    parts->condition.is_inclusive = sign[1] != '\0';
    return pmon_parse_value(parts->value, NULL, &parts->condition.threshold, error) &&
           (!*hold ||
            pmon_parse_duration(g_strchug(hold + strlen("for")), TRUE, PMON_MAX_CATCH_TIME_NS,
                                &parts->condition.hold_ns, error));
}

char *pmon_condition_name(const char *text, GError **error)
{
    g_auto(Parts) parts = {0};
    return split(text, &parts, error) ? g_steal_pointer(&parts.name) : NULL;
}

/* Without letter case, spaces and quotation marks. */
static char *fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL);
    GString *kept = g_string_new(NULL);
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (!g_unichar_isspace(letter) && !g_utf8_strchr("\"'“”‘’", -1, letter))
            g_string_append_unichar(kept, g_unichar_tolower(letter));
    }
    return g_string_free(kept, FALSE);
}

typedef enum { NO_MATCH, BY_TITLE, BY_NAME, EXACTLY } Match;

static Match compare(const PmonColumn *column, const char *name)
{
    if (g_str_equal(name, column->name) || g_str_equal(name, column->spec))
        return EXACTLY;
    g_autofree char *heading = pmon_column_heading(column);
    g_autofree char *narrowed = pmon_column_name_with_mode(column);
    g_autofree char *wanted = fold(name);
    const char *names[] = {column->name, column->spec, heading, narrowed, column->title};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *folded = fold(names[i]);
        if (g_str_equal(folded, wanted))
            return i + 1 < G_N_ELEMENTS(names) ? BY_NAME : BY_TITLE;
    }
    return NO_MATCH;
}

static gboolean refuse_unknown(const PmonSchema *schema, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(schema->n_columns, MAX_NAMES_LISTED + 1); i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               i < MAX_NAMES_LISTED ? schema->columns[i].name : "…");
    return pmon_fail_usage(error, _("The condition's “%s” names no column. The columns are: %s."),
                           name, names->str);
}

gboolean pmon_condition_find_column(const PmonSchema *schema, const char *name, guint *column,
                                    GError **error)
{
    Match best = NO_MATCH;
    const PmonColumn *rival = NULL;
    for (guint i = 0; i < schema->n_columns; i++) {
        Match match = compare(&schema->columns[i], name);
        if (match > best) {
            best = match;
            *column = i;
            rival = NULL;
        } else if (match && match == best &&
                   !g_str_equal(schema->columns[i].spec, schema->columns[*column].spec)) {
            rival = &schema->columns[i];
        }
    }
    if (rival)
        return pmon_fail_usage(error, _("“%s” could be %s or %s. Write one of those."), name,
                               schema->columns[*column].spec, rival->spec);
    return best != NO_MATCH || refuse_unknown(schema, name, error);
}

static gboolean awaits_program(const PmonColumn *column)
{
    return column->unit_may_come && column->verdict.status != PMON_STATUS_INVALID;
}

gboolean pmon_condition_parse(const char *text, const PmonSchema *schema, PmonCondition *condition,
                              GError **error)
{
    g_auto(Parts) parts = {0};
    if (!split(text, &parts, error) ||
        !pmon_condition_find_column(schema, parts.name, &parts.condition.column, error))
        return FALSE;
    *condition = parts.condition;
    const PmonColumn *column = &schema->columns[condition->column];
    /* One that is not counted may lack its unit, and has a better reason to be refused. */
    gboolean has_unit = !awaits_program(column) && column->verdict.status == PMON_STATUS_OK;
    return !has_unit || pmon_parse_value(parts.value, column->unit, &condition->threshold, error);
}

char *pmon_condition_text(const PmonCondition *condition, const PmonSchema *schema)
{
    const PmonColumn *column = &schema->columns[condition->column];
    g_autofree char *value = pmon_spell_value(condition->threshold, column->unit);
    g_autofree char *hold = pmon_spell_duration(condition->hold_ns);
    return g_strconcat(column->name, condition->is_below ? " <" : " >",
                       condition->is_inclusive ? "= " : " ", value,
                       condition->hold_ns ? " for " : NULL, hold, NULL);
}

gboolean pmon_condition_is_met(const PmonCondition *condition, double value)
{
    if (value == condition->threshold)
        return condition->is_inclusive;
    return condition->is_below ? value < condition->threshold : value > condition->threshold;
}

PmonVerdict pmon_condition_obstacle(const PmonCondition *condition, const PmonSchema *schema)
{
    const PmonColumn *column = &schema->columns[condition->column];
    return awaits_program(column) ? PMON_VERDICT_OK : column->verdict;
}

gboolean pmon_condition_is_out_of_range(const PmonCondition *condition, const PmonSchema *schema)
{
    const PmonColumn *column = &schema->columns[condition->column];
    gboolean is_share = column->axis != PMON_AXIS_RATE;
    if (condition->is_below)
        return (is_share || (column->is_count && !column->formula)) &&
               !pmon_condition_is_met(condition, 0);
    return is_share && !pmon_condition_is_met(condition, 100);
}

gboolean pmon_condition_check_range(const PmonCondition *condition, const PmonSchema *schema,
                                    GError **error)
{
    PmonCondition opposite = *condition;
    opposite.is_below = !condition->is_below;
    opposite.is_inclusive = !condition->is_inclusive;
    g_autofree char *text = pmon_condition_text(condition, schema);
    if (pmon_condition_is_out_of_range(condition, schema))
        return pmon_fail_usage(error, _("No value meets %s."), text);
    return !pmon_condition_is_out_of_range(&opposite, schema) ||
           pmon_fail_usage(error, _("Every value meets %s."), text);
}
