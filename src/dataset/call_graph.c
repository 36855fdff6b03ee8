#include <string.h>

#include "dataset/call_graph_private.h"
#include "dataset/numbering.h"

/* The sum for each of @n_keys keys of the stacks that have a step with that key, each stack once.
 * @keys goes by step, or if @by_site by site. */
static PmonAmount *add_up_once(const PmonCallSteps *steps, const guint32 *keys, gboolean by_site,
                               guint n_keys)
{
    PmonAmount *sums = g_new0(PmonAmount, n_keys);
    g_autofree guint32 *counted_until = g_new0(guint32, n_keys);
    for (guint32 step = PMON_ROOT_STEP + 1; step < steps->n_steps; step++) {
        guint32 key = keys[by_site ? steps->steps[step].site : step];
        if (step >= counted_until[key]) {
            counted_until[key] = steps->steps[step].end;
            pmon_amount_add(&sums[key], pmon_step_total(steps, step));
        }
    }
    return sums;
}

static guint32 *new_site_keys(const PmonCallSites *code)
{
    guint32 *keys = g_new(guint32, code->sites->len);
    for (guint i = 0; i < code->sites->len; i++)
        keys[i] = pmon_site_at(code, i)->function;
    return keys;
}

static void add_up_functions(const PmonCallSteps *steps)
{
    const GPtrArray *functions = steps->code.functions;
    g_autofree guint32 *keys = new_site_keys(&steps->code);
    g_autofree PmonAmount *totals = add_up_once(steps, keys, TRUE, functions->len);
    for (guint i = 0; i < functions->len; i++)
        ((PmonFunction *)functions->pdata[i])->total = totals[i];
}

static void list_free(gpointer list)
{
    if (list)
        g_array_unref(list);
}

static GPtrArray *lists_new(const PmonCallGraph *graph)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func(list_free);
    g_ptr_array_set_size(lists, graph->steps.code.functions->len);
    return lists;
}

PmonCallGraph *pmon_call_graph_new(PmonCallSteps steps)
{
    PmonCallGraph *graph = g_new(PmonCallGraph, 1);
    *graph = (PmonCallGraph){
        .steps = steps,
        .nothing = g_array_new(FALSE, FALSE, 1),
        .node_memory = g_ptr_array_new_with_free_func(g_free),
    };
    graph->callers = lists_new(graph);
    graph->callees = lists_new(graph);
    add_up_functions(&graph->steps);
    return graph;
}

void pmon_call_graph_free(PmonCallGraph *graph)
{
    pmon_call_steps_clear(&graph->steps);
    g_ptr_array_unref(graph->callers);
    g_ptr_array_unref(graph->callees);
    g_clear_pointer(&graph->lines, g_ptr_array_unref);
    g_clear_pointer(&graph->all_lines, g_array_unref);
    g_free(graph->line_of_site);
    g_clear_pointer(&graph->by_name, g_ptr_array_unref);
    g_free(graph->place_of_site);
    g_free(graph->at_place);
    g_array_unref(graph->nothing);
    g_ptr_array_unref(graph->node_memory);
    g_free(graph);
}

const GPtrArray *pmon_call_graph_functions(const PmonCallGraph *graph)
{
    return graph->steps.code.functions;
}

static void add_to_list(GPtrArray *lists, const PmonFunction *function, gconstpointer item,
                        gsize size)
{
    if (!lists->pdata[function->index])
        lists->pdata[function->index] = g_array_new(FALSE, FALSE, size);
    g_array_append_vals(lists->pdata[function->index], item, 1);
}

static void sort_lists(GPtrArray *lists, GCompareFunc compare)
{
    for (guint i = 0; i < lists->len; i++) {
        if (lists->pdata[i])
            g_array_sort(lists->pdata[i], compare);
    }
}

static const GArray *list_of(const PmonCallGraph *graph, const GPtrArray *lists,
                             const PmonFunction *function)
{
    return lists->pdata[function->index] ? lists->pdata[function->index] : graph->nothing;
}

static int compare_relatives(gconstpointer left, gconstpointer right)
{
    const PmonRelative *a = left, *b = right;
    if (a->amount.weight != b->amount.weight)
        return a->amount.weight < b->amount.weight ? 1 : -1;
    return pmon_function_compare(a->function, b->function);
}

static gboolean is_wanted(const PmonFunction *only, guint32 function)
{
    return !only || only->index == function;
}

