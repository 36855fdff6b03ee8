#include "chart/readout.h"

#include <glib/gi18n-lib.h>

#include "model/unit.h"

#define ESTIMATE "≈ "
/* A selection with values for less of its time says so. */
#define NEARLY_ALL 0.995

typedef struct {
    const PmonDataset *dataset;
    const PmonColumn *column;
    guint column_index;
    guint first, end; /* entities */
} Cells;

static PmonStats stats_of(const Cells *cells, gint64 from_ns, gint64 to_ns)
{
    const PmonHistory *history = pmon_dataset_history(cells->dataset);
    gint64 from = pmon_history_seek(history, from_ns), end = pmon_history_seek_end(history, to_ns);
    PmonStats stats = PMON_NO_STATS;
    for (guint entity = cells->first; entity < cells->end; entity++) {
        guint series = pmon_dataset_series(cells->dataset, entity, cells->column_index);
        stats = pmon_stats_pool(stats, pmon_history_row_stats(history, series, from, end));
    }
    return stats;
}

/* The mean of the entities that have a value, in @row or with -1 at last. Else the mildest reason.
 */
static PmonCell cell_of(const Cells *cells, gint64 row)
{
    PmonCell sum = {.value = 0, .counted = 1}, absent = pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    double weights = 0;
    gboolean has_value = FALSE;
    for (guint entity = cells->first; entity < cells->end; entity++) {
        guint series = pmon_dataset_series(cells->dataset, entity, cells->column_index);
        PmonCell cell = row < 0
                            ? pmon_dataset_latest(cells->dataset, entity, cells->column_index)
                            : pmon_history_cell(pmon_dataset_history(cells->dataset), row, series);
        if (!isnan(cell.value)) {
            double weight =
                cells->column->averaging == PMON_AVERAGE_BY_WEIGHT && cell.weight ? cell.weight : 1;
            sum.value += cell.value * weight;
            sum.counted = MIN(sum.counted, cell.counted);
            weights += weight;
            has_value = TRUE;
        } else if (entity == cells->first ||
                   (cell.verdict.status < absent.verdict.status && cell.verdict.reason &&
                    cell.verdict.reason->code != PMON_REASON_COUNTED_ELSEWHERE)) {
            absent = cell;
        }
    }
    sum.value /= weights;
    return has_value ? sum : absent;
}

static char *format_figure(const Cells *cells, double value, double counted)
{
    if (isnan(value))
        return g_strdup("–");
    g_autofree char *figure = pmon_format_value(value, cells->column->unit);
    return g_strconcat(pmon_column_is_estimate(cells->column, counted) ? ESTIMATE : "", figure,
                       NULL);
}

static void append_figure(GString *text, const char *name, double value, const char *unit)
{
    g_autofree char *figure = isnan(value) ? g_strdup("–") : pmon_format_value(value, unit);
    g_string_append_printf(text, "%s%s %s", text->len ? "   " : "", name, figure);
}

static void append_total(GString *text, const PmonColumn *column, double total)
{
    g_autofree char *unit = pmon_column_total_unit(column);
    /* Up to a million, a count is worth having to the last digit. */
    if (!*unit && fabs(total) < 1e6)
        g_string_append_printf(text, "   %s %'.0f", _("total"), total);
    else
        append_figure(text, _("total"), total, unit);
}

static void format_stats(PmonReadout *readout, const PmonColumn *column, PmonStats stats,
                         gboolean with_total)
{
    GString *all = g_string_new(NULL), *few = g_string_new(NULL);
    const char *unit = g_str_equal(column->unit, "1/s") ? "" : column->unit;
    append_figure(all, _("min"), stats.min, unit);
    const char *mean = column->averaging == PMON_AVERAGE_OF_ROWS ? _("mean of rows") : _("mean");
    append_figure(all, mean, stats.mean, unit);
    append_figure(all, _("max"), stats.max, unit);
    if (!with_total)
        append_figure(few, mean, stats.mean, unit);
    append_figure(few, _("max"), stats.max, unit);
    if (with_total) {
        append_total(all, column, stats.total);
        append_total(few, column, stats.total);
    }
    readout->detail = g_string_free(all, FALSE);
    readout->brief = g_string_free(few, FALSE);
}

/* What a core or a package counts stands with one of its CPUs, and is not missing from the rest.
 * Nor is a thread missing from a period in which it did not exist. */
