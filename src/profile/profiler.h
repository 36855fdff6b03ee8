/* Samples a target in the background, and ranks what ran in any period since. */
#pragma once

#include <gio/gio.h>

#include "host/machine.h"
#include "model/code.h"
#include "model/reason.h"
#include "model/request.h"
#include "profile/ranking.h"

/* As a period's ends: from when the profiler was made, and to the last moment that it sampled. */
#define PMON_PROFILE_START 0
#define PMON_PROFILE_END G_MAXINT64

typedef struct PmonProfiler PmonProfiler;

/* What is really sampled, or was before the pause. */
typedef struct {
    gboolean paused;
    gboolean by_cpu_time;
    gboolean user_only;   /* narrowed to user mode, since the kernel allows no more */
    const char *fallback; /* why CPU time stands in for the event, else NULL; never freed */
    const char *slowed;   /* the same for a rate that is lower than usual */
} PmonSampling;

/* Starts sampling. @codes has one entry for each core type, or is NULL for CPU time. Both it and
 * @target are copied; @machine must outlive the profiler. NULL, with @refusal set, when not even
 * CPU time can be sampled. */
PmonProfiler *pmon_profiler_new(const PmonMachine *machine, const PmonTarget *target,
                                const PmonCode *const *codes, PmonVerdict *refusal);
/* Waits for rankings under way. Their callbacks still come. */
void pmon_profiler_free(PmonProfiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProfiler, pmon_profiler_free)

/* Can change at any time: a process shows that it gets no counter only once it runs. */
PmonSampling pmon_profiler_sampling(PmonProfiler *profiler);
/* Releases the hardware counter, and keeps the samples. */
void pmon_profiler_pause(PmonProfiler *profiler);
/* Tries the event again, and else samples CPU time. */
void pmon_profiler_resume(PmonProfiler *profiler);

/* Times are on the frames' clock, and @to_ns is not in the period. Blocks while symbols load. */
PmonRanking *pmon_profiler_rank(PmonProfiler *profiler, gint64 from_ns, gint64 to_ns);
void pmon_profiler_rank_async(PmonProfiler *profiler, gint64 from_ns, gint64 to_ns,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data);
/* NULL only when cancelled. */
PmonRanking *pmon_profiler_rank_finish(GAsyncResult *result, GError **error);
