#include "dataset/side.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "model/text.h"

#define WHOLE_COVERAGE 0.995

static void figure_free(gpointer data)
{
    PmonFigure *figure = data;
    char *texts[] = {figure->name, figure->spec, figure->title, figure->unit, figure->reason};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_array_unref(figure->values);
    g_free(figure);
}

PmonSide *pmon_side_new(guint n_runs)
{
    PmonSide side = {.figures = g_ptr_array_new_with_free_func(figure_free), .n_runs = n_runs};
    return g_memdup2(&side, sizeof side);
}

void pmon_side_free(PmonSide *side)
{
    g_ptr_array_unref(side->figures);
    g_free(side->processor);
    g_free(side->host);
    g_free(side->target);
    g_free(side);
}

PmonFigure *pmon_side_add(PmonSide *side, PmonFigureKind kind, const char *name, const char *unit)
{
    PmonFigure *figure = g_new(PmonFigure, 1);
    *figure = (PmonFigure){.kind = kind,
                           .name = pmon_printable(name),
                           .spec = pmon_printable(name),
                           .title = pmon_printable(name),
                           .unit = pmon_printable(unit),
                           .values = g_array_new(FALSE, FALSE, sizeof(double)),
                           .counted = 1};
    g_ptr_array_add(side->figures, figure);
    return figure;
}

static void set_text(char **field, const char *text)
{
    g_free(*field);
    *field = pmon_printable(text);
}

PmonFigure *pmon_side_add_elapsed(PmonSide *side)
{
    PmonFigure *figure = pmon_side_add(side, PMON_FIGURE_ELAPSED, "elapsed", "s");
    set_text(&figure->title, _("Elapsed time"));
    return figure;
}

void pmon_side_keep_only_values(PmonSide *side)
{
    for (guint i = side->figures->len; i-- > 0;) {
        if (((const PmonFigure *)side->figures->pdata[i])->kind != PMON_FIGURE_VALUE)
            g_ptr_array_remove_index(side->figures, i);
    }
}

void pmon_side_set_target(PmonSide *side, const char *command, const char *cgroup,
                          const PmonCpus *cpus)
{
    g_autofree char *list = cpus && cpus->len ? pmon_cpus_format(cpus) : NULL;
    g_autofree char *place = list ? g_strdup_printf(_("CPUs %s"), list) : NULL;
    g_autofree char *both = place && cgroup ? g_strjoin(", ", cgroup, place, NULL) : NULL;
    set_text(&side->target, both ? both : place ? place : cgroup ? cgroup : command);
}

static gboolean has_total(const PmonColumn *column)
{
    return pmon_text_ends(column->unit, "/s") && column->averaging != PMON_AVERAGE_BY_WEIGHT;
}

/* Counts add up over CPUs and threads. A CPU is there all the time, and a thread is not. */
static PmonStats stats_of_column(const PmonDataset *dataset, guint column, gint64 from_ns,
                                 gint64 to_ns)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    PmonStats all = PMON_NO_STATS;
    double rate = 0, seconds = NAN;
    for (guint entity = 0; entity < schema->n_entities; entity++) {
        PmonStats own =
            pmon_history_stats(pmon_dataset_history(dataset),
                               pmon_dataset_series(dataset, entity, column), from_ns, to_ns);
        all = entity ? pmon_stats_pool(all, own) : own;
        rate += own.rows ? own.mean : 0;
        seconds = own.rows ? fmin(seconds, own.seconds) : seconds;
    }
    gboolean of_threads = pmon_schema_has_threads(schema);
    all.seconds = !all.rows ? 0 : of_threads ? (double)(to_ns - from_ns) / 1e9 : seconds;
    if (all.rows && has_total(&schema->columns[column]))
        all.mean = of_threads ? all.total / all.seconds : rate;
    return all;
}

static void add_column(PmonSide *side, const PmonColumn *column, PmonFigureKind kind,
                       PmonStats stats, double seconds)
{
    g_autofree char *name = pmon_column_name_with_mode(column);
    g_autofree char *total_unit = pmon_column_total_unit(column);
    gboolean is_total = kind == PMON_FIGURE_TOTAL,
             has_gaps = !(stats.seconds >= WHOLE_COVERAGE * seconds);
    PmonFigure *figure = pmon_side_add(side, kind, name, is_total ? total_unit : column->unit);
    double value = !is_total ? stats.mean : has_gaps ? NAN : stats.total;
    g_array_append_val(figure->values, value);
    set_text(&figure->spec, column->spec);
    set_text(&figure->title, column->title);
    figure->counted =
        has_gaps ? stats.least_counted * stats.seconds / seconds : stats.least_counted;
    figure->is_mean_of_rows = !is_total && column->averaging == PMON_AVERAGE_OF_ROWS;
    if (isnan(value))
        set_text(&figure->reason, stats.rows ? _("Gaps leave the total unknown.")
                                  : column->verdict.reason
                                      ? pmon_reason_text(column->verdict.reason)
                                      : _("This period has no values."));
}

