#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "model/unit.h"
#include "recording/reader.h"

static PmonStats stats_of(const PmonRecording *recording, guint column)
{
    return pmon_history_stats(recording->history, column, G_MININT64, G_MAXINT64);
}

static double seconds_of(const PmonRecording *recording)
{
    const PmonHistory *history = recording->history;
    return (pmon_history_last_ns(history) - pmon_history_first_ns(history)) / 1e9;
}

static void set_number(JsonObject *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_double_member(object, key, value);
    else
        json_object_set_null_member(object, key);
}

static GString *to_json(const PmonRecording *recording)
{
    JsonArray *columns = json_array_new();
    for (guint i = 0; i < recording->n_columns; i++) {
        const PmonColumn *column = &recording->columns[i];
        PmonStats stats = stats_of(recording, i);
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", column->name);
        json_object_set_string_member(object, "unit", column->unit);
        json_object_set_int_member(object, "values", stats.rows);
        set_number(object, "min", stats.min);
        set_number(object, "mean", stats.mean);
        set_number(object, "max", stats.max);
        set_number(object, "total", column->is_count ? stats.total : NAN);
        json_array_add_object_element(columns, object);
    }
    JsonObject *root = json_object_new();
    json_object_set_int_member(root, "rows", recording->n_rows);
    set_number(root, "seconds", seconds_of(recording));
    json_object_set_array_member(root, "columns", columns);
    return pmon_cli_json_text(root);
}

static void append_cell(GString *text, const char *cell)
{
    g_string_append_printf(text, "%*s%s", (int)MAX(14 - g_utf8_strlen(cell, -1), 1), "", cell);
}

static void append_figure(GString *text, double value)
{
    g_autoptr(GString) cell = g_string_new(isfinite(value) ? "" : "-");
    if (isfinite(value))
        pmon_append_number(cell, value);
    append_cell(text, cell->str);
}

static GString *to_text(const PmonRecording *recording)
{
    GString *text = g_string_new(NULL);
    gulong rows = recording->n_rows;
    g_string_printf(
        text, g_dngettext(GETTEXT_PACKAGE, "%lu row over %.3f s", "%lu rows over %.3f s", rows),
        rows, seconds_of(recording));
    g_string_append(text, "\n\n");
    const char *headings[] = {_("min"), _("mean"), _("max"), _("total")};
    for (guint i = 0; i < G_N_ELEMENTS(headings); i++)
        append_cell(text, headings[i]);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < recording->n_columns; i++) {
        PmonStats stats = stats_of(recording, i);
        append_figure(text, stats.min);
        append_figure(text, stats.mean);
        append_figure(text, stats.max);
        append_figure(text, recording->columns[i].is_count ? stats.total : NAN);
        g_autofree char *heading = pmon_column_heading(&recording->columns[i]);
        /* A file's text must not steer the terminal. */
        for (char *c = heading; *c; c++)
            *c = g_ascii_iscntrl(*c) ? ' ' : *c;
        g_string_append_printf(text, "  %s\n", heading);
    }
    return text;
}

int pmon_command_summary(char **argv, GError **error)
{
    PmonSyntax syntax = {
        "FILE",           N_("Show each column's minimum, mean over time, maximum and total."),
        .min_words = 1,   .max_words = 1,
        .has_json = TRUE, .only_reads_files = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    const char *path = g_str_equal(cli->words[0], "-") ? "/dev/stdin" : cli->words[0];
    g_autoptr(PmonRecording) recording = pmon_recording_open(path, error);
    if (!recording)
        return PMON_EXIT_FAILURE;
    if (recording->warning)
        pmon_cli_say("%s", recording->warning);
    return pmon_cli_print((cli->json ? to_json : to_text)(recording), error);
}
