/* A ranking that is made on a thread of its own. */
#include "dataset/ranking.h"

/* Of a flame graph's width, the part that is a pixel or two. */
#define VISIBLE_PART 0.001

typedef struct {
    PmonSamples *samples;
    PmonSampleQuery *query;
    GThread *thread; /* its result is the ranking, or NULL if that was cancelled */
} Job;

static void job_free(gpointer data)
{
    Job *job = data;
    pmon_samples_free(job->samples);
    pmon_sample_query_free(job->query);
    g_free(job);
}

/* So that the main loop need not, when it draws. */
static void make_visible_nodes(const PmonRanking *ranking)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (gpointer)pmon_call_graph_root(ranking->graph, FALSE));
    for (guint i = 0; i < nodes->len; i++) {
        for (guint c = 0; c < pmon_call_node_n_children(nodes->pdata[i]); c++) {
            const PmonCallNode *child = pmon_call_node_child(nodes->pdata[i], c);
            if (child->amount.weight > VISIBLE_PART * ranking->weight)
                g_ptr_array_add(nodes, (gpointer)child);
        }
    }
}

static gboolean end_job(gpointer data)
{
    g_autoptr(GTask) task = data;
    const Job *job = g_task_get_task_data(task);
    g_autoptr(PmonRanking) ranking =
        job->thread ? g_thread_join(job->thread) : pmon_samples_query(job->samples, job->query);
    if (!g_task_return_error_if_cancelled(task))
        g_task_return_pointer(task, g_steal_pointer(&ranking), (GDestroyNotify)pmon_ranking_free);
    return G_SOURCE_REMOVE;
}

static gpointer run_job(gpointer task)
{
    const Job *job = g_task_get_task_data(task);
    PmonRanking *ranking = NULL;
    /* While a selection is dragged, jobs queue up here and most are cancelled meanwhile. */
    pmon_samples_borrow(job->samples);
    pmon_samples_return(job->samples);
    if (!g_cancellable_is_cancelled(g_task_get_cancellable(task))) {
        ranking = pmon_samples_query(job->samples, job->query);
        make_visible_nodes(ranking);
    }
    g_idle_add_full(G_PRIORITY_DEFAULT, end_job, task, NULL);
    return ranking;
}

void pmon_samples_query_async(PmonSamples *samples, const PmonSampleQuery *query,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data)
{
    GTask *task = g_task_new(NULL, cancellable, callback, data);
    Job *job = g_new(Job, 1);
    *job = (Job){.samples = pmon_samples_ref(samples), .query = pmon_sample_query_copy(query)};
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
