#include "recording/stat_file.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/printable.h"
#include "recording/json_values.h"

#define MAX_FIGURES 16384

static JsonNode *member(JsonObject *object, const char *name)
{
    return object ? json_object_get_member(object, name) : NULL;
}

/* FALSE unless it is a number or null. */
static gboolean add_value(GArray *values, JsonNode *node)
{
    GType type = node ? json_node_get_value_type(node) : G_TYPE_NONE;
    gboolean is_number = type == G_TYPE_INT64 || type == G_TYPE_DOUBLE;
    double value = is_number ? json_node_get_double(node) : NAN;
    g_array_append_val(values, value);
    return is_number ? isfinite(value) : node && JSON_NODE_HOLDS_NULL(node);
}

static gboolean add_values(PmonFigure *figure, JsonObject *object, const char *one,
                           const char *many)
{
    JsonArray *runs = pmon_json_as_array(member(object, many));
    gboolean is_good =
        runs ? json_array_get_length(runs) > 0 : add_value(figure->values, member(object, one));
    for (guint i = 0; runs && i < json_array_get_length(runs); i++)
        is_good &= add_value(figure->values, json_array_get_element(runs, i));
    return is_good;
}

static char *name_of(JsonObject *event, const char *spec)
{
    const char *name = pmon_json_string(event, "name"),
               *place = member(event, "cpu") ? "cpu" : "core";
    int id = pmon_json_as_index(member(event, place), G_MAXINT);
    name = name ? name : spec;
    return id < 0 ? g_strdup(name) : g_strdup_printf("%s (%s %d)", name, place, id);
}

static gboolean add_event(PmonSide *side, JsonObject *event)
{
    const char *spec = event ? pmon_json_string(event, "spec") : NULL;
    if (!spec)
        return FALSE;
    const char *unit = pmon_json_string(event, "unit");
    g_autofree char *name = name_of(event, spec);
    PmonFigure *figure = pmon_side_add(side, PMON_FIGURE_VALUE, name, unit ? unit : "");
    g_free(figure->spec);
    figure->spec = pmon_printable(spec);
    figure->reason = pmon_printable(pmon_json_string(event, "reason"));
    g_autoptr(GArray) counted = g_array_new(FALSE, FALSE, sizeof(double));
    add_value(counted, member(event, "counted"));
    figure->counted = fmin(g_array_index(counted, double, 0) / 100, 1);
    gboolean is_good = add_values(figure, event, "value", "runs");
    side->n_runs = MAX(side->n_runs, figure->values->len);
    return is_good;
}

static void read_setting(PmonSide *side, JsonObject *root)
{
    g_autoptr(PmonCpus) cpus = pmon_json_cpus(root, "cpus");
    const char *host = pmon_json_string(root, "host");
    side->processor = pmon_printable(pmon_json_string(root, "processor"));
    side->host = member(root, "host") ? pmon_printable(host ? host : "") : NULL;
    side->exit_status = MAX(pmon_json_as_index(member(root, "exit_status"), G_MAXINT), 0);
    pmon_side_set_target(side, pmon_json_string(root, "command"), pmon_json_string(root, "cgroup"),
                         cpus);
}

/* A recording's header has events too, but they have no values. */
static JsonArray *events_of(JsonObject *root)
{
    JsonArray *events = pmon_json_as_array(member(root, "events"));
    JsonObject *first = events && json_array_get_length(events)
                            ? pmon_json_as_object(json_array_get_element(events, 0))
                            : NULL;
    return member(first, "value") || member(first, "runs") ? events : NULL;
}

static PmonSide *parse_one(const char *name, const char *text, GError **error)
{
    g_autoptr(JsonObject) root = pmon_json_parse_object(text);
    JsonArray *events = events_of(root);
    if (!events)
        return NULL;
    if (json_array_get_length(events) > MAX_FIGURES) {
        pmon_fail(error, _("%s has more than %d events."), name, MAX_FIGURES);
        return NULL;
    }
    g_autoptr(PmonSide) side = pmon_side_new(0);
    for (guint i = 0; i < json_array_get_length(events); i++) {
        if (!add_event(side, pmon_json_as_object(json_array_get_element(events, i)))) {
            pmon_fail(error, _("%s: event %u needs a spec, and a number or null for each run."),
                      name, i + 1);
            return NULL;
        }
    }
    if (member(root, "elapsed_s"))
        add_values(pmon_side_add_elapsed(side), root, "elapsed_s", "elapsed_runs_s");
    read_setting(side, root);
    return g_steal_pointer(&side);
}

PmonSide *pmon_stat_file_parse(const char *name, const char *text, GError **error)
{
    g_autoptr(GError) wrong = NULL;
    text += g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    g_autoptr(GRegex) start = g_regex_new("\\{\\r?\\n\\s*\"elapsed_s\"", G_REGEX_RAW, 0, NULL);
    /* The parser would take the first of several results for the whole. */
    g_auto(GStrv) pieces = g_regex_split(start, text, 0);
    g_autoptr(PmonSide) side = g_strv_length(pieces) > 2 ? NULL : parse_one(name, text, &wrong);
    g_autoptr(GMatchInfo) match = NULL;
    int from = 0;
    for (gboolean goes_on = !side && !wrong && g_regex_match(start, text, 0, &match); goes_on;
         goes_on = !wrong && g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &from, NULL);
        const char *end = strstr(text + from, "\n}");
        g_autofree char *part = end ? g_strndup(text + from, end + 2 - text - from) : NULL;
        g_autoptr(PmonSide) more = part ? parse_one(name, part, &wrong) : NULL;
        if (!more && !wrong)
            pmon_fail(&wrong, _("%s holds a result of “pmon stat” that is cut off or damaged."),
                      name);
        else if (more && side)
            pmon_side_append(side, more);
        else if (more)
            side = g_steal_pointer(&more);
    }
    if (!wrong)
        return g_steal_pointer(&side);
    g_propagate_error(error, g_steal_pointer(&wrong));
    return NULL;
}
