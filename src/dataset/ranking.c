#include "dataset/ranking.h"

#include <glib/gi18n-lib.h>
#include <string.h>

/* Entries while they are added up. Until the end, a share holds a weight. */
typedef struct {
    PmonRankedProcess *entry;
    gint64 named_ns;
    GHashTable *functions;
} ProcessTally;

typedef struct {
    PmonRanking *ranking;
    GHashTable *processes; /* of ProcessTally, by run */
    GHashTable *functions;
} Tally;

typedef struct {
    PmonSamples *samples;
    gint64 from_ns, to_ns;
    GThread *thread; /* its result is the ranking, or NULL if that was cancelled */
} Job;

static void function_free(gpointer data)
{
    PmonRankedFunction *function = data;
    g_free((char *)function->name);
    g_free((char *)function->module);
    g_free(function);
}

static void process_free(gpointer data)
{
    PmonRankedProcess *process = data;
    g_free((char *)process->name);
    g_ptr_array_unref(process->functions);
    g_free(process);
}

static void process_tally_free(gpointer data)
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

static void add_function(GPtrArray *ranked, GHashTable *index, const PmonRankedFunction *part)
{
    PmonRankedFunction *entry = g_hash_table_lookup(index, part);
    if (!entry) {
        entry = g_new(PmonRankedFunction, 1);
        *entry = (PmonRankedFunction){g_strdup(part->name), g_strdup(part->module)};
        g_ptr_array_add(ranked, entry);
        g_hash_table_add(index, entry);
    }
    entry->share += part->share;
    entry->samples += part->samples;
}

static ProcessTally *add_process(GPtrArray *ranked, GHashTable *index, const PmonSampleTotal *total)
{
    const PmonSampledThread *process = total->process;
    ProcessTally *tally = g_hash_table_lookup(index, GUINT_TO_POINTER(process->run));
    if (!tally) {
        tally = g_new(ProcessTally, 1);
        *tally = (ProcessTally){g_new0(PmonRankedProcess, 1), G_MININT64,
                                g_hash_table_new(function_hash, function_equal)};
        tally->entry->pid = process->pid;
        tally->entry->functions = g_ptr_array_new_with_free_func(function_free);
        g_ptr_array_add(ranked, tally->entry);
        g_hash_table_insert(index, GUINT_TO_POINTER(process->run), tally);
    }
    /* A process that renamed itself goes by its last name. */
    if (total->time_ns >= tally->named_ns) {
        tally->named_ns = total->time_ns;
        g_free((char *)tally->entry->name);
        tally->entry->name = g_strdup(process->program);
    }
    tally->entry->share += total->weight;
    tally->entry->samples += total->count;
    return tally;
}

static int compare_functions(gconstpointer left, gconstpointer right)
{
    const PmonRankedFunction *a = *(PmonRankedFunction *const *)left;
    const PmonRankedFunction *b = *(PmonRankedFunction *const *)right;
    if (a->share != b->share)
        return a->share < b->share ? 1 : -1;
    return g_str_equal(a->name, b->name) ? strcmp(a->module, b->module) : strcmp(a->name, b->name);
}

static int compare_processes(gconstpointer left, gconstpointer right)
{
    const PmonRankedProcess *a = *(PmonRankedProcess *const *)left;
    const PmonRankedProcess *b = *(PmonRankedProcess *const *)right;
    return a->share == b->share ? a->pid - b->pid : a->share < b->share ? 1 : -1;
}

static void finish_functions(GPtrArray *ranked, double weight)
{
    g_ptr_array_sort(ranked, compare_functions);
    for (guint i = 0; i < ranked->len; i++) {
        PmonRankedFunction *entry = ranked->pdata[i];
        entry->share = 100 * entry->share / weight;
    }
}

static void add_total(const PmonSampleTotal *total, gpointer data)
{
    Tally *tally = data;
    PmonRanking *ranking = tally->ranking;
    const PmonLocation *location = total->location;
    g_autofree char *address =
        location && !location->function
            ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", location->module, location->offset)
            : NULL;
    const char *name = !location ? total->process->program : address ? address : location->function;
    PmonRankedFunction part = {
        .name = (char *)name,
        .module = (char *)(location ? location->module : PMON_UNKNOWN_NAME),
        .share = total->weight,
        .samples = total->count,
    };
    ProcessTally *process = add_process(ranking->processes, tally->processes, total);
    add_function(process->entry->functions, process->functions, &part);
    add_function(ranking->functions, tally->functions, &part);
    ranking->weight += total->weight;
    ranking->samples += total->count;
}

static void add_caveat(PmonRanking *ranking, const char *sentence)
{
    g_autofree char *before = ranking->caveat;
    ranking->caveat = before ? g_strjoin(" ", before, sentence, NULL) : g_strdup(sentence);
    ranking->incomplete = TRUE;
}

