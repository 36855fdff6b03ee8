#include <glib/gi18n-lib.h>

#include "cli/cli.h"
#include "cli/output.h"
#include "dataset/dataset.h"
#include "model/printable.h"
#include "model/text.h"
#include "model/unit.h"
#include "recording/reader.h"
#include "recording/sample_reader.h"

/* One entity's part of a column. */
typedef struct {
    char *name;
    const char *unit;
    PmonAveraging averaging;
    PmonStats stats; /* with a total only for a count */
} Series;

typedef struct {
    gulong n_rows;
    double seconds;
    const PmonSchema *schema;
    GArray *series;
} Summary;

static void series_clear(gpointer series)
{
    g_free(((Series *)series)->name);
}

static char *name_of(const PmonColumn *column, const PmonEntity *entity)
{
    g_autofree char *name = pmon_column_name_with_mode(column);
    if (entity->kind == PMON_ENTITY_WHOLE)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s (%s %d)", name,
                           entity->kind == PMON_ENTITY_THREAD ? entity->name
                           : entity->kind == PMON_ENTITY_CPU  ? "cpu"
                                                              : "core",
                           entity->id);
}

static GArray *list_series(const PmonDataset *dataset)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Series));
    g_array_set_clear_func(list, series_clear);
    for (guint entity = 0; entity < schema->n_entities; entity++) {
        for (guint i = 0; i < schema->n_columns; i++) {
            const PmonColumn *column = &schema->columns[i];
            Series series = {
                .name = name_of(column, &schema->entities[entity]),
                .unit = column->unit,
                .averaging = column->averaging,
                .stats = pmon_history_stats(pmon_dataset_history(dataset),
                                            pmon_dataset_series(dataset, entity, i), G_MININT64,
                                            G_MAXINT64),
            };
            /* The unit decides, as it is all that every format has. */
            if (!pmon_text_ends(column->unit, "/s") || column->averaging == PMON_AVERAGE_BY_WEIGHT)
                series.stats.total = NAN;
            g_array_append_val(list, series);
        }
    }
    return list;
}

static GString *to_json(const Summary *summary)
{
    JsonArray *columns = json_array_new();
    for (guint i = 0; i < summary->series->len; i++) {
        const Series *series = &g_array_index(summary->series, Series, i);
        JsonObject *object = json_object_new();
        json_object_set_string_member(object, "name", series->name);
        json_object_set_string_member(object, "unit", series->unit);
        json_object_set_int_member(object, "values", series->stats.rows);
        pmon_cli_json_number(object, "min", series->stats.min);
        pmon_cli_json_number(object, "mean", series->stats.mean);
        json_object_set_string_member(object, "averaging", pmon_averaging_name(series->averaging));
        pmon_cli_json_number(object, "max", series->stats.max);
        pmon_cli_json_number(object, "total", series->stats.total);
        json_array_add_object_element(columns, object);
    }
    JsonObject *root = json_object_new();
    json_object_set_int_member(root, "rows", summary->n_rows);
    pmon_cli_json_number(root, "seconds", summary->seconds);
    json_object_set_array_member(root, "columns", columns);
    return pmon_cli_json_text(root);
}

static void append_cell(GString *text, const char *cell)
{
    pmon_cli_append_padded(g_string_append_c(text, ' '), cell, 13);
}

static void append_figure(GString *text, double value)
{
    g_autoptr(GString) cell = g_string_new(isfinite(value) ? "" : "-");
    if (isfinite(value))
        pmon_append_number(cell, value);
    append_cell(text, cell->str);
}

static void append_means_of_rows(GString *text, const PmonSchema *schema)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < schema->n_columns; i++) {
        g_autofree char *name =
            name_of(&schema->columns[i], &(PmonEntity){.kind = PMON_ENTITY_WHOLE});
        if (schema->columns[i].averaging == PMON_AVERAGE_OF_ROWS)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    if (names->len)
        g_string_append_printf(g_string_append_c(text, '\n'),
                               _("A mean of rows, not a ratio of totals: %s"), names->str);
}

static GString *to_text(const Summary *summary)
{
    GString *text = g_string_new(NULL);
    gulong rows = summary->n_rows;
    g_string_printf(
        text, g_dngettext(GETTEXT_PACKAGE, "%lu row over %.3f s", "%lu rows over %.3f s", rows),
        rows, summary->seconds);
    append_means_of_rows(text, summary->schema);
    g_string_append(text, "\n\n");
    const char *headings[] = {_("min"), _("mean"), _("max"), _("total")};
    for (guint i = 0; i < G_N_ELEMENTS(headings); i++)
        append_cell(text, headings[i]);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < summary->series->len; i++) {
        const Series *series = &g_array_index(summary->series, Series, i);
        append_figure(text, series->stats.min);
        append_figure(text, series->stats.mean);
        append_figure(text, series->stats.max);
        append_figure(text, series->stats.total);
        g_autofree char *heading = *series->unit
                                       ? g_strdup_printf("%s [%s]", series->name, series->unit)
                                       : g_strdup(series->name);
        g_string_append_printf(text, "  %s\n", heading);
    }
    return text;
}

int pmon_command_summary(char **argv, GError **error)
{
    PmonSyntax syntax = {
        .arguments = "FILE",
        .summary = N_("Show each column's minimum, mean, maximum and total."),
        .min_words = 1,
        .max_words = 1,
        .has_json = TRUE,
        .only_reads_files = TRUE,
    };
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    g_autofree char *path = cli ? pmon_recording_path(cli->words[0], error) : NULL;
    if (!path)
        return PMON_EXIT_FAILURE;
    g_autoptr(PmonDataset) dataset = pmon_dataset_new(FALSE);
    g_autoptr(PmonReader) reader = pmon_reader_new(path, pmon_dataset_sink(dataset));
    if (!pmon_reader_read_all(reader, error))
        return PMON_EXIT_FAILURE;
    g_autofree char *warnings = pmon_reader_take_warnings(reader);
    if (warnings)
        pmon_say("%s", warnings);
    const PmonHistory *history = pmon_dataset_history(dataset);
    g_autoptr(GArray) series = list_series(dataset);
    Summary summary = {
        .n_rows = pmon_reader_n_rows(reader),
        .seconds = (pmon_history_last_ns(history) - pmon_history_first_ns(history)) / 1e9,
        .schema = pmon_dataset_schema(dataset),
        .series = series,
    };
    return pmon_cli_print((cli->json ? to_json : to_text)(&summary), error);
}
