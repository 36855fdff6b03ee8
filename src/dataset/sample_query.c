#include "dataset/sample_query.h"

PmonSampleQuery *pmon_sample_query_copy(const PmonSampleQuery *query)
{
    PmonSampleQuery *copy = g_memdup2(query, sizeof *query);
    copy->program = g_strdup(query->program);
    copy->threads = g_memdup2(query->threads, query->n_threads * sizeof *query->threads);
    return copy;
}

void pmon_sample_query_free(PmonSampleQuery *query)
{
    g_free((char *)query->program);
    g_free((PmonThreadKey *)query->threads);
    g_free(query);
}

gboolean pmon_sample_query_admits(const PmonSampleQuery *query, const PmonSampledThread *thread)
{
    if (query->program && g_strcmp0(query->program, thread->program))
        return FALSE;
    for (guint i = 0; i < query->n_threads; i++) {
        if (query->threads[i] == pmon_thread_key(thread))
            return TRUE;
    }
    return !query->n_threads;
}
