#include "profile/profiler.h"

#include <glib/gi18n-lib.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "host/placement.h"
#include "host/threads.h"
#include "profile/processes.h"
#include "profile/sampler.h"

/* Also how long a file must outlive the first sample in it, for its symbols to be found. */
#define DRAIN_MS 25
#define PAUSED_DRAIN_MS 500
#define SWEEP_NS (2 * PMON_NS_PER_S)

struct PmonProfiler {
    const PmonMachine *machine;
    PmonTarget target;
    PmonSampler *sampler;
    PmonModules *modules;
    GThread *drainer;
    int wake; /* an eventfd */
    int stopping;
    GPtrArray *rankers; /* of Ranker; for the thread that owns the profiler */

    /* Guards the rest. Slow work is done under it, so pausing and asking do not take it. */
    pthread_mutex_t lock;
    PmonProcesses *processes;
    PmonStore *store;
    GArray *pending;
    gint64 newest_ns, next_sweep_ns;
    gboolean scanned, awaits_exec;
};

typedef struct {
    PmonProfiler *profiler;
    gint64 from_ns, to_ns;
    GTask *task;
    GThread *thread;
    int done;
} Ranker;

static void apply(PmonProfiler *profiler, const PmonRecord *record, gint64 asleep_ns,
                  gint64 wall_offset_us)
{
    if (record->kind == PMON_RECORD_SAMPLE) {
        if (profiler->awaits_exec || !record->sample.period)
            return;
        PmonSample sample = {record->time_ns + asleep_ns, .weight = record->sample.period,
                             .count = 1, .by_cpu_time = record->sample.by_cpu_time};
        pmon_processes_locate(profiler->processes, record, &sample);
        pmon_store_add(profiler->store, &sample);
        return;
    }
    if (record->kind == PMON_RECORD_EXEC && record->pid == profiler->target.pid)
        profiler->awaits_exec = FALSE;
    if (record->kind == PMON_RECORD_LOSS || record->kind == PMON_RECORD_THROTTLE)
        pmon_store_add_hole(profiler->store, record->time_ns + asleep_ns,
                            record->hole.end_ns + asleep_ns, record->hole.lost);
    pmon_processes_apply(profiler->processes, record, record->time_ns / 1000 + wall_offset_us);
}

/* Tracking began before this, so the records tell which processes changed under the scan. */
static void scan(PmonProfiler *profiler)
{
    g_autoptr(GArray) family =
        profiler->target.cpus ? NULL : pmon_target_processes(&profiler->target);
    if (!family)
        pmon_processes_scan(profiler->processes, -1);
    for (guint i = 0; family && i < family->len; i++)
        pmon_processes_scan(profiler->processes, g_array_index(family, pid_t, i));
    pmon_sampler_drain(profiler->sampler, profiler->pending);
    for (guint i = 0; i < profiler->pending->len; i++) {
        const PmonRecord *record = &g_array_index(profiler->pending, PmonRecord, i);
        if (record->kind == PMON_RECORD_EXEC || record->kind == PMON_RECORD_FORK)
            pmon_processes_distrust(profiler->processes, record->pid);
    }
    profiler->scanned = TRUE;
}

/* Moves records from the rings to the stores. The caller holds the lock. */
static void collect(PmonProfiler *profiler)
{
    if (!profiler->scanned)
        scan(profiler);
    /* Rings are read one after another. Only for records from before the first is read is it sure
     * that their causes on other CPUs have been read too. The rest waits one round. */
    PmonKernel *kernel = profiler->machine->host->kernel;
    gint64 now_ns = kernel->now_ns(kernel), horizon_ns = MAX(now_ns, profiler->newest_ns);
    gint64 wall_offset_us = g_get_real_time() - now_ns / 1000;
    gint64 asleep_ns = kernel->asleep_ns(kernel);
    GArray *pending = profiler->pending;
    pmon_sampler_drain(profiler->sampler, pending);
    pmon_records_sort(pending);
    if (pending->len)
        profiler->newest_ns = g_array_index(pending, PmonRecord, pending->len - 1).time_ns;

    guint n_ripe = 0;
    while (n_ripe < pending->len &&
           g_array_index(pending, PmonRecord, n_ripe).time_ns <= horizon_ns)
        apply(profiler, &g_array_index(pending, PmonRecord, n_ripe++), asleep_ns, wall_offset_us);
    if (n_ripe)
        g_array_remove_range(pending, 0, n_ripe);

    if (now_ns >= profiler->next_sweep_ns) {
        pmon_processes_sweep(profiler->processes);
        pmon_modules_sweep(profiler->modules);
        profiler->next_sweep_ns = now_ns + SWEEP_NS;
    }
}

static gpointer run_drainer(gpointer data)
{
    PmonProfiler *profiler = data;
    pmon_placement_avoid(profiler->machine, profiler->target.cpus, -1);
    struct pollfd fds[] = {{profiler->wake, POLLIN}, {pmon_sampler_fd(profiler->sampler), POLLIN}};
    while (!g_atomic_int_get(&profiler->stopping)) {
        pthread_mutex_lock(&profiler->lock);
        collect(profiler);
        pthread_mutex_unlock(&profiler->lock);
        poll(fds, G_N_ELEMENTS(fds),
             pmon_sampler_state(profiler->sampler).paused ? PAUSED_DRAIN_MS : DRAIN_MS);
        if (fds[0].revents)
            eventfd_read(profiler->wake, &(eventfd_t){0});
    }
    return NULL;
}

static void ranker_free(gpointer data)
{
    Ranker *ranker = data;
    g_thread_join(ranker->thread);
    g_free(ranker);
}