static void add_coverage(PmonRanking *ranking, const PmonCoverage *coverage)
{
    ranking->event = coverage->event;
    ranking->by_cpu_time = coverage->by_cpu_time;
    ranking->user_only = coverage->user_only;
    ranking->lost = coverage->lost;
    if (coverage->partial)
        add_caveat(ranking, _("Sampling was off for some or all of this period."));
    if (coverage->mixed && coverage->by_cpu_time)
        add_caveat(ranking,
                   _("The part of this period in which the event had a counter is left out."));
    else if (coverage->mixed)
        add_caveat(ranking,
                   _("The part of this period in which the event had no counter is left out."));
    if (coverage->forgotten)
        add_caveat(ranking, _("Older samples of this period are no longer stored."));
    for (guint i = 0; i < coverage->loss_reasons->len; i++)
        add_caveat(ranking, pmon_reason_text(coverage->loss_reasons->pdata[i]));
}

PmonRanking *pmon_samples_rank(PmonSamples *samples, gint64 from_ns, gint64 to_ns)
{
    PmonRanking *ranking = g_new0(PmonRanking, 1);
    ranking->processes = g_ptr_array_new_with_free_func(process_free);
    ranking->functions = g_ptr_array_new_with_free_func(function_free);
    g_autoptr(GHashTable) functions = g_hash_table_new(function_hash, function_equal);
    g_autoptr(GHashTable) processes = g_hash_table_new_full(NULL, NULL, NULL, process_tally_free);
    Tally tally = {.ranking = ranking, .processes = processes, .functions = functions};
    PmonCoverage coverage = pmon_samples_add_up(samples, from_ns, to_ns, add_total, &tally);
    add_coverage(ranking, &coverage);
    g_ptr_array_unref(coverage.loss_reasons);

    finish_functions(ranking->functions, ranking->weight);
    g_ptr_array_sort(ranking->processes, compare_processes);
    for (guint i = 0; i < ranking->processes->len; i++) {
        PmonRankedProcess *entry = ranking->processes->pdata[i];
        entry->share = 100 * entry->share / ranking->weight;
        finish_functions(entry->functions, ranking->weight);
    }
    return ranking;
}

static void job_free(gpointer data)
{
    Job *job = data;
    pmon_samples_free(job->samples);
    g_free(job);
}

static gboolean end_job(gpointer data)
{
    g_autoptr(GTask) task = data;
    const Job *job = g_task_get_task_data(task);
    g_autoptr(PmonRanking) ranking =
        job->thread ? g_thread_join(job->thread)
                    : pmon_samples_rank(job->samples, job->from_ns, job->to_ns);
    if (!g_task_return_error_if_cancelled(task))
        g_task_return_pointer(task, g_steal_pointer(&ranking), (GDestroyNotify)pmon_ranking_free);
    return G_SOURCE_REMOVE;
}

static gpointer run_job(gpointer task)
{
    const Job *job = g_task_get_task_data(task);
    PmonRanking *ranking = g_cancellable_is_cancelled(g_task_get_cancellable(task))
                               ? NULL
                               : pmon_samples_rank(job->samples, job->from_ns, job->to_ns);
    g_idle_add_full(G_PRIORITY_DEFAULT, end_job, task, NULL);
    return ranking;
}

void pmon_samples_rank_async(PmonSamples *samples, gint64 from_ns, gint64 to_ns,
                             GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
    GTask *task = g_task_new(NULL, cancellable, callback, data);
    Job *job = g_new(Job, 1);
    *job = (Job){.samples = pmon_samples_ref(samples), .from_ns = from_ns, .to_ns = to_ns};
    g_task_set_task_data(task, job, job_free);
    /* Not GTask's pool, whose threads may be on the watched CPUs that the caller has since left. */
    job->thread = g_thread_try_new("pmon-ranking", run_job, task, NULL);
    /* Without a thread, the main loop does the work. */
    if (!job->thread)
        g_idle_add_full(G_PRIORITY_DEFAULT, end_job, task, NULL);
}

PmonRanking *pmon_samples_rank_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}

char *pmon_ranking_heading(const PmonRanking *ranking)
{
    return g_strdup_printf(ranking->user_only
                               ? _("Ranked by %s, in user mode only. Samples: %lu, lost: %lu.")
                               : _("Ranked by %s. Samples: %lu, lost: %lu."),
                           ranking->by_cpu_time ? _("CPU time") : ranking->event,
                           (gulong)ranking->samples, (gulong)ranking->lost);
}

void pmon_ranking_free(PmonRanking *ranking)
{
    g_ptr_array_unref(ranking->processes);
    g_ptr_array_unref(ranking->functions);
    g_free(ranking->caveat);
    g_free(ranking);
}
