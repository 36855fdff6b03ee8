#include "profile/ranking.h"

#include <string.h>

#include "profile/store.h"

/* Rows while they are added up. Until the end, a share holds a weight. */
typedef struct {
    PmonRankedProcess *row;
    gint64 named_ns;
    GHashTable *functions;
} ProcessTally;

static void function_free(gpointer data)
{
    PmonRankedFunction *function = data;
    g_free(function->name);
    g_free(function->module);
    g_free(function);
}

static void process_free(gpointer data)
{
    PmonRankedProcess *process = data;
    g_free(process->name);
    g_ptr_array_unref(process->functions);
    g_free(process);
}

static void tally_free(gpointer data)
{
    ProcessTally *tally = data;
    g_hash_table_unref(tally->functions);
    g_free(tally);
}

static guint function_hash(gconstpointer data)
{
    return g_str_hash(((const PmonRankedFunction *)data)->name);
}

static gboolean function_equal(gconstpointer left, gconstpointer right)
{
    const PmonRankedFunction *a = left, *b = right;
    return g_str_equal(a->name, b->name) && g_str_equal(a->module, b->module);
}

static void add_function(GPtrArray *rows, GHashTable *index, const PmonRankedFunction *part)
{
    PmonRankedFunction *row = g_hash_table_lookup(index, part);
    if (!row) {
        row = g_new(PmonRankedFunction, 1);
        *row = (PmonRankedFunction){g_strdup(part->name), g_strdup(part->module)};
        g_ptr_array_add(rows, row);
        g_hash_table_add(index, row);
    }
    row->share += part->share;
    row->samples += part->samples;
}

static ProcessTally *add_process(GPtrArray *rows, GHashTable *index, const PmonSample *total)
{
    const PmonProgram *program = total->program;
    ProcessTally *tally = g_hash_table_lookup(index, &program->serial);
    if (!tally) {
        tally = g_new(ProcessTally, 1);
        *tally = (ProcessTally){g_new0(PmonRankedProcess, 1), G_MININT64,
                                g_hash_table_new(function_hash, function_equal)};
        tally->row->pid = program->pid;
        tally->row->functions = g_ptr_array_new_with_free_func(function_free);
        g_ptr_array_add(rows, tally->row);
        g_hash_table_insert(index, (gpointer)&program->serial, tally);
    }
    /* A process that renamed itself goes by its last name. */
    if (total->time_ns > tally->named_ns) {
        tally->named_ns = total->time_ns;
        g_free(tally->row->name);
        tally->row->name = pmon_printable(program->name);
    }
    tally->row->share += total->weight;
    tally->row->samples += total->count;
    return tally;
}

static int compare_functions(gconstpointer left, gconstpointer right)
{
    const PmonRankedFunction *a = *(PmonRankedFunction *const *)left;
    const PmonRankedFunction *b = *(PmonRankedFunction *const *)right;
    return a->share == b->share ? strcmp(a->name, b->name) : a->share < b->share ? 1 : -1;
}

static int compare_processes(gconstpointer left, gconstpointer right)
{
    const PmonRankedProcess *a = *(PmonRankedProcess *const *)left;
    const PmonRankedProcess *b = *(PmonRankedProcess *const *)right;
    return a->share == b->share ? a->pid - b->pid : a->share < b->share ? 1 : -1;
}

static void finish_functions(GPtrArray *rows, double weight)
{
    g_ptr_array_sort(rows, compare_functions);
    for (guint i = 0; i < rows->len; i++) {
        PmonRankedFunction *row = rows->pdata[i];
        row->share = 100 * row->share / weight;
    }
}

PmonRanking *pmon_ranking_new(const GPtrArray *totals, PmonModules *modules)
{
    PmonRanking *ranking = g_new0(PmonRanking, 1);
    ranking->processes = g_ptr_array_new_with_free_func(process_free);
    ranking->functions = g_ptr_array_new_with_free_func(function_free);
    g_autoptr(GHashTable) functions = g_hash_table_new(function_hash, function_equal);
    g_autoptr(GHashTable) tallies =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, tally_free);

    for (guint i = 0; i < totals->len; i++) {
        const PmonSample *total = totals->pdata[i];
        g_autofree char *name = total->module
                                    ? pmon_modules_describe(modules, total->module, total->offset)
                                    : pmon_printable(total->program->name);
        g_autofree char *module =
            g_strdup(total->module ? pmon_module_name(total->module) : PMON_UNKNOWN_NAME);
        PmonRankedFunction part = {name, module, total->weight, total->count};
        ProcessTally *tally = add_process(ranking->processes, tallies, total);
        add_function(tally->row->functions, tally->functions, &part);
        add_function(ranking->functions, functions, &part);
        ranking->weight += total->weight;
        ranking->samples += total->count;
    }

    finish_functions(ranking->functions, ranking->weight);
    g_ptr_array_sort(ranking->processes, compare_processes);
    for (guint i = 0; i < ranking->processes->len; i++) {
        PmonRankedProcess *row = ranking->processes->pdata[i];
        row->share = 100 * row->share / ranking->weight;
        finish_functions(row->functions, ranking->weight);
    }
    return ranking;
}

void pmon_ranking_add_caveat(PmonRanking *ranking, const char *sentence)
{
    g_autofree char *before = ranking->caveat;
    ranking->caveat = before ? g_strjoin(" ", before, sentence, NULL) : g_strdup(sentence);
    ranking->incomplete = TRUE;
}

void pmon_ranking_free(PmonRanking *ranking)
{
    g_ptr_array_unref(ranking->processes);
    g_ptr_array_unref(ranking->functions);
    g_free(ranking->caveat);
    g_free(ranking);
}