/* Of one function, or with NULL of all. The first call stands for all that are not wanted. */
static void find_relatives(PmonCallGraph *graph, const PmonFunction *only)
{
    const PmonCallSteps *steps = &graph->steps;
    g_auto(PmonNumbering) calls = {0};
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(guint32));
    g_autofree guint32 *call_of = g_new0(guint32, steps->n_steps);
    for (guint32 step = PMON_ROOT_STEP + 1; step < steps->n_steps; step++) {
        guint32 parent = steps->steps[step].parent;
        guint32 caller = pmon_step_site(steps, parent)->function;
        guint32 callee = pmon_step_site(steps, step)->function;
        if (parent == PMON_ROOT_STEP || !(is_wanted(only, caller) || is_wanted(only, callee)))
            continue;
        if (pmon_numbering_add(&calls, pmon_pair(caller, callee), &call_of[step]))
            g_array_append_val(examples, step);
        call_of[step]++;
    }
    g_autofree PmonAmount *totals = add_up_once(steps, call_of, FALSE, examples->len + 1);

    g_autoptr(GPtrArray) callers = lists_new(graph);
    g_autoptr(GPtrArray) callees = lists_new(graph);
    for (guint i = 0; i < examples->len; i++) {
        guint32 step = g_array_index(examples, guint32, i), parent = steps->steps[step].parent;
        PmonRelative caller = {.function = pmon_step_function(steps, parent),
                               .amount = totals[i + 1]};
        PmonRelative callee = {.function = pmon_step_function(steps, step),
                               .amount = totals[i + 1]};
        if (is_wanted(only, callee.function->index))
            add_to_list(callers, callee.function, &caller, sizeof caller);
        if (is_wanted(only, caller.function->index))
            add_to_list(callees, caller.function, &callee, sizeof callee);
    }
    sort_lists(callers, compare_relatives);
    sort_lists(callees, compare_relatives);
    for (guint i = 0; i < callers->len; i++) {
        if (!is_wanted(only, i) || graph->callers->pdata[i])
            continue;
        graph->callers->pdata[i] =
            g_array_ref(callers->pdata[i] ? callers->pdata[i] : graph->nothing);
        graph->callees->pdata[i] =
            g_array_ref(callees->pdata[i] ? callees->pdata[i] : graph->nothing);
    }
}

void pmon_call_graph_find_all_relatives(PmonCallGraph *graph)
{
    find_relatives(graph, NULL);
}

const GArray *pmon_call_graph_callers(PmonCallGraph *graph, const PmonFunction *function)
{
    if (!graph->callers->pdata[function->index])
        find_relatives(graph, function);
    return graph->callers->pdata[function->index];
}

const GArray *pmon_call_graph_callees(PmonCallGraph *graph, const PmonFunction *function)
{
    pmon_call_graph_callers(graph, function);
    return graph->callees->pdata[function->index];
}

/* The first line is for all the sites that have none. */
static void number_lines(PmonCallGraph *graph)
{
    const PmonCallSites *code = &graph->steps.code;
    g_auto(PmonNumbering) files = {0}, places = {0}, lines = {0};
    graph->line_of_site = g_new0(guint32, code->sites->len);
    graph->all_lines = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(PmonHotLine)), 1);
    for (guint i = 0; i < code->sites->len; i++) {
        const PmonSite *site = pmon_site_at(code, i);
        if (!site->file)
            continue;
        guint32 file, place, number;
        pmon_numbering_add(&files, (guintptr)site->file, &file);
        pmon_numbering_add(&places, pmon_pair(file, site->function), &place);
        PmonHotLine line = {
            .function = pmon_site_function(code, i), .file = site->file, .number = site->line};
        if (pmon_numbering_add(&lines, pmon_pair(place, site->line), &number))
            g_array_append_val(graph->all_lines, line);
        graph->line_of_site[i] = number + 1;
    }
}

void pmon_call_graph_find_lines(PmonCallGraph *graph)
{
    if (graph->all_lines)
        return;
    number_lines(graph);
    const PmonCallSteps *steps = &graph->steps;
    PmonHotLine *lines = (PmonHotLine *)graph->all_lines->data;
    g_autofree PmonAmount *totals =
        add_up_once(steps, graph->line_of_site, TRUE, graph->all_lines->len);
    for (guint i = 0; i < graph->all_lines->len; i++)
        lines[i].total = totals[i];
    for (guint32 leaf = 0; leaf < steps->n_leaves; leaf++) {
        guint32 step = steps->leaves[leaf];
        /* As pmon_sample_stacks_own_slot(). The kernel has no lines anyway. */
        if (!pmon_function_is_code(pmon_step_function(steps, step))) {
            do
                step = steps->steps[step].parent;
            while (!g_strcmp0(pmon_step_function(steps, step)->module, PMON_KERNEL_MODULE));
        }
        pmon_amount_add(&lines[graph->line_of_site[steps->steps[step].site]].self,
                        pmon_leaf_amount(steps, leaf));
    }
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    const PmonHotLine *a = left, *b = right;
    if (a->total.weight != b->total.weight)
        return a->total.weight < b->total.weight ? 1 : -1;
    return a->number == b->number ? strcmp(a->file, b->file) : a->number < b->number ? -1 : 1;
}

const GArray *pmon_call_graph_lines(PmonCallGraph *graph, const PmonFunction *function)
{
    if (!graph->lines) {
        pmon_call_graph_find_lines(graph);
        graph->lines = lists_new(graph);
        for (guint i = 1; i < graph->all_lines->len; i++) {
            const PmonHotLine *line = &g_array_index(graph->all_lines, PmonHotLine, i);
            add_to_list(graph->lines, line->function, line, sizeof *line);
        }
        sort_lists(graph->lines, compare_lines);
    }
    return list_of(graph, graph->lines, function);
}

PmonAmount pmon_call_graph_matched(const PmonCallGraph *graph, const gboolean *matches)
{
    g_autofree guint32 *keys = new_site_keys(&graph->steps.code);
    for (guint i = 0; i < graph->steps.code.sites->len; i++)
        keys[i] = keys[i] != PMON_NO_FUNCTION && matches[keys[i]];
    g_autofree PmonAmount *sums = add_up_once(&graph->steps, keys, TRUE, 2);
    return sums[TRUE];
}