static guint count_due_entities(const Cells *cells, gint64 from_ns, gint64 to_ns)
{
    const PmonSchema *schema = pmon_dataset_schema(cells->dataset);
    guint count = 0;
    for (Cells one = *cells; one.first < cells->end; one.first++) {
        one.end = one.first + 1;
        if (pmon_schema_has_threads(schema))
            count += stats_of(&one, from_ns, to_ns).rows > 0;
        else
            count +=
                cells->column->scope == PMON_SCOPE_THREAD ||
                pmon_schema_verdict(schema, one.first, one.column_index).status != PMON_STATUS_OK ||
                stats_of(&one, G_MININT64, G_MAXINT64).rows;
    }
    return count;
}

static void read_selection(PmonReadout *readout, const Cells *cells, gint64 from_ns, gint64 to_ns)
{
    PmonStats stats = stats_of(cells, from_ns, to_ns);
    readout->value = format_figure(cells, stats.mean, stats.rows ? stats.least_counted : 1);
    readout->value_scope =
        g_strdup(cells->column->averaging == PMON_AVERAGE_OF_ROWS ? _("mean of selected rows")
                                                                  : _("selection mean"));
    if (!stats.rows) {
        readout->detail = g_strdup(_("no values in the selection"));
        return;
    }
    double covered =
        stats.seconds * 1e9 / (to_ns - from_ns) / count_due_entities(cells, from_ns, to_ns);
    format_stats(readout, cells->column, stats, cells->column->is_count);
    readout->detail_scope = covered < NEARLY_ALL
                                ? g_strdup_printf(_("in %.0f%% of the selection"), 100 * covered)
                                : g_strdup(_("in the selection"));
}

static void read_view(PmonReadout *readout, const Cells *cells, const PmonView *view)
{
    PmonStats stats = stats_of(cells, view->end_ns - view->span_ns, view->end_ns);
    if (stats.rows) {
        format_stats(readout, cells->column, stats, FALSE);
        readout->detail_scope = g_strdup(_("in view"));
    }
}

/* Takes @scope. Unless there are figures already, also says what is amiss with the value. */
static void read_cell(PmonReadout *readout, const Cells *cells, PmonCell cell, char *scope)
{
    g_free(readout->value);
    g_free(readout->value_scope);
    readout->value = format_figure(cells, cell.value, cell.counted);
    readout->value_scope = scope;
    const char *reason = pmon_reason_text(cell.verdict.reason);
    if (readout->detail)
        return;
    if (!isnan(cell.value))
        readout->detail = pmon_column_counted_note(cells->column, cell.counted);
    else if (g_strcmp0(reason, readout->reason))
        readout->detail = g_strdup(reason);
}

static void read_pointer(PmonReadout *readout, const Cells *cells, gint64 time_ns)
{
    const PmonHistory *history = pmon_dataset_history(cells->dataset);
    gint64 row;
    if (!pmon_history_row_at(history, time_ns, &row)) {
        read_cell(readout, cells, pmon_cell_gap(PMON_REASON_NOT_WATCHED),
                  g_strdup(_("at pointer")));
        return;
    }
    guint n_rows = pmon_history_block_rows(history, row);
    read_cell(readout, cells, cell_of(cells, row),
              n_rows > 1 ? g_strdup_printf(_("mean of %u rows at pointer"), n_rows)
              : cells->end - cells->first > 1 ? g_strdup(_("mean at pointer"))
                                              : g_strdup(_("at pointer")));
}

static char *grey_reason(const Cells *cells)
{
    const PmonHistory *history = pmon_dataset_history(cells->dataset);
    PmonVerdict verdict = cell_of(cells, -1).verdict;
    char *reason =
        verdict.status != PMON_STATUS_OK ? g_strdup(pmon_reason_text(verdict.reason)) : NULL;
    if (pmon_dataset_flow(cells->dataset) != PMON_FLOW_STILL || pmon_history_is_empty(history))
        return reason;
    /* How the rows ended is no reason to grey out the earlier ones. */
    if (stats_of(cells, pmon_history_first_ns(history), pmon_history_last_ns(history)).rows)
        g_clear_pointer(&reason, g_free);
    else if (!reason)
        reason = g_strdup(_("The recording has no values in this column."));
    return reason;
}

static Cells choose_cells(const PmonDataset *dataset, guint entity, guint column)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    gboolean is_all = entity == PMON_ALL_ENTITIES;
    return (Cells){.dataset = dataset,
                   .column = &schema->columns[column],
                   .column_index = column,
                   .first = is_all ? 0 : entity,
                   .end = is_all ? schema->n_entities : entity + 1};
}

