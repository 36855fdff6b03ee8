/* A profiler on this machine, a program for it to watch, and a folder for that program's files. */
#pragma once

#include "dataset/ranking.h"
#include "profile/profiler.h"

typedef struct {
    PmonHost *host;
    PmonMachine *machine;
    PmonProfiler *profiler;
    PmonSamples *samples;
    PmonRanking *ranking;
    PmonSampleDetail detail; /* of the next watching */
    int input, output;       /* the child's */
    pid_t pid;
    char *folder;
} Rig;

/* Adds a test, which is skipped where this user may not sample. */
void rig_add(const char *path, void (*test)(Rig *rig));

/* Runs a shell script in the folder, with $BUILT where the programs are. TRUE if it succeeds. */
gboolean rig_shell(Rig *rig, const char *script);
/* Starts such a script, and returns when it reaches a program's first "wait". */
void rig_start(Rig *rig, const char *script);
/* Lets the child run to its next "wait". */
void rig_step(Rig *rig);
/* Lets it run to its end. Returns its further output, or NULL if it failed. */
char *rig_finish(Rig *rig);
/* The same, for a child that must succeed. */
void rig_end(Rig *rig);

/* CPUS stands for all of them. @code may be NULL. */
PmonVerdict rig_try_watch(Rig *rig, PmonTargetKind kind, const PmonCode *code);
void rig_watch(Rig *rig, PmonTargetKind kind, const PmonCode *code);
/* Starts, watches, finishes and ranks. FALSE if the script failed. */
gboolean rig_profile(Rig *rig, PmonTargetKind kind, const char *script);

gint64 rig_now(const Rig *rig);
/* As a take tells it now. */
PmonSampling rig_sampling(Rig *rig);
/* Settles and takes first, if there is a profiler. The rig keeps the latest ranking. */
const PmonRanking *rig_rank(Rig *rig, gint64 from_ns, gint64 to_ns);
const PmonRanking *rig_rank_all(Rig *rig);

/* The top process with this ID, or with 0 any, and this name. It must be there. */
const PmonRankedGroup *rig_process(const Rig *rig, pid_t pid, const char *name);
/* The samples of all functions whose name and module match these glob patterns. */
guint64 rig_samples(const GPtrArray *functions, const char *name, const char *module);

/* A program's step takes about 60 samples. A busy host's lost timer ticks make them fewer. */
#define assert_ran(functions, name, module)                                                        \
    g_assert_cmpuint(rig_samples(functions, name, module), >=, 10)
#define assert_absent(functions, name) g_assert_cmpuint(rig_samples(functions, name, "*"), ==, 0)
