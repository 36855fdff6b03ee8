#include "cli/profile_table.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "cli/profile_callers.h"

#define MAX_GROUPS_SHOWN 10
#define MAX_FUNCTIONS_SHOWN 15
#define MAX_LINES_SHOWN 3
/* So many of a group's functions get their lines and callers, if they have this share of all. */
#define MAX_FUNCTIONS_EXPLAINED 5
#define MIN_EXPLAINED_SHARE 1
#define FUNCTION_INDENT 4
#define DETAIL_INDENT 6
#define NAME_WIDTH 32

typedef struct {
    GString *text;
    const PmonRanking *ranking;
    PmonGrouping by;
} Table;

static void begin_row(const Table *table, PmonAmount amount, int indent)
{
    g_string_append_printf(table->text, "%6.1f%% ",
                           pmon_ranking_share(table->ranking, amount.weight));
    if (table->ranking->of_waits)
        g_string_append_printf(table->text, "%6.*f s", amount.weight < 99e9 ? 3 : 0,
                               amount.weight / 1e9);
    else
        g_string_append_printf(table->text, "%8" G_GUINT64_FORMAT, amount.samples);
    g_string_append_printf(table->text, "  %*s", indent, "");
}

static void append_function(const Table *table, PmonAmount amount, const char *name,
                            const char *module)
{
    begin_row(table, amount, FUNCTION_INDENT);
    g_string_append(table->text, name);
    if (module && table->by != PMON_BY_MODULE)
        g_string_append_printf(table->text, "%*s %s",
                               (int)MAX(NAME_WIDTH - g_utf8_strlen(name, -1), 0), "", module);
    g_string_append_c(table->text, '\n');
}

static void append_rest(const Table *table, PmonAmount rest, guint count, int indent)
{
    if (!count)
        return;
    if (!indent)
        g_string_append_c(table->text, '\n');
    begin_row(table, rest, indent);
    g_string_append_printf(table->text, _("and %u more; --json has them all"), count);
    g_string_append_c(table->text, '\n');
}

static void append_symbols(const Table *table, const GPtrArray *symbols)
{
    PmonAmount rest = {0};
    for (guint i = 0; i < symbols->len; i++) {
        const PmonRankedFunction *symbol = symbols->pdata[i];
        PmonAmount amount = {.weight = symbol->share * table->ranking->weight / 100,
                             .samples = symbol->samples};
        if (i < MAX_FUNCTIONS_SHOWN)
            append_function(table, amount, symbol->name, symbol->module);
        else
            pmon_amount_add(&rest, amount);
    }
    append_rest(table, rest, symbols->len - MIN(symbols->len, MAX_FUNCTIONS_SHOWN),
                FUNCTION_INDENT);
}

static int compare_own_weights(gconstpointer left, gconstpointer right)
{
    const PmonHotLine *a = left, *b = right;
    return (a->self.weight < b->self.weight) - (a->self.weight > b->self.weight);
}

static void append_lines(const Table *table, PmonCallGraph *graph, const PmonFunction *function)
{
    g_autoptr(GArray) lines = g_array_copy((GArray *)pmon_call_graph_lines(graph, function));
    g_array_sort(lines, compare_own_weights);
    double rest = function->self.weight;
    guint shown = 0;
    for (; shown < MIN(lines->len, MAX_LINES_SHOWN); shown++) {
        const PmonHotLine *line = &g_array_index(lines, PmonHotLine, shown);
        if (pmon_ranking_share(table->ranking, line->self.weight) < PMON_PROFILE_LEAST_SHARE)
            break;
        const char *slash = strrchr(line->file, '/');
        pmon_profile_begin_detail(table->text, table->ranking, line->self.weight, DETAIL_INDENT);
        g_string_append_printf(table->text, _("at %s:%u"), slash ? slash + 1 : line->file,
                               line->number);
        g_string_append_c(table->text, '\n');
        rest -= line->self.weight;
    }
    if (shown)
        pmon_profile_append_others(table->text, table->ranking, rest, DETAIL_INDENT,
                                   _("on other lines"));
}

static void append_frame(const Table *table, PmonCallGraph *graph, const PmonCallNode *node,
                         gboolean is_explained)
{
    const PmonFunction *function = node->function;
    g_autofree char *inlined = function->kind == PMON_FUNCTION_INLINED
                                   ? g_strdup_printf(_("%s (inlined)"), function->name)
                                   : NULL;
    append_function(table, node->amount, inlined ? inlined : function->name, function->module);
    if (is_explained &&
        pmon_ranking_share(table->ranking, node->amount.weight) >= MIN_EXPLAINED_SHARE) {
        append_lines(table, graph, function);
        pmon_profile_append_callers(table->text, table->ranking, node, DETAIL_INDENT);
    }
}

