/* The samples, in bounded memory. Not thread-safe. */
#pragma once

#include "profile/modules.h"

#define PMON_MAX_SAMPLES (1 << 20)
#define PMON_MAX_FOLDED_PLACES (1 << 17)

/* One program that one process ran, under one name. Immutable. */
typedef struct {
    int references;
    pid_t pid;
    guint64 serial; /* new after a fork or an exec, the same after a change of name */
    char name[16];  /* untrusted */
} PmonProgram;

PmonProgram *pmon_program_new(pid_t pid, guint64 serial, const char *name);
void pmon_program_unref(PmonProgram *program);

/* One or more samples at one place. */
typedef struct {
    gint64 time_ns;
    PmonProgram *program;
    PmonModule *module; /* NULL where only the process is known */
    guint64 offset;
    double weight;
    guint64 count : 63;
    guint64 by_cpu_time : 1;
} PmonSample;

typedef struct {
    GPtrArray *totals;  /* of PmonSample, one for each place; they outlive the store's changes */
    guint64 lost;       /* records that the kernel counted as dropped */
    gboolean has_holes; /* samples are missing, counted or not */
    gboolean forgotten; /* some of the period's samples are too old to tell apart */
} PmonExcerpt;

typedef struct PmonStore PmonStore;

/* Beyond @max_samples, the oldest lose their times and are folded into totals by place. Those count
 * only for a period that holds them all. */
PmonStore *pmon_store_new(guint max_samples, guint max_folded);
void pmon_store_free(PmonStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonStore, pmon_store_free)

/* Takes references of its own. */
void pmon_store_add(PmonStore *store, const PmonSample *sample);
/* @lost is 0 when the number is unknown. */
void pmon_store_add_hole(PmonStore *store, gint64 from_ns, gint64 to_ns, guint64 lost);
PmonExcerpt pmon_store_excerpt(const PmonStore *store, gint64 from_ns, gint64 to_ns,
                               gboolean by_cpu_time);