PmonSide *pmon_side_of_period(const PmonDataset *dataset, gint64 from_ns, gint64 to_ns)
{
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    PmonSide *side = pmon_side_new(1);
    if (!pmon_history_snap(pmon_dataset_history(dataset), &from_ns, &to_ns))
        to_ns = from_ns = 0;
    double seconds = to_ns > from_ns ? (double)(to_ns - from_ns) / 1e9 : NAN;
    for (PmonFigureKind kind = PMON_FIGURE_VALUE; kind <= PMON_FIGURE_TOTAL; kind++) {
        for (guint i = 0; i < schema->n_columns; i++) {
            if (kind == PMON_FIGURE_VALUE || has_total(&schema->columns[i]))
                add_column(side, &schema->columns[i], kind,
                           stats_of_column(dataset, i, from_ns, to_ns), seconds);
        }
    }
    g_array_append_val(pmon_side_add_elapsed(side)->values, seconds);
    side->processor = g_strdup(schema->processor);
    side->host = schema->processor ? g_strdup(schema->host ? schema->host : "") : NULL;
    pmon_side_set_target(side, schema->command, schema->cgroup, schema->cpus);
    return side;
}

PmonFigure *pmon_side_match(const PmonSide *side, const PmonFigure *figure, GHashTable *taken)
{
    for (guint i = 0; i < side->figures->len; i++) {
        PmonFigure *other = side->figures->pdata[i];
        if (other->kind == figure->kind && pmon_text_equal(other->name, figure->name) &&
            pmon_text_equal(other->unit, figure->unit) && g_hash_table_add(taken, other))
            return other;
    }
    return NULL;
}

static void pad(PmonFigure *figure, guint n_runs)
{
    if (figure->values->len < n_runs && !figure->reason)
        figure->reason = g_strdup(_("Some of the runs lack it."));
    while (figure->values->len < n_runs)
        g_array_append_vals(figure->values, &(double){NAN}, 1);
}

void pmon_side_append(PmonSide *side, const PmonSide *more)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < more->figures->len; i++) {
        const PmonFigure *added = more->figures->pdata[i];
        PmonFigure *figure = pmon_side_match(side, added, taken);
        if (!figure) {
            figure = pmon_side_add(side, added->kind, added->name, added->unit);
            set_text(&figure->spec, added->spec);
            g_hash_table_add(taken, figure);
            pad(figure, side->n_runs);
        }
        g_array_append_vals(figure->values, added->values->data, added->values->len);
        figure->counted = MIN(figure->counted, added->counted);
        figure->is_mean_of_rows |= added->is_mean_of_rows;
        figure->reason = figure->reason ? figure->reason : g_strdup(added->reason);
    }
    side->n_runs += more->n_runs;
    side->exit_status = MAX(side->exit_status, more->exit_status);
    g_autoptr(GPtrArray) differences = g_ptr_array_new_with_free_func(g_free);
    pmon_sides_describe_differences(side, more, differences);
    side->is_mixed |= more->is_mixed || differences->len;
    for (guint i = 0; i < side->figures->len; i++)
        pad(side->figures->pdata[i], side->n_runs);
}

static gboolean are_known_to_differ(const char *one, const char *other)
{
    return one && other && !g_str_equal(one, other);
}

void pmon_sides_describe_differences(const PmonSide *one, const PmonSide *other, GPtrArray *notes)
{
    if (are_known_to_differ(one->processor, other->processor))
        g_ptr_array_add(notes, g_strdup_printf(_("The machines differ: %s, and %s."),
                                               one->processor, other->processor));
    else if (are_known_to_differ(one->host, other->host))
        g_ptr_array_add(notes, g_strdup_printf(_("The machines differ: %s, and %s."),
                                               *one->host ? one->host : "localhost",
                                               *other->host ? other->host : "localhost"));
    if (are_known_to_differ(one->target, other->target))
        g_ptr_array_add(notes, g_strdup_printf(_("The targets differ: %s, and %s."), one->target,
                                               other->target));
}