PmonProfiler *pmon_profiler_new(const PmonMachine *machine, const PmonTarget *target,
                                const PmonCode *const *codes, PmonVerdict *refusal)
{
    if (target->kind == PMON_TARGET_THREAD) {
        *refusal = pmon_verdict_invalid(_("Sampling needs CPUs, a process or a command to watch."));
        return NULL;
    }
    PmonProfiler *profiler = g_new(PmonProfiler, 1);
    *profiler = (PmonProfiler){machine, *target, .lock = PTHREAD_MUTEX_INITIALIZER,
                               .awaits_exec = target->kind == PMON_TARGET_COMMAND};
    profiler->target.cpus = target->kind == PMON_TARGET_CPUS ? g_array_copy(target->cpus) : NULL;
    profiler->sampler = pmon_sampler_new(machine, &profiler->target, codes, refusal);
    if (!profiler->sampler) {
        g_clear_pointer(&profiler->target.cpus, g_array_unref);
        g_free(profiler);
        return NULL;
    }
    profiler->modules = pmon_modules_new(machine, profiler->target.cpus);
    profiler->processes = pmon_processes_new(profiler->modules);
    profiler->store = pmon_store_new(PMON_MAX_SAMPLES, PMON_MAX_FOLDED_PLACES);
    profiler->pending = pmon_records_new();
    profiler->rankers = g_ptr_array_new_with_free_func(ranker_free);
    profiler->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    profiler->drainer = g_thread_new("pmon-samples", run_drainer, profiler);
    return profiler;
}

void pmon_profiler_free(PmonProfiler *profiler)
{
    g_atomic_int_set(&profiler->stopping, TRUE);
    eventfd_write(profiler->wake, 1);
    g_thread_join(profiler->drainer);
    g_ptr_array_unref(profiler->rankers);
    close(profiler->wake);
    pmon_sampler_free(profiler->sampler);
    g_array_unref(profiler->pending);
    pmon_store_free(profiler->store);
    pmon_processes_free(profiler->processes);
    pmon_modules_free(profiler->modules);
    g_clear_pointer(&profiler->target.cpus, g_array_unref);
    g_free(profiler);
}

PmonSampling pmon_profiler_sampling(PmonProfiler *profiler)
{
    return pmon_sampler_state(profiler->sampler);
}

void pmon_profiler_pause(PmonProfiler *profiler)
{
    pmon_sampler_set_paused(profiler->sampler, TRUE);
}

void pmon_profiler_resume(PmonProfiler *profiler)
{
    pmon_sampler_set_paused(profiler->sampler, FALSE);
    eventfd_write(profiler->wake, 1);
}

static void add_caveats(PmonRanking *ranking, const PmonCoverage *coverage,
                        const PmonExcerpt *excerpt)
{
    if (coverage->partial)
        pmon_ranking_add_caveat(ranking, _("Sampling was off for some or all of this period."));
    if (coverage->mixed)
        pmon_ranking_add_caveat(
            ranking,
            coverage->by_cpu_time
                ? _("The part of this period in which the event had a counter is left out.")
                : _("The part of this period in which the event had no counter is left "
                    "out."));
    if (excerpt->forgotten)
        pmon_ranking_add_caveat(ranking, _("Older samples of this period are no longer stored."));
    if (excerpt->has_holes)
        pmon_ranking_add_caveat(ranking, _("The kernel did not deliver all of this period's "
                                           "samples."));
}

PmonRanking *pmon_profiler_rank(PmonProfiler *profiler, gint64 from_ns, gint64 to_ns)
{
    PmonCoverage coverage = pmon_sampler_coverage(profiler->sampler, from_ns, to_ns);
    pthread_mutex_lock(&profiler->lock);
    collect(profiler);
    pmon_processes_refresh(profiler->processes);
    PmonExcerpt excerpt =
        pmon_store_excerpt(profiler->store, from_ns, coverage.to_ns, coverage.by_cpu_time);
    pthread_mutex_unlock(&profiler->lock);

    pmon_modules_wait(profiler->modules);
    PmonRanking *ranking = pmon_ranking_new(excerpt.totals, profiler->modules);
    g_ptr_array_unref(excerpt.totals);
    ranking->by_cpu_time = coverage.by_cpu_time;
    ranking->user_only = coverage.user_only;
    ranking->lost = excerpt.lost;
    add_caveats(ranking, &coverage, &excerpt);
    return ranking;
}

static gpointer run_ranker(gpointer data)
{
    Ranker *ranker = data;
    PmonProfiler *profiler = ranker->profiler;
    pmon_placement_avoid(profiler->machine, profiler->target.cpus, -1);
    if (!g_task_return_error_if_cancelled(ranker->task))
        g_task_return_pointer(ranker->task,
                              pmon_profiler_rank(profiler, ranker->from_ns, ranker->to_ns),
                              (GDestroyNotify)pmon_ranking_free);
    g_object_unref(ranker->task);
    g_atomic_int_set(&ranker->done, TRUE);
    return NULL;
}

void pmon_profiler_rank_async(PmonProfiler *profiler, gint64 from_ns, gint64 to_ns,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data)
{
    for (guint i = profiler->rankers->len; i-- > 0;) {
        if (g_atomic_int_get(&((Ranker *)profiler->rankers->pdata[i])->done))
            g_ptr_array_remove_index_fast(profiler->rankers, i);
    }
    /* Not GTask's pool, whose threads others share and so may not be moved off the watched CPUs. */
    Ranker *ranker = g_new(Ranker, 1);
    *ranker = (Ranker){profiler, from_ns, to_ns, g_task_new(NULL, cancellable, callback, data)};
    ranker->thread = g_thread_new("pmon-ranking", run_ranker, ranker);
    g_ptr_array_add(profiler->rankers, ranker);
}

PmonRanking *pmon_profiler_rank_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
