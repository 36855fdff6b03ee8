#include "monitor/lane.h"

#include <sys/prctl.h>

#include "host/placement.h"

struct PmonLane {
    const PmonMachine *machine;
    const PmonCpus *watched;
    PmonAttachPoint at;
    gint64 epoch_ns;
    GThread *thread;
    GMutex mutex; /* guards the rest */
    GCond changed;
    GPtrArray *tracks;
    gboolean is_stopping;
};

/* Missed deadlines are skipped: the next reading carries their counts. */
static void schedule(const PmonLane *lane, PmonTrack *track, gint64 now_ns)
{
    gint64 step_ns = track->period_ns * track->batch;
    track->due_ns = lane->epoch_ns + ((now_ns - lane->epoch_ns) / step_ns + 1) * step_ns;
}

static gpointer run(gpointer data)
{
    PmonLane *lane = data;
    const PmonHost *host = lane->machine->host;
    pmon_placement_for_reading(lane->machine, lane->watched, lane->at);
    prctl(PR_SET_TIMERSLACK, 1);
    g_mutex_lock(&lane->mutex);
    while (!lane->is_stopping) {
        gint64 now_ns = pmon_host_now(host), wake_ns = now_ns + 3600 * PMON_NS_PER_S;
        for (guint i = 0; i < lane->tracks->len; i++) {
            PmonTrack *track = lane->tracks->pdata[i];
            if (track->due_ns <= now_ns) {
                pmon_track_collect(track, FALSE);
                schedule(lane, track, MAX(now_ns, track->newest_ns));
            }
            wake_ns = MIN(wake_ns, track->due_ns);
        }
        host->kernel->wait_until(host->kernel, &lane->changed, &lane->mutex, wake_ns);
    }
    g_mutex_unlock(&lane->mutex);
    return NULL;
}

PmonLane *pmon_lane_new(const PmonPlan *plan, PmonAttachPoint at, gint64 epoch_ns)
{
    PmonLane *lane = g_new(PmonLane, 1);
    *lane = (PmonLane){
        .machine = plan->machine,
        .watched = plan->target.kind == PMON_TARGET_CPUS ? plan->target.cpus : NULL,
        .at = at,
        .epoch_ns = epoch_ns,
        .tracks = g_ptr_array_new(),
    };
    g_mutex_init(&lane->mutex);
    g_cond_init(&lane->changed);
    lane->thread = g_thread_new("pmon-backend", run, lane);
    return lane;
}

void pmon_lane_free(PmonLane *lane)
{
    g_mutex_lock(&lane->mutex);
    lane->is_stopping = TRUE;
    g_cond_signal(&lane->changed);
    g_mutex_unlock(&lane->mutex);
    g_thread_join(lane->thread);
    g_mutex_clear(&lane->mutex);
    g_cond_clear(&lane->changed);
    g_ptr_array_unref(lane->tracks);
    g_free(lane);
}

void pmon_lane_add(PmonLane *lane, PmonTrack *track)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lane->mutex);
    schedule(lane, track, MAX(track->newest_ns, lane->epoch_ns));
    g_ptr_array_add(lane->tracks, track);
    g_cond_signal(&lane->changed);
}

void pmon_lane_remove(PmonLane *lane, PmonTrack *track)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lane->mutex);
    g_ptr_array_remove(lane->tracks, track);
}
