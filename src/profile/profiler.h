/* Samples a target in the background, and hands the samples to a sink as plain values. One thread
 * makes all calls. */
#pragma once

#include <gio/gio.h>

#include "model/sample.h"
#include "model/sink.h"
#include "profile/sampled_event.h"

/* Taking at least this often keeps each take short, and loses nothing. */
#define PMON_PROFILER_TAKE_MS 100

typedef struct PmonProfiler PmonProfiler;

/* Starts sampling @event, or CPU time for NULL. That also stands in for an event that cannot be
 * sampled, and the batches then say why. Only @machine must outlive the call. NULL, with @refusal
 * set, when not even CPU time can be sampled. */
PmonProfiler *pmon_profiler_new(const PmonMachine *machine, const PmonTarget *target,
                                const PmonSampledEvent *event, PmonSampleDetail detail,
                                PmonVerdict *refusal);
/* The same at @hertz samples a second, as far as the kernel allows; 0 is the usual rate. */
PmonProfiler *pmon_profiler_new_at(const PmonMachine *machine, const PmonTarget *target,
                                   const PmonSampledEvent *event, PmonSampleDetail detail,
                                   guint hertz, PmonVerdict *refusal);
/* Drops what was not taken. A settling under way ends as cancelled. */
void pmon_profiler_free(PmonProfiler *profiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProfiler, pmon_profiler_free)

/* Releases the hardware counter. */
void pmon_profiler_pause(PmonProfiler *profiler);
/* Tries the event again, and else samples CPU time. */
void pmon_profiler_resume(PmonProfiler *profiler);

/* Gives @sink one batch, with what is new and the present state. It waits for nothing, so the very
 * latest samples, and names that are still being read, come with a later take. */
void pmon_profiler_take(PmonProfiler *profiler, PmonSink *sink);

/* At the end of the next settling, forgets what can be found out again. Addresses then get new IDs,
 * which costs room in a sink that keeps old samples. */
void pmon_profiler_shed(PmonProfiler *profiler);

/* After this, a take has all that was sampled before it, with its names. Blocks while symbols
 * load. */
void pmon_profiler_settle(PmonProfiler *profiler);
/* The same in the default main loop. Whoever frees the profiler first cancels @cancellable, unless
 * the callback can do without the profiler: it may be on its way already. */
void pmon_profiler_settle_async(PmonProfiler *profiler, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer data);
/* FALSE only when cancelled. */
gboolean pmon_profiler_settle_finish(GAsyncResult *result, GError **error);
