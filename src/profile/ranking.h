/* What ran in a period. All text is valid UTF-8 without control characters. */
#pragma once

#include <glib.h>
#include <sys/types.h>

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
    gboolean by_cpu_time; /* else by the event; never by both */
    gboolean user_only;
    double weight; /* what 100% stands for: nanoseconds, or events */
    guint64 samples, lost;
    gboolean incomplete; /* part of the period was never stored, is no longer, or is left out */
    char *caveat;        /* sentences that say which; NULL unless incomplete */
} PmonRanking;

void pmon_ranking_free(PmonRanking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonRanking, pmon_ranking_free)

/* For the profiler. @totals holds PmonSample, all of one kind. */
typedef struct PmonModules PmonModules;
PmonRanking *pmon_ranking_new(const GPtrArray *totals, PmonModules *modules);
void pmon_ranking_add_caveat(PmonRanking *ranking, const char *sentence);
