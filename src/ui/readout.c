#include "ui/readout.h"

#include <glib/gi18n-lib.h>

#include "model/unit.h"

char *pmon_readout_title(const PmonColumn *column)
{
    GString *title = g_string_new(column->title);
    g_autofree char *types =
        column->core_types ? g_strdup_printf(_("%s cores only"), column->core_types) : NULL;
    const char *notes[] = {column->user_only ? _("user mode only") : NULL, types,
                           pmon_column_scope_note(column)};
    for (guint i = 0; i < G_N_ELEMENTS(notes); i++) {
        if (notes[i])
            g_string_append_printf(title, " · %s", notes[i]);
    }
    return g_string_free(title, FALSE);
}

static gboolean is_live(const PmonSession *session)
{
    return !session->file && !session->is_paused && !session->has_ended;
}

static PmonCell shown_cell(const PmonSession *session, const PmonTimeline *timeline, guint graph)
{
    gint64 row;
    if (timeline->hover < 0)
        return is_live(session) ? session->graphs[graph].latest
                                : pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    if (!pmon_history_row_at(session->history, pmon_view_time(&timeline->view, timeline->hover, 1),
                             &row))
        return pmon_cell_gap(PMON_REASON_NOT_WATCHED);
    return pmon_history_cell(session->history, row, session->graphs[graph].history_column);
}

char *pmon_readout_value(const PmonSession *session, const PmonTimeline *timeline, guint graph)
{
    PmonCell cell = shown_cell(session, timeline, graph);
    if (timeline->hover < 0 && !is_live(session))
        return g_strdup(session->has_ended ? _("Ended") : session->is_paused ? _("Paused") : "");
    if (isnan(cell.value))
        return g_strdup("–");
    const PmonColumn *column = &session->graphs[graph].column;
    g_autofree char *value = pmon_format_value(cell.value, column->unit);
    return g_strconcat(pmon_column_is_estimate(column, cell.counted) ? "≈ " : "", value, NULL);
}

static void append_figure(GString *text, const char *name, double value, const char *unit)
{
    g_autofree char *figure = pmon_format_value(value, unit);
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

char *pmon_readout_detail(const PmonSession *session, const PmonTimeline *timeline, guint graph)
{
    const PmonGraphState *state = &session->graphs[graph];
    PmonCell cell = shown_cell(session, timeline, graph);
    gboolean selected = pmon_timeline_has_selection(timeline);
    gboolean is_said_in_plot = cell.verdict.status != PMON_STATUS_OK &&
                               cell.verdict.reason == state->latest.verdict.reason;
    if (!selected && cell.verdict.reason && !is_said_in_plot)
        return g_strdup(pmon_reason_text(cell.verdict.reason));
    if (!selected && cell.counted < 1)
        return pmon_column_counted_note(&state->column, cell.counted);
    gint64 from_ns, to_ns;
    pmon_timeline_period(timeline, &from_ns, &to_ns);
    PmonStats stats = pmon_history_stats(session->history, state->history_column, from_ns, to_ns);
    if (!stats.rows)
        return selected ? g_strdup(_("no values in the selection")) : NULL;
    GString *text = g_string_new(NULL);
    const char *unit = g_str_equal(state->column.unit, "1/s") ? "" : state->column.unit;
    append_figure(text, _("min"), stats.min, unit);
    append_figure(text, _("mean"), stats.mean, unit);
    append_figure(text, _("max"), stats.max, unit);
    if (selected && state->column.is_count)
        append_total(text, &state->column, stats.total);
    return g_string_free(text, FALSE);
}

char *pmon_readout_reason(const PmonSession *session, guint graph)
{
    const PmonGraphState *state = &session->graphs[graph];
    if (session->file && !pmon_history_stats(session->history, state->history_column,
                                             pmon_history_first_ns(session->history),
                                             pmon_history_last_ns(session->history))
                              .rows)
        return g_strdup(_("The recording has no values in this column."));
    return state->latest.verdict.status == PMON_STATUS_OK
               ? NULL
               : g_strdup(pmon_reason_text(state->latest.verdict.reason));
}

char *pmon_readout_tooltip(const PmonGraphState *graph)
{
    const PmonColumn *column = &graph->column;
    g_autofree char *title = pmon_readout_title(column);
    GString *text = g_string_new(title);
    if (column->explanation && *column->explanation)
        g_string_append_printf(text, "\n%s", column->explanation);
    if (column->formula)
        g_string_append_printf(text, "\n\n%s = %s", column->name, column->formula);
    if (graph->codes && *graph->codes)
        g_string_append_printf(text, "\n\n%s", graph->codes);
    if (graph->latest.verdict.status != PMON_STATUS_OK)
        g_string_append_printf(text, "\n\n%s", pmon_reason_text(graph->latest.verdict.reason));
    return g_string_free(text, FALSE);
}
