#include "cli/stat_report.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "model/unit.h"
#include "recording/json_values.h"
#include "recording/perf_line.h"

static gboolean is_whole(double value)
{
    return value == round(value) && fabs(value) < 0x1p62;
}

static void append_value(GString *text, double value)
{
    if (is_whole(value))
        g_string_append_printf(text, "%.0f", value);
    else
        pmon_append_number(text, value);
}

static JsonNode *value_to_json(double value)
{
    JsonNode *node = json_node_alloc();
    return !isfinite(value)  ? json_node_init_null(node)
           : is_whole(value) ? json_node_init_int(node, (gint64)value)
                             : json_node_init_double(node, value);
}

static JsonArray *runs_to_json(const GArray *values)
{
    JsonArray *array = json_array_new();
    for (guint i = 0; i < values->len; i++)
        json_array_add_element(array, value_to_json(g_array_index(values, double, i)));
    return array;
}

static JsonObject *line_to_json(const PmonStatLine *line, gboolean is_repeated)
{
    const PmonColumn *column = line->column;
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "spec", column->spec);
    json_object_set_string_member(object, "name", line->name);
    if (line->entity->kind != PMON_ENTITY_WHOLE)
        json_object_set_int_member(object, line->entity->kind == PMON_ENTITY_CPU ? "cpu" : "core",
                                   line->entity->id);
    pmon_cli_json_verdict(object, line->verdict);
    json_object_set_member(object, "value", value_to_json(line->runs.mean));
    if (is_repeated) {
        pmon_cli_json_number(object, "deviation", line->runs.deviation);
        json_object_set_array_member(object, "runs", runs_to_json(line->values));
    }
    json_object_set_string_member(object, "unit", line->unit);
    if (!isnan(line->runs.mean))
        json_object_set_double_member(object, "counted", 100 * line->counted);
    if (column->core_types)
        json_object_set_string_member(object, "core_types", column->core_types);
    json_object_set_boolean_member(object, "user_only", column->user_only);
    json_object_set_boolean_member(object, "own", !column->not_own);
    return object;
}

/* So that a comparison can tell whether two results are of the same thing. */
static void describe_setting(JsonObject *root, const PmonSchema *schema, const PmonStatStyle *style)
{
    const PmonCliTarget *target = style->target;
    json_object_set_string_member(root, "processor", schema->processor);
    json_object_set_string_member(root, "host", pmon_cli_ssh_host());
    if (target->cpus)
        json_object_set_array_member(root, "cpus", pmon_json_from_cpus(target->cpus));
    json_object_set_string_member(root, "cgroup", target->cgroup);
    json_object_set_string_member(root, "command", target->program ? target->program->name : NULL);
}

static GString *to_json(const PmonStatResults *results, const GArray *lines,
                        const PmonStatStyle *style)
{
    JsonArray *events = json_array_new();
    for (guint i = 0; i < lines->len; i++)
        json_array_add_object_element(
            events, line_to_json(&g_array_index(lines, PmonStatLine, i), results->is_repeated));
    JsonObject *root = json_object_new();
    json_object_set_double_member(root, "elapsed_s", pmon_stat_results_elapsed(results).mean);
    if (results->is_repeated)
        json_object_set_array_member(root, "elapsed_runs_s", runs_to_json(results->seconds));
    describe_setting(root, results->schema, style);
    json_object_set_int_member(root, "exit_status", results->exit_status);
    json_object_set_array_member(root, "events", events);
    return pmon_cli_json_text(root);
}

static void append_spread(GString *text, PmonRuns runs)
{
    if (isnan(runs.deviation))
        return;
    g_autoptr(GString) min = g_string_new(NULL);
    g_autoptr(GString) max = g_string_new(NULL);
    append_value(min, runs.min);
    append_value(max, runs.max);
    g_string_append(text, "  (");
    if (runs.mean)
        g_string_append_printf(text, "± %.2f%%, ", 100 * runs.deviation / fabs(runs.mean));
    /* Translators: the least and the greatest of several runs. */
    g_string_append_printf(text, _("%s to %s"), min->str, max->str);
    g_string_append_c(text, ')');
}

static void append_line(GString *text, const PmonStatLine *line)
{
    const PmonColumn *column = line->column;
    g_autoptr(GString) number = g_string_new(NULL);
    gboolean is_absent = isnan(line->runs.mean);
    if (!is_absent)
        append_value(number, line->runs.mean);
    else
        g_string_append(number, line->verdict.status == PMON_STATUS_OK
                                    ? "-"
                                    : pmon_status_name(line->verdict.status));
    if (line->entity->kind != PMON_ENTITY_WHOLE)
        g_string_append_printf(text, line->entity->kind == PMON_ENTITY_CPU ? "CPU%-4d" : "core%-4d",
                               line->entity->id);
    g_string_append_printf(text, "%16s %-6s %s", number->str, is_absent ? "" : line->unit,
                           line->name);
    append_spread(text, line->runs);
    if (is_absent)
        g_string_append_printf(text, "  (%s)", pmon_reason_text(line->verdict.reason));
    else if (column->not_own)
        g_string_append_printf(text, "  (%s)", pmon_column_scope_note(column));
    if (!is_absent && strchr(column->spec, '{') && column->averaging != PMON_AVERAGE_BY_WEIGHT)
        g_string_append_printf(text, "  (%s)", _("a formula takes counts per second"));
    g_autofree char *note = pmon_column_counted_note(column, line->counted);
    if (note)
        g_string_append_printf(text, "  (%s)", note);
}

