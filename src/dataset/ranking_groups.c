#include "dataset/ranking_groups.h"

#include <string.h>

#include "dataset/numbering.h"

typedef struct {
    PmonRankedGroup shown;
    gint64 named_ns;
} Group;

static void group_free(gpointer data)
{
    PmonRankedGroup *group = data;
    g_ptr_array_unref(group->functions);
    g_free(group);
}

/* Its number is its index in @groups. */
static Group *obtain_group(GPtrArray *groups, PmonNumbering *numbers, guint64 key, guint32 *number)
{
    if (pmon_numbering_add(numbers, key, number)) {
        Group *group = g_new0(Group, 1);
        group->shown.functions = g_ptr_array_new_with_free_func(g_free);
        group->named_ns = G_MININT64;
        g_ptr_array_add(groups, group);
    }
    return groups->pdata[*number];
}

static void add_function(GPtrArray *functions, const PmonFunction *symbol, PmonAmount amount,
                         const PmonRanking *ranking)
{
    gboolean is_code = pmon_function_is_code(symbol);
    PmonRankedFunction function = {
        .name = symbol->name,
        .module = is_code ? symbol->module : PMON_UNKNOWN_NAME,
        .share = pmon_ranking_share(ranking, amount.weight),
        .samples = amount.samples,
        .function = is_code ? symbol : NULL,
    };
    g_ptr_array_add(functions, g_memdup2(&function, sizeof function));
}

static int compare_functions(gconstpointer left, gconstpointer right)
{
    const PmonRankedFunction *a = *(PmonRankedFunction *const *)left;
    const PmonRankedFunction *b = *(PmonRankedFunction *const *)right;
    if (a->share != b->share)
        return a->share < b->share ? 1 : -1;
    int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->module, b->module);
}

static int compare_groups(gconstpointer left, gconstpointer right)
{
    const PmonRankedGroup *a = *(PmonRankedGroup *const *)left;
    const PmonRankedGroup *b = *(PmonRankedGroup *const *)right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return a->tid == b->tid ? strcmp(a->name, b->name) : a->tid < b->tid ? -1 : 1;
}

static void finish_groups(GPtrArray *groups)
{
    double weight = 0;
    for (guint i = 0; i < groups->len; i++)
        weight += ((const PmonRankedGroup *)groups->pdata[i])->weight;
    for (guint i = 0; i < groups->len; i++) {
        PmonRankedGroup *group = groups->pdata[i];
        group->share = weight > 0 ? 100 * group->weight / weight : 0;
        g_ptr_array_sort(group->functions, compare_functions);
    }
    g_ptr_array_sort(groups, compare_groups);
}

static guint64 group_key(const PmonSampledThread *thread, PmonGrouping by)
{
    return by == PMON_BY_PROGRAM   ? (guintptr)thread->program
           : by == PMON_BY_PROCESS ? thread->run
                                   : pmon_thread_key(thread);
}

static void name_group(PmonRanking *ranking, PmonRankedGroup *group,
                       const PmonSampledThread *thread, PmonGrouping by)
{
    group->name = g_string_chunk_insert_const(ranking->text, thread->program);
    if (by == PMON_BY_PROGRAM)
        return;
    group->program = group->name;
    group->pid = thread->pid;
    group->run = thread->run;
    if (by == PMON_BY_PROCESS)
        return;
    group->name = g_string_chunk_insert_const(ranking->text, thread->name);
    group->tid = thread->tid;
    group->key = pmon_thread_key(thread);
}

static void list_functions(const PmonRanking *ranking, GPtrArray *groups, const guint32 *group_of,
                           const GArray *symbols)
{
    g_auto(PmonNumbering) numbers = {0};
    g_autoptr(GArray) sums = g_array_new(FALSE, TRUE, sizeof(PmonSymbolTally));
    for (guint i = 0; i < symbols->len; i++) {
        const PmonSymbolTally *part = &g_array_index(symbols, PmonSymbolTally, i);
        PmonSymbolTally *sum = pmon_numbering_element(
            &numbers, pmon_pair(group_of[part->thread], part->symbol->index), sums);
        sum->thread = part->thread;
        sum->symbol = part->symbol;
        pmon_amount_add(&sum->amount, part->amount);
    }
    for (guint i = 0; i < sums->len; i++) {
        const PmonSymbolTally *sum = &g_array_index(sums, PmonSymbolTally, i);
        const PmonRankedGroup *group = groups->pdata[group_of[sum->thread]];
        add_function(group->functions, sum->symbol, sum->amount, ranking);
    }
}

static GPtrArray *group_threads(PmonRanking *ranking, const GArray *threads, const GArray *symbols,
                                PmonGrouping by)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_auto(PmonNumbering) numbers = {0};
    g_autofree guint32 *group_of = g_new0(guint32, threads->len + 1);
    for (guint i = 0; i < threads->len; i++) {
        const PmonThreadTally *tally = &g_array_index(threads, PmonThreadTally, i);
        Group *group = obtain_group(groups, &numbers, group_key(tally->thread, by), &group_of[i]);
        if (tally->last_ns >= group->named_ns) {
            group->named_ns = tally->last_ns;
            name_group(ranking, &group->shown, tally->thread, by);
        }
        group->shown.weight += tally->amount.weight;
        group->shown.samples += tally->amount.samples;
        group->shown.preempted += tally->preempted;
    }
    list_functions(ranking, groups, group_of, symbols);
    finish_groups(groups);
    return groups;
}

void pmon_ranking_add_threads(PmonRanking *ranking, const GArray *threads, const GArray *symbols)
{
    ranking->programs = group_threads(ranking, threads, symbols, PMON_BY_PROGRAM);
    ranking->processes = group_threads(ranking, threads, symbols, PMON_BY_PROCESS);
    ranking->threads = group_threads(ranking, threads, symbols, PMON_BY_THREAD);
}

void pmon_ranking_add_code(PmonRanking *ranking, const GPtrArray *functions,
                           const PmonOwnAmount *sums, gboolean lists_functions)
{
    ranking->functions = g_ptr_array_new_with_free_func(g_free);
    ranking->modules = g_ptr_array_new_with_free_func(group_free);
    g_auto(PmonNumbering) numbers = {0};
    for (guint i = 0; i < functions->len; i++) {
        const PmonFunction *symbol = functions->pdata[i];
        if (!sums[i].amount.weight && !sums[i].amount.samples)
            continue;
        add_function(ranking->functions, symbol, sums[i].amount, ranking);
        guint32 number;
        PmonRankedGroup *module =
            &obtain_group(ranking->modules, &numbers, (guintptr)symbol->module, &number)->shown;
        module->name = symbol->module ? symbol->module : PMON_UNKNOWN_NAME;
        module->weight += sums[i].amount.weight;
        module->samples += sums[i].amount.samples;
        module->preempted += sums[i].preempted;
        if (lists_functions)
            add_function(module->functions, symbol, sums[i].amount, ranking);
    }
    g_ptr_array_sort(ranking->functions, compare_functions);
    finish_groups(ranking->modules);
}
