#include <glib/gi18n-lib.h>

#include "cli/elsewhere.h"
#include "cli/target.h"
#include "model/error.h"
#include "model/unit.h"
#include "monitor/meter.h"

typedef struct {
    PmonCell cell; /* with the total as its value, where there is one */
    char *name, *unit;
} Result;

static Result result_of(const PmonMeter *meter, const PmonColumn *column, guint index,
                        const PmonSnapshot *from, const PmonSnapshot *to)
{
    gboolean is_total = pmon_column_shows_total(column);
    Result result = {
        .cell = pmon_meter_cell(meter, 0, index, from, to),
        .name = g_strconcat(column->name, column->user_only ? ":u" : "", NULL),
        .unit = is_total ? pmon_column_total_unit(column) : g_strdup(column->unit),
    };
    if (is_total)
        result.cell.value = pmon_total_of(result.cell.value, pmon_seconds_between(from, to));
    return result;
}

static gboolean is_whole(double value)
{
    return value == round(value) && fabs(value) < 0x1p62;
}

static JsonObject *result_to_json(const PmonColumn *column, const Result *result)
{
    JsonObject *object = json_object_new();
    double value = result->cell.value;
    json_object_set_string_member(object, "spec", column->spec);
    json_object_set_string_member(object, "name", result->name);
    pmon_cli_json_verdict(object, result->cell.verdict);
    if (isnan(value))
        json_object_set_null_member(object, "value");
    else if (is_whole(value))
        json_object_set_int_member(object, "value", (gint64)value);
    else
        json_object_set_double_member(object, "value", value);
    json_object_set_string_member(object, "unit", result->unit);
    if (!isnan(value))
        json_object_set_double_member(object, "counted", 100 * result->cell.counted);
    if (column->core_types)
        json_object_set_string_member(object, "core_types", column->core_types);
    json_object_set_boolean_member(object, "user_only", column->user_only);
    json_object_set_boolean_member(object, "own", !column->not_own);
    return object;
}

static void append_line(GString *text, const PmonColumn *column, const Result *result)
{
    g_autoptr(GString) number = g_string_new(NULL);
    double value = result->cell.value;
    if (isnan(value))
        g_string_append(number, result->cell.verdict.status == PMON_STATUS_OK
                                    ? "-"
                                    : pmon_status_name(result->cell.verdict.status));
    else if (is_whole(value))
        g_string_printf(number, "%.0f", value);
    else
        pmon_append_number(number, value);
    g_string_append_printf(text, "%16s %-6s %s", number->str, isnan(value) ? "" : result->unit,
                           result->name);
    if (isnan(value))
        g_string_append_printf(text, "  (%s)", pmon_reason_text(result->cell.verdict.reason));
    else if (column->not_own)
        g_string_append_printf(text, "  (%s)", pmon_column_scope_note(column));
    g_autofree char *note = pmon_column_counted_note(column, result->cell.counted);
    if (note)
        g_string_append_printf(text, "  (%s)", note);
    g_string_append_c(text, '\n');
}

static GString *report(PmonMeter *meter, const PmonSnapshot *from, const PmonSnapshot *to,
                       gboolean json)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(JsonArray) events = json_array_new();
    const PmonSchema *schema = pmon_meter_schema(meter);
    for (guint i = 0; i < schema->n_columns; i++) {
        const PmonColumn *column = &schema->columns[i];
        Result result = result_of(meter, column, i, from, to);
        if (json)
            json_array_add_object_element(events, result_to_json(column, &result));
        else
            append_line(text, column, &result);
        g_free(result.name);
        g_free(result.unit);
    }
    if (!json) {
        char seconds[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(seconds, sizeof seconds, "%.6f", pmon_seconds_between(from, to));
        g_string_append_printf(text, "%16s %-6s %s\n", seconds, "s", _("elapsed"));
        return g_steal_pointer(&text);
    }
    JsonObject *root = json_object_new();
    json_object_set_double_member(root, "elapsed_s", pmon_seconds_between(from, to));
    json_object_set_array_member(root, "events", g_steal_pointer(&events));
    return pmon_cli_json_text(root);
}

static GStrv prepare(PmonCli *cli, PmonCliTarget *target, GStrv given, GError **error)
{
    if (!pmon_cli_gain_access(cli, pmon_cli_target_permission(target, PMON_UNLOCK_COUNTING), error))
        return NULL;
    if (!cli->command || pmon_cli_target_has_cpus(target))
        return pmon_cli_target_prepare(target, cli, error)
                   ? pmon_cli_specs(cli, pmon_cli_target_get(target), given, error)
                   : NULL;
    /* Before the fork, after which every page that we write is copied. */
    g_auto(GStrv) specs = pmon_cli_specs(cli, (PmonTarget){PMON_TARGET_COMMAND}, given, error);
    return specs && pmon_cli_target_prepare(target, cli, error) ? g_steal_pointer(&specs) : NULL;
}

int pmon_command_stat(char **argv, GError **error)
{
    g_auto(GStrv) given = NULL;
    g_autofree char *path = NULL;
    gboolean share = FALSE;
    const GOptionEntry entries[] = {
        {"event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &given,
         N_("Count this event, metric or formula; repeatable"), N_("SPEC")},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write to FILE"), N_("FILE")},
        {"share", 0, 0, G_OPTION_ARG_NONE, &share,
         N_("Let events take turns on the counters, and estimate")},
        {NULL},
    };
    g_autoptr(PmonCliTarget) target = pmon_cli_target_new();
    PmonSyntax syntax = {
        "[-- CMD...]",
        N_("Count a program and its children from exec to exit; or another target, until Ctrl+C."),
        {entries, target->options},
        .has_json = TRUE,
        .takes_command = TRUE,
        .gains_access_later = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (!pmon_cli_target_is_given(target, cli))
        return pmon_fail_usage(error, _("Usage: pmon %s"), "stat -- CMD...");
    if (cli->far_words) {
        g_autoptr(PmonOutput) output = pmon_output_open(path, error);
        return output ? pmon_cli_run_elsewhere(cli, output, FALSE, error) : PMON_EXIT_FAILURE;
    }
    g_auto(GStrv) specs = prepare(cli, target, given, error);
    if (!specs)
        return PMON_EXIT_FAILURE;
    PmonRequest request = {
        .specs = (const char **)specs, .target = pmon_cli_target_get(target), .share = share};
    g_autoptr(PmonMeter) meter = pmon_meter_new(cli->context->catalog, &request);
    if (!pmon_cli_check_schema(cli, pmon_meter_schema(meter), error))
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonOutput) output = pmon_output_open(path, error);
    if (!output)
        return PMON_EXIT_FAILURE;

    g_autofree PmonSnapshot *from = pmon_meter_new_snapshot(meter);
    g_autofree PmonSnapshot *to = pmon_meter_new_snapshot(meter);
    pmon_meter_take_snapshot(meter, from);
    gboolean started = pmon_cli_target_start(target, error);
    if (started) {
        pmon_meter_attach(meter);
        pmon_cli_target_run(target, NULL);
        pmon_meter_look_at_program(meter);
    }
    int status = pmon_cli_target_status(target);
    pmon_meter_take_snapshot(meter, to);
    g_autoptr(GString) text = started ? report(meter, from, to, cli->json) : NULL;
    if (text)
        pmon_output_write(output, text, error);
    return status;
}
