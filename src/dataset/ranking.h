/* What ran, or waited, in a period: a value that needs nothing else. All text is valid UTF-8
 * without control characters, and lasts as long as the ranking. */
#pragma once

#include <gio/gio.h>

#include "dataset/call_graph.h"
#include "dataset/samples.h"

/* A symbol, with the samples that fell in it or in what is inlined into it. */
typedef struct {
    const char *name; /* or "MODULE+0xOFFSET", "[kernel]", or the name of another user's process */
    const char *module; /* a file's base name, "[kernel]", "[vdso]", "[jit]" or "[unknown]" */
    double share;       /* per cent of the whole ranking, also within a group */
    guint64 samples;
    const PmonFunction *function; /* in the call graph; NULL where only the process is known */
} PmonRankedFunction;

/* A program, a process, a thread or a module. What was renamed goes by its last name. */
typedef struct {
    const char *name;
    const char *program; /* of a process or a thread */
    pid_t pid, tid;      /* 0 where it has none */
    PmonThreadKey key;   /* of a thread */
    guint32 run;         /* of a process or a thread, as in PmonSampledThread */
    double share;
    double weight;
    double preempted; /* the part of the weight of waits that was not spent blocked */
    guint64 samples;
    GPtrArray *functions; /* of PmonRankedFunction, largest first; empty unless the query asks */
} PmonRankedGroup;

typedef struct {
    /* Of PmonRankedGroup, largest first. A filter is chosen from these three, so they and their
     * shares are as without one. */
    GPtrArray *programs, *processes, *threads;
    /* All the rest is of what passes the filter. */
    GPtrArray *modules;   /* of PmonRankedGroup, by the innermost frame */
    GPtrArray *functions; /* of PmonRankedFunction, largest first */
    PmonCallGraph *graph;

    PmonSampling sampling; /* at the time of the ranking */
    gboolean of_waits;
    const char *event;    /* the one asked for, or NULL; never freed */
    gboolean by_cpu_time; /* else by the event; never by both */
    gboolean user_only;
    double weight;    /* what 100% stands for: nanoseconds, or events */
    double preempted; /* as in a group */
    guint64 samples, lost;
    double cut_share;                     /* per cent of the weight whose stacks are cut */
    double cut_shares[PMON_N_STACK_ENDS]; /* the same by cause; 0 for the ends that are no cut */

    gboolean incomplete; /* part of the period was never stored, is no longer, or is left out */
    char *caveat;        /* sentences that say which; NULL unless incomplete */
    /* Of strings: all that a reader should be told, but for the cut stacks. That is the caveat,
     * what the sampling lacks and why, and advice on the programs that have a noticeable share. */
    GPtrArray *notes;
    GStringChunk *text;
} PmonRanking;

/* Keeps @ranking for another pmon_ranking_free(). */
PmonRanking *pmon_ranking_ref(PmonRanking *ranking);
void pmon_ranking_free(PmonRanking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRanking, pmon_ranking_free)

PmonRanking *pmon_samples_query(PmonSamples *samples, const PmonSampleQuery *query);
/* Works on a new thread, which has the caller's CPUs, and answers in the default main loop.
 * @samples and @query may be freed meanwhile. */
void pmon_samples_query_async(PmonSamples *samples, const PmonSampleQuery *query,
                              GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer data);
/* NULL only when cancelled. */
PmonRanking *pmon_samples_rank_finish(GAsyncResult *result, GError **error);

/* All that ran in a period, with the functions of each group. */
PmonRanking *pmon_samples_rank(PmonSamples *samples, gint64 from_ns, gint64 to_ns);

typedef enum { PMON_BY_PROGRAM, PMON_BY_PROCESS, PMON_BY_THREAD, PMON_BY_MODULE } PmonGrouping;

/* Of PmonRankedGroup. */
const GPtrArray *pmon_ranking_groups(const PmonRanking *ranking, PmonGrouping by);

/* In per cent. */
static inline double pmon_ranking_share(const PmonRanking *ranking, double weight)
{
    return ranking->weight > 0 ? 100 * weight / ranking->weight : 0;
}

/* What the ranking is by, and how many samples it rests on. */
char *pmon_ranking_heading(const PmonRanking *ranking);
/* The share of cut stacks and its causes, in sentences; NULL where no stacks were taken. */
char *pmon_ranking_describe_cuts(const PmonRanking *ranking);
