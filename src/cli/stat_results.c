#include "cli/stat_results.h"

PmonStatResults *pmon_stat_results_new(void)
{
    PmonStatResults *results = g_new(PmonStatResults, 1);
    *results = (PmonStatResults){.seconds = g_array_new(FALSE, FALSE, sizeof(double)),
                                 .cells = g_array_new(FALSE, FALSE, sizeof(PmonCell)),
                                 .running_ns = g_array_new(FALSE, FALSE, sizeof(double))};
    return results;
}

void pmon_stat_results_free(PmonStatResults *results)
{
    g_clear_pointer(&results->schema, pmon_schema_unref);
    g_array_unref(results->seconds);
    g_array_unref(results->cells);
    g_array_unref(results->running_ns);
    g_free(results);
}

PmonCell *pmon_stat_results_add(PmonStatResults *results, PmonMeter *meter,
                                const PmonSnapshot *from, const PmonSnapshot *to)
{
    const PmonSchema *schema = pmon_meter_schema(meter);
    double seconds = pmon_seconds_between(from, to);
    guint first = results->cells->len;
    pmon_schema_set(&results->schema, schema);
    g_array_append_val(results->seconds, seconds);
    for (guint i = 0; i < schema->n_entities * schema->n_columns; i++) {
        guint entity = i / schema->n_columns, column = i % schema->n_columns;
        PmonCell cell = pmon_meter_cell(meter, entity, column, from, to);
        if (pmon_column_shows_total(&schema->columns[column]))
            cell.value = pmon_total_of(cell.value, seconds);
        double running_ns =
            isnan(cell.value) ? 0 : pmon_meter_running_ns(meter, entity, column, from, to);
        g_array_append_val(results->cells, cell);
        g_array_append_val(results->running_ns, running_ns);
    }
    return &g_array_index(results->cells, PmonCell, first);
}

static void line_clear(gpointer data)
{
    PmonStatLine *line = data;
    g_free(line->name);
    g_free(line->unit);
    g_array_unref(line->values);
}

static PmonStatLine make_line(const PmonStatResults *results, guint entity, guint index)
{
    const PmonSchema *schema = results->schema;
    const PmonColumn *column = &schema->columns[index];
    PmonStatLine line = {
        .column = column,
        .entity = &schema->entities[entity],
        .name = pmon_column_name_with_mode(column),
        .unit = pmon_column_shows_total(column) ? pmon_column_total_unit(column)
                                                : g_strdup(column->unit),
        .values = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    for (guint i = entity * schema->n_columns + index; i < results->cells->len;
         i += schema->n_entities * schema->n_columns) {
        PmonCell cell = g_array_index(results->cells, PmonCell, i);
        g_array_append_val(line.values, cell.value);
        line.verdict = line.verdict.reason ? line.verdict : cell.verdict;
        line.counted += cell.counted;
        line.running_ns += g_array_index(results->running_ns, double, i);
    }
    line.runs = pmon_runs_of((const double *)line.values->data, line.values->len);
    line.counted /= line.runs.n;
    line.running_ns /= line.runs.n;
    return line;
}

GArray *pmon_stat_results_lines(const PmonStatResults *results)
{
    const PmonSchema *schema = results->schema;
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(PmonStatLine));
    g_array_set_clear_func(lines, line_clear);
    for (guint i = 0; i < schema->n_columns * schema->n_entities; i++) {
        PmonStatLine line = make_line(results, i % schema->n_entities, i / schema->n_entities);
        g_array_append_val(lines, line);
    }
    return lines;
}

PmonRuns pmon_stat_results_elapsed(const PmonStatResults *results)
{
    return pmon_runs_of((const double *)results->seconds->data, results->seconds->len);
}
