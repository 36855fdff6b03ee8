#include <math.h>
#include <string.h>

#include "dataset/call_graph_private.h"
#include "dataset/ranking.h"
#include "dataset/sample_export.h"
#include "model/request.h"

typedef struct {
    double weight;
    char stack[];
} Line;

/* The weight that counts as 1. CPU time is counted in samples, as flamegraph.pl takes it to be;
 * where the rate changed, in those at the highest, so that the shares stay true. */
static double unit_of(const PmonRanking *ranking)
{
    if (ranking->of_waits)
        return PMON_NS_PER_US;
    if (!ranking->by_cpu_time)
        return 1;
    double unit = INFINITY;
    for (guint32 leaf = 0; leaf < ranking->graph->steps.n_leaves; leaf++) {
        PmonAmount amount = pmon_leaf_amount(&ranking->graph->steps, leaf);
        if (amount.samples && amount.weight > 0)
            unit = MIN(unit, amount.weight / amount.samples);
    }
    return isinf(unit) ? 1e9 / MAX(ranking->sampling.hertz, 1) : unit;
}

/* The format has no escapes, and readers skip a line that starts as a comment. */
static void append_name(GString *stack, const char *name)
{
    gsize start = stack->len;
    g_string_append(stack, *name ? name : PMON_UNKNOWN_NAME);
    for (char *semicolon = stack->str + start; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ':';
    if (!start && stack->str[0] == '#')
        stack->str[0] = '_';
}

/* flamegraph.pl reads a number between the last name and the weight as a second weight. */
static void guard_last_number(GString *stack)
{
    char *space = strrchr(stack->str, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")])
        *space = '_';
}

static Line *line_new(const PmonCallSteps *steps, guint32 leaf, GPtrArray *names, GString *stack)
{
    g_ptr_array_set_size(names, 0);
    for (guint32 step = steps->leaves[leaf]; step != PMON_ROOT_STEP;
         step = steps->steps[step].parent)
        g_ptr_array_add(names, (char *)pmon_step_function(steps, step)->name);
    g_string_truncate(stack, 0);
    for (guint i = names->len; i--;) {
        append_name(stack, names->pdata[i]);
        if (i)
            g_string_append_c(stack, ';');
    }
    guard_last_number(stack);
    Line *line = g_malloc(sizeof *line + stack->len + 1);
    line->weight = pmon_leaf_amount(steps, leaf).weight;
    memcpy(line->stack, stack->str, stack->len + 1);
    return line;
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    return strcmp((*(Line *const *)left)->stack, (*(Line *const *)right)->stack);
}

/* Stacks that differ only in their addresses are one line. */
static GPtrArray *make_lines(const PmonCallSteps *steps)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_stack = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) room = g_string_new(NULL);
    for (guint32 leaf = 0; leaf < steps->n_leaves; leaf++) {
        Line *line = line_new(steps, leaf, names, room);
        Line *known = g_hash_table_lookup(by_stack, line->stack);
        if (known) {
            known->weight += line->weight;
            g_free(line);
        } else {
            g_hash_table_insert(by_stack, line->stack, line);
            g_ptr_array_add(lines, line);
        }
    }
    g_ptr_array_sort(lines, compare_lines);
    return lines;
}

GBytes *pmon_samples_to_folded(PmonSamples *samples, const PmonSampleQuery *query)
{
    g_autoptr(PmonRanking) ranking = pmon_samples_query(samples, query);
    g_autoptr(GPtrArray) lines = make_lines(&ranking->graph->steps);
    double unit = unit_of(ranking);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = lines->pdata[i];
        g_string_append(text, line->stack);
        g_string_append_printf(text, " %.0f\n", MAX(line->weight / unit, 1));
    }
    return g_string_free_to_bytes(text);
}