PmonReadout pmon_readout_of_period(const PmonDataset *dataset, const PmonTimeline *timeline,
                                   guint entity, guint column)
{
    Cells cells = choose_cells(dataset, entity, column);
    PmonReadout readout = {.reason = grey_reason(&cells)};
    gint64 from_ns, to_ns;
    if (pmon_timeline_selection(timeline, dataset, &from_ns, &to_ns))
        read_selection(&readout, &cells, from_ns, to_ns);
    else
        read_view(&readout, &cells, &timeline->view);
    return readout;
}

PmonReadout pmon_readout(const PmonDataset *dataset, const PmonTimeline *timeline, guint entity,
                         guint column)
{
    Cells cells = choose_cells(dataset, entity, column);
    PmonReadout readout = {.reason = grey_reason(&cells)};
    PmonFlow flow = pmon_dataset_flow(dataset);
    gint64 from_ns, to_ns;
    gboolean is_selected = pmon_timeline_selection(timeline, dataset, &from_ns, &to_ns);
    if (is_selected)
        read_selection(&readout, &cells, from_ns, to_ns);
    if (timeline->hover >= 0)
        read_pointer(&readout, &cells, pmon_view_time(&timeline->view, timeline->hover, 1));
    else if (!is_selected && flow == PMON_FLOW_RUNNING)
        read_cell(&readout, &cells, cell_of(&cells, -1),
                  g_strdup(cells.end - cells.first > 1 ? _("mean now") : _("now")));
    else if (!is_selected && flow != PMON_FLOW_STILL)
        readout.value = g_strdup(flow == PMON_FLOW_ENDED ? _("Ended") : _("Paused"));
    if (!readout.detail)
        read_view(&readout, &cells, &timeline->view);
    return readout;
}

void pmon_readout_clear(PmonReadout *readout)
{
    g_free(readout->value);
    g_free(readout->value_scope);
    g_free(readout->detail);
    g_free(readout->detail_scope);
    g_free(readout->brief);
    g_free(readout->reason);
}

char *pmon_readout_speech(const PmonReadout *readout)
{
    if (readout->reason)
        return g_strdup(readout->reason);
    g_autofree char *value = g_strjoin(" ", readout->value, readout->value_scope, NULL);
    g_autofree char *detail = g_strjoin(" ", readout->detail, readout->detail_scope, NULL);
    return g_strconcat(value, *value && *detail ? "; " : "", detail, NULL);
}

char *pmon_column_notes(const PmonColumn *column)
{
    GString *text = g_string_new(NULL);
    g_autofree char *types =
        column->core_types ? g_strdup_printf(_("%s cores only"), column->core_types) : NULL;
    const char *notes[] = {column->user_only ? _("user mode only") : NULL, types,
                           pmon_column_scope_note(column)};
    for (guint i = 0; i < G_N_ELEMENTS(notes); i++) {
        if (notes[i])
            g_string_append_printf(text, "%s%s", text->len ? " · " : "", notes[i]);
    }
    return g_string_free(text, text->len == 0);
}

char *pmon_column_long_title(const PmonColumn *column)
{
    g_autofree char *notes = pmon_column_notes(column);
    return g_strjoin(" · ", column->title, notes, NULL);
}

char *pmon_column_tooltip(const PmonColumn *column)
{
    g_autofree char *title = pmon_column_long_title(column);
    GString *text = g_string_new(title);
    if (column->explanation && *column->explanation)
        g_string_append_printf(text, "\n%s", column->explanation);
    if (column->formula)
        g_string_append_printf(text, "\n\n%s = %s", column->name, column->formula);
    if (column->codes && *column->codes)
        g_string_append_printf(text, "\n\n%s", column->codes);
    if (column->verdict.status != PMON_STATUS_OK && column->verdict.reason)
        g_string_append_printf(text, "\n\n%s", pmon_reason_text(column->verdict.reason));
    return g_string_free(text, FALSE);
}

char *pmon_entity_title(const PmonEntity *entity)
{
    if (entity->kind == PMON_ENTITY_THREAD)
        return g_strdup_printf("%s (%d)", entity->name, entity->id);
    if (entity->kind == PMON_ENTITY_CORE)
        return g_strdup_printf("CPU %d", entity->id);
    return entity->core == PMON_NO_CORE
               ? g_strdup_printf(_("Logical CPU %d"), entity->id)
               : g_strdup_printf(_("CPU %d (logical %d)"), entity->core, entity->id);
}
