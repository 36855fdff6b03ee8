#include "monitor/backend.h"

#include <sys/prctl.h>

#include "host/own_threads.h"
#include "host/placement.h"

struct PmonBackend {
    const PmonMachine *machine;
    const PmonCpus *watched;
    PmonAttachPoint at;
    gint64 origin_ns;
    GThread *thread;
    GMutex mutex; /* guards the rest */
    GCond changed;
    GPtrArray *tracks;
    gboolean is_stopping;
};

/* Missed deadlines are skipped: the next reading carries their counts. */
static void schedule(const PmonBackend *backend, PmonTrack *track, gint64 now_ns)
{
    gint64 step_ns = track->period_ns * track->batch;
    /* After a late reading, the next deadline may be too near for coarse counters. */
    now_ns = MAX(now_ns, track->newest_ns + PMON_TICKS_IN_RUN * track->tick_ns);
    track->due_ns = backend->origin_ns + ((now_ns - backend->origin_ns) / step_ns + 1) * step_ns;
}

static gpointer run(gpointer data)
{
    PmonBackend *backend = data;
    const PmonHost *host = backend->machine->host;
    pmon_placement_for_reading(backend->machine, backend->watched, backend->at);
    prctl(PR_SET_TIMERSLACK, 1);
    g_mutex_lock(&backend->mutex);
    while (!backend->is_stopping) {
        gint64 now_ns = pmon_host_now(host), wake_ns = now_ns + 3600 * PMON_NS_PER_S;
        for (guint i = 0; i < backend->tracks->len; i++) {
            PmonTrack *track = backend->tracks->pdata[i];
            if (track->due_ns <= now_ns) {
                pmon_track_collect(track, FALSE);
                schedule(backend, track, MAX(now_ns, track->newest_ns));
            }
            wake_ns = MIN(wake_ns, track->due_ns);
        }
        host->kernel->wait_until(host->kernel, &backend->changed, &backend->mutex, wake_ns);
    }
    g_mutex_unlock(&backend->mutex);
    return NULL;
}

PmonBackend *pmon_backend_new(const PmonPlan *plan, PmonAttachPoint at, gint64 origin_ns,
                              PmonVerdict *refusal)
{
    PmonBackend *backend = g_new(PmonBackend, 1);
    *backend = (PmonBackend){
        .machine = plan->machine,
        .watched = plan->target.kind == PMON_TARGET_CPUS ? plan->target.cpus : NULL,
        .at = at,
        .origin_ns = origin_ns,
        .tracks = g_ptr_array_new(),
    };
    g_mutex_init(&backend->mutex);
    g_cond_init(&backend->changed);
    backend->thread = pmon_thread_start("pmon-backend", run, backend, refusal);
    if (!backend->thread)
        g_clear_pointer(&backend, pmon_backend_free);
    return backend;
}

void pmon_backend_free(PmonBackend *backend)
{
    g_mutex_lock(&backend->mutex);
    backend->is_stopping = TRUE;
    g_cond_signal(&backend->changed);
    g_mutex_unlock(&backend->mutex);
    g_clear_pointer(&backend->thread, g_thread_join);
    g_mutex_clear(&backend->mutex);
    g_cond_clear(&backend->changed);
    g_ptr_array_unref(backend->tracks);
    g_free(backend);
}

void pmon_backend_add(PmonBackend *backend, PmonTrack *track)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backend->mutex);
    schedule(backend, track, MAX(track->newest_ns, backend->origin_ns));
    g_ptr_array_add(backend->tracks, track);
    g_cond_signal(&backend->changed);
}

void pmon_backend_remove(PmonBackend *backend, PmonTrack *track)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&backend->mutex);
    g_ptr_array_remove(backend->tracks, track);
}