/* The innermost frames of @graph; only those in @module, unless that is NULL. */
static void append_frames(const Table *table, PmonCallGraph *graph, const char *module)
{
    g_autoptr(GPtrArray) nodes = pmon_profile_children_by_weight(pmon_call_graph_root(graph, TRUE));
    PmonAmount rest = {0};
    guint count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const PmonCallNode *node = nodes->pdata[i];
        if (module && g_strcmp0(module, node->function->module))
            continue;
        if (++count <= MAX_FUNCTIONS_SHOWN)
            append_frame(table, graph, node, count <= MAX_FUNCTIONS_EXPLAINED);
        else
            pmon_amount_add(&rest, node->amount);
    }
    append_rest(table, rest, count - MIN(count, MAX_FUNCTIONS_SHOWN), FUNCTION_INDENT);
}

static PmonRanking *rank_group(const Table *table, const PmonRankedGroup *group,
                               PmonSamples *samples, PmonSampleQuery query)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(PmonThreadKey));
    for (guint i = 0; table->by != PMON_BY_PROGRAM && i < table->ranking->threads->len; i++) {
        const PmonRankedGroup *thread = table->ranking->threads->pdata[i];
        if (table->by == PMON_BY_THREAD ? thread == group : thread->run == group->run)
            g_array_append_val(keys, thread->key);
    }
    query.program = table->by == PMON_BY_PROGRAM ? group->name : NULL;
    query.threads = (const PmonThreadKey *)keys->data;
    query.n_threads = keys->len;
    query.lists_functions = FALSE;
    return pmon_samples_query(samples, &query);
}

static void append_processes_of(const Table *table, const PmonRankedGroup *program)
{
    guint count = 0;
    pid_t pid = 0;
    for (guint i = 0; i < table->ranking->processes->len; i++) {
        const PmonRankedGroup *process = table->ranking->processes->pdata[i];
        if (process->pid && g_str_equal(process->name, program->name)) {
            pid = process->pid;
            count++;
        }
    }
    if (count == 1)
        g_string_append_printf(table->text, " (%d)", pid);
    else if (count)
        g_string_append_printf(
            table->text, g_dngettext(GETTEXT_PACKAGE, " (%u process)", " (%u processes)", count),
            count);
}

static void append_group(const Table *table, const PmonRankedGroup *group, PmonAmount amount)
{
    g_string_append_c(table->text, '\n');
    begin_row(table, amount, 0);
    g_string_append(table->text, group->name);
    if (table->by == PMON_BY_PROGRAM)
        append_processes_of(table, group);
    else if (table->by == PMON_BY_PROCESS)
        g_string_append_printf(table->text, " (%d)", group->pid);
    else if (table->by == PMON_BY_THREAD && group->tid)
        g_string_append_printf(table->text, _(" (%d, in %s)"), group->tid, group->program);
    g_string_append_c(table->text, '\n');
}

static GString *heading_new(const PmonRanking *ranking, gboolean with_cuts)
{
    g_autofree char *heading = pmon_ranking_heading(ranking);
    g_autofree char *cuts = with_cuts ? pmon_ranking_describe_cuts(ranking) : NULL;
    GString *text = g_string_append_c(g_string_new(heading), '\n');
    if (cuts)
        g_string_append_printf(text, "%s\n", cuts);
    return text;
}

GString *pmon_profile_table(const PmonRanking *ranking, PmonGrouping by, gboolean with_stacks,
                            PmonSamples *samples, const PmonSampleQuery *query)
{
    Table table = {.text = heading_new(ranking, with_stacks), .ranking = ranking, .by = by};
    const GPtrArray *groups = pmon_ranking_groups(ranking, by);
    gboolean shows_stacks =
        ranking->of_waits || (with_stacks && ranking->sampling.stacks != PMON_STACKS_NONE);
    PmonAmount rest = {0};
    for (guint i = 0; i < groups->len; i++) {
        const PmonRankedGroup *group = groups->pdata[i];
        PmonAmount amount = {.weight = group->weight, .samples = group->samples};
        if (i >= MAX_GROUPS_SHOWN) {
            pmon_amount_add(&rest, amount);
            continue;
        }
        append_group(&table, group, amount);
        if (shows_stacks && by != PMON_BY_MODULE) {
            g_autoptr(PmonRanking) own = rank_group(&table, group, samples, *query);
            append_frames(&table, own->graph, NULL);
        } else if (shows_stacks && !ranking->of_waits) {
            append_frames(&table, ranking->graph, group->name);
        } else {
            append_symbols(&table, group->functions);
        }
    }
    append_rest(&table, rest, groups->len - MIN(groups->len, MAX_GROUPS_SHOWN), 0);
    return table.text;
}
