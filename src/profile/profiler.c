#include "profile/profiler.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "profile/collector.h"

struct PmonProfiler {
    PmonTarget target;
    PmonCollectorParts parts;
    PmonCollector *collector;
    GQueue settling; /* of GTask, oldest first, each with its ticket as its data */
    guint watch;     /* of parts.settled */
};

PmonProfiler *pmon_profiler_new(const PmonMachine *machine, const PmonTarget *target,
                                const PmonSampledEvent *event, PmonSampleDetail detail,
                                PmonVerdict *refusal)
{
    return pmon_profiler_new_at(machine, target, event, detail, 0, refusal);
}

PmonProfiler *pmon_profiler_new_at(const PmonMachine *machine, const PmonTarget *target,
                                   const PmonSampledEvent *event, PmonSampleDetail detail,
                                   guint hertz, PmonVerdict *refusal)
{
    if (target->kind == PMON_TARGET_THREAD) {
        *refusal = pmon_verdict_invalid(_("Sampling needs CPUs, a process or a command to watch."));
        return NULL;
    }
    g_autoptr(PmonProfiler) profiler = g_new0(PmonProfiler, 1);
    profiler->target = pmon_target_copy(target);
    /* These two come first: if descriptors run out, it is the sampler that fails and says so. */
    PmonCollectorParts *parts = &profiler->parts;
    *parts = (PmonCollectorParts){
        .machine = machine,
        .target = &profiler->target,
        .wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .settled = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
    };
    parts->sampler = pmon_sampler_new(machine, parts->target, event, detail, hertz, refusal);
    if (!parts->sampler)
        return NULL;
    parts->outbox =
        pmon_outbox_new(pmon_sampler_state(parts->sampler).started_ns, PMON_MAX_OUTBOX_ENTRIES);
    profiler->collector = pmon_collector_new(parts, refusal);
    return profiler->collector ? g_steal_pointer(&profiler) : NULL;
}

static void return_cancelled(gpointer data)
{
    g_autoptr(GTask) task = data;
    g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Sampling has stopped."));
}

/* From the main loop, since a task may else call back at once, into whoever frees the profiler. */
static void cancel_later(gpointer task)
{
    g_idle_add_once(return_cancelled, task);
}

void pmon_profiler_free(PmonProfiler *profiler)
{
    g_queue_clear_full(&profiler->settling, cancel_later);
    g_clear_handle_id(&profiler->watch, g_source_remove);
    g_clear_pointer(&profiler->collector, pmon_collector_free);
    g_clear_pointer(&profiler->parts.outbox, pmon_outbox_free);
    g_clear_pointer(&profiler->parts.sampler, pmon_sampler_free);
    close(profiler->parts.wake);
    close(profiler->parts.settled);
    pmon_target_clear(&profiler->target);
    g_free(profiler);
    /* Symbols took tens of megabytes, which the C library would otherwise keep. */
    malloc_trim(0);
}

void pmon_profiler_pause(PmonProfiler *profiler)
{
    pmon_sampler_set_paused(profiler->parts.sampler, TRUE);
}

void pmon_profiler_resume(PmonProfiler *profiler)
{
    pmon_sampler_set_paused(profiler->parts.sampler, FALSE);
    eventfd_write(profiler->parts.wake, 1);
}

void pmon_profiler_take(PmonProfiler *profiler, PmonSink *sink)
{
    gint64 until_ns;
    g_autoptr(PmonSampleBatch) batch = pmon_outbox_take(profiler->parts.outbox, &until_ns);
    pmon_sampler_report(profiler->parts.sampler, batch, until_ns);
    pmon_sink_samples(sink, batch);
}

void pmon_profiler_shed(PmonProfiler *profiler)
{
    pmon_collector_shed(profiler->collector);
}

void pmon_profiler_settle(PmonProfiler *profiler)
{
    int fd = profiler->parts.settled;
    guint ticket = pmon_collector_settle(profiler->collector);
    while (!pmon_collector_has_settled(profiler->collector, ticket)) {
        poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        eventfd_read(fd, &(eventfd_t){0});
    }
    /* The main loop may be waiting for what was just read. */
    eventfd_write(fd, 1);
}

/* Answers one task at a time, and last of all, since its callback may free the profiler. */
static gboolean on_settled(int fd, GIOCondition condition, gpointer data)
{
    PmonProfiler *profiler = data;
    eventfd_read(fd, &(eventfd_t){0});
    GTask *oldest = g_queue_peek_head(&profiler->settling);
    if (!oldest || !pmon_collector_has_settled(profiler->collector,
                                               GPOINTER_TO_UINT(g_task_get_task_data(oldest))))
        return G_SOURCE_CONTINUE;
    eventfd_write(fd, 1);
    g_autoptr(GTask) task = g_queue_pop_head(&profiler->settling);
    g_task_return_boolean(task, TRUE);
    return G_SOURCE_CONTINUE;
}

void pmon_profiler_settle_async(PmonProfiler *profiler, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer data)
{
    GTask *task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, GUINT_TO_POINTER(pmon_collector_settle(profiler->collector)), NULL);
    g_queue_push_tail(&profiler->settling, task);
    if (!profiler->watch)
        profiler->watch = g_unix_fd_add(profiler->parts.settled, G_IO_IN, on_settled, profiler);
}

gboolean pmon_profiler_settle_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_boolean(G_TASK(result), error);
}