static void append_elapsed(GString *text, PmonRuns elapsed)
{
    g_string_append_printf(text, "%16.6f %-6s %s", elapsed.mean, "s", _("elapsed"));
    append_spread(text, elapsed);
    g_string_append_c(text, '\n');
    if (elapsed.n > 1)
        g_string_append_printf(text, _("\nMeans of %u runs; ± is their standard deviation.\n"),
                               elapsed.n);
}

/* Like perf, it quotes nothing; but a spreadsheet must not run a name as a formula. */
static void append_field(GString *text, const char *separator, const char *field)
{
    g_string_append_printf(text, "%s%s%s", separator, *field && strchr("=+-@", *field) ? "'" : "",
                           field);
}

static void append_place(GString *text, const PmonEntity *entity, const PmonStatStyle *style)
{
    const char *separator = style->separator;
    if (entity->kind == PMON_ENTITY_CPU)
        g_string_append_printf(text, "CPU%d%s", entity->id, separator);
    if (entity->kind == PMON_ENTITY_CORE)
        g_string_append_printf(
            text, "S%d-C%d%s%u%s",
            pmon_machine_core_of(style->cli->context->machine, pmon_cpus_at(entity->cpus, 0))
                ->package,
            entity->id, separator, entity->cpus->len, separator);
}

/* perf's last two fields are a derived figure and its unit. They mark what is no count. */
static void append_fields(GString *text, const PmonStatLine *line, const PmonStatStyle *style,
                          gboolean is_repeated)
{
    const char *separator = style->separator;
    const PmonRuns *runs = &line->runs;
    gboolean is_clock = g_str_equal(line->unit, "ns") && strcasestr(line->column->spec, "-clock");
    append_place(text, line->entity, style);
    if (isnan(runs->mean))
        g_string_append(text, line->verdict.status == PMON_STATUS_UNSUPPORTED ? "<not supported>"
                                                                              : "<not counted>");
    else if (is_clock)
        g_string_append_printf(text, "%.2f", runs->mean / (double)PMON_NS_PER_MS);
    else
        append_value(text, pmon_column_shows_total(line->column) && runs->is_whole
                               ? round(runs->mean)
                               : runs->mean);
    append_field(text, separator, is_clock ? "msec" : line->unit);
    append_field(text, separator, line->name);
    if (style->target->cgroup)
        append_field(text, separator, style->target->cgroup);
    /* perf's is the standard error of the mean. */
    if (is_repeated)
        g_string_append(text, separator);
    if (is_repeated && !isnan(runs->deviation))
        g_string_append_printf(text, "%.2f%%",
                               runs->mean ? 100 * runs->deviation / sqrt(runs->n) / fabs(runs->mean)
                                          : 0);
    g_string_append_printf(text, "%s%.0f%s%.2f%s", separator, line->running_ns, separator,
                           isnan(runs->mean) ? 0 : 100 * line->counted, separator);
    gboolean is_count = pmon_column_shows_total(line->column);
    if (!is_count && !isnan(runs->mean))
        append_value(text, runs->mean);
    append_field(text, separator, is_count ? "" : PMON_PERF_NO_COUNT);
}

/* Takes @text. */
static GString *made_printable(GString *text)
{
    g_autofree char *printable = pmon_printable_lines(text->str);
    return g_string_assign(text, printable);
}

static GString *to_lines(const PmonStatResults *results, const GArray *lines,
                         const PmonStatStyle *style, const char *time)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        const PmonStatLine *line = &g_array_index(lines, PmonStatLine, i);
        if (time)
            g_string_append_printf(text, "%s%s", time, style->separator ? style->separator : " ");
        if (style->separator)
            append_fields(text, line, style, results->seconds->len > 1);
        else
            append_line(text, line);
        g_string_append_c(text, '\n');
    }
    return style->separator ? text : made_printable(text);
}

GString *pmon_stat_report(const PmonStatResults *results, const PmonStatStyle *style)
{
    g_autoptr(GArray) lines = pmon_stat_results_lines(results);
    if (style->cli->json)
        return made_printable(to_json(results, lines, style));
    GString *text = to_lines(results, lines, style, NULL);
    if (!style->separator)
        append_elapsed(text, pmon_stat_results_elapsed(results));
    return text;
}

GString *pmon_stat_report_interval(const PmonStatResults *results, const PmonStatStyle *style,
                                   double end_s)
{
    g_autoptr(GArray) lines = pmon_stat_results_lines(results);
    g_autofree char *time = g_strdup_printf("%*.9f", style->separator ? 0 : 16, end_s);
    return to_lines(results, lines, style, time);
}
