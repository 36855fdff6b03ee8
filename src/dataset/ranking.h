/* What ran in a period. All text is valid UTF-8 without control characters. */
#pragma once

#include <gio/gio.h>

#include "dataset/samples.h"

typedef struct {
    char *name;   /* or "MODULE+0xOFFSET", "[kernel]", or the name of another user's process */
    char *module; /* a file's base name, "[kernel]", "[vdso]", "[jit]" or "[unknown]" */
    double share; /* per cent of the whole ranking, also under a process */
    guint64 samples;
} PmonRankedFunction;

typedef struct {
    char *name;
    pid_t pid;
    double share;
    guint64 samples;
    GPtrArray *functions; /* of PmonRankedFunction, largest share first */
} PmonRankedProcess;

typedef struct {
    GPtrArray *processes; /* of PmonRankedProcess, largest share first */
    GPtrArray *functions; /* of PmonRankedFunction, over all processes */
    const char *event;    /* the one asked for, or NULL; never freed */
    gboolean by_cpu_time; /* else by the event; never by both */
    gboolean user_only;
    double weight; /* what 100% stands for: nanoseconds, or events */
    guint64 samples, lost;
    gboolean incomplete; /* part of the period was never stored, is no longer, or is left out */
    char *caveat;        /* sentences that say which; NULL unless incomplete */
} PmonRanking;

void pmon_ranking_free(PmonRanking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRanking, pmon_ranking_free)

/* Times are on the frames' clock, and @to_ns is not in the period. */
PmonRanking *pmon_samples_rank(PmonSamples *samples, gint64 from_ns, gint64 to_ns);
/* Works on a new thread, which has the caller's CPUs, and answers in the default main loop.
 * @samples may be freed meanwhile. */
void pmon_samples_rank_async(PmonSamples *samples, gint64 from_ns, gint64 to_ns,
                             GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer data);
/* NULL only when cancelled. */
PmonRanking *pmon_samples_rank_finish(GAsyncResult *result, GError **error);

/* What the ranking is by, and how many samples it rests on. */
char *pmon_ranking_heading(const PmonRanking *ranking);
