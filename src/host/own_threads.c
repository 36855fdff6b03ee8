#include "host/own_threads.h"

#include <pthread.h>

#include "host/resources.h"
#include "model/error.h"

#define MEMORY_RESERVE (4 << 20)

static gboolean has_room_for_stack(void)
{
    pthread_attr_t defaults;
    gsize size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return pmon_resources_has_memory(size + MEMORY_RESERVE);
}

/* No room for a stack and too many threads are one error to the C library. */
PmonVerdict pmon_threads_explain(void)
{
    return pmon_verdict(has_room_for_stack() ? PMON_REASON_THREAD_LIMIT : PMON_REASON_NO_MEMORY);
}

GThread *pmon_thread_start(const char *name, GThreadFunc func, gpointer data, PmonVerdict *refusal)
{
    GThread *thread = has_room_for_stack() ? g_thread_try_new(name, func, data, NULL) : NULL;
    if (!thread)
        *refusal = pmon_threads_explain();
    return thread;
}

typedef struct {
    guint count;
    PmonVerdict verdict;
} ThreadTrial;

/* Each starts the next, so that all are alive at once. */
static gpointer try_threads(gpointer data)
{
    ThreadTrial *trial = data;
    GThread *next = trial->count--
                        ? pmon_thread_start("pmon-trial", try_threads, trial, &trial->verdict)
                        : NULL;
    return next ? g_thread_join(next) : NULL;
}

gboolean pmon_threads_check(guint count, GError **error)
{
    ThreadTrial trial = {.count = count};
    try_threads(&trial);
    return !trial.verdict.reason || pmon_fail(error, "%s", pmon_reason_text(trial.verdict.reason));
}
