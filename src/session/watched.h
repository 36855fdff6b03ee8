/* What the four graphs are of: a core, the whole machine, a cgroup or a program, with its settings.
 */
#pragma once

#include "feed/computer.h"
#include "settings/settings.h"

typedef struct {
    const PmonCore *core;  /* or NULL */
    PmonFollowed *program; /* or NULL */
    const char *cgroup;    /* or NULL */
    PmonCpus *cpus;        /* after HT affinity; NULL for a program */
    PmonSettings *settings;
    char *name;  /* "CPU 0 on db1" */
    char *label; /* "db1_cpu0", for the names of recordings */
} PmonWatched;

/* @settings_dir is as for pmon_settings_load(). */
PmonWatched *pmon_watched_core(const PmonComputer *computer, const PmonCore *core,
                               const char *settings_dir);
PmonWatched *pmon_watched_machine(const PmonComputer *computer, const char *settings_dir);
/* The settings of these two are not saved. The second takes @program. */
PmonWatched *pmon_watched_cgroup(const PmonComputer *computer, const char *cgroup);
PmonWatched *pmon_watched_program(const PmonComputer *computer, PmonFollowed *program);
void pmon_watched_free(PmonWatched *watched);

static inline gboolean pmon_watched_is_machine(const PmonWatched *watched)
{
    return !watched->core && !watched->program && !watched->cgroup;
}

PmonTarget pmon_watched_target(const PmonWatched *watched);
char *pmon_watched_describe(const PmonWatched *watched);
/* @what, after the host's name if it is another. */
char *pmon_label_on(const PmonComputer *computer, const char *what);
/* HT affinity: the index of one of the core's logical CPUs, or PMON_ALL_SIBLINGS. */
int pmon_watched_sibling(const PmonWatched *watched);
void pmon_watched_set_sibling(PmonWatched *watched, int sibling);
