/* What the four graphs are of: a core, the whole machine or a program, with its settings. */
#pragma once

#include "host/machine.h"
#include "host/program.h"
#include "settings/settings.h"

typedef struct {
    const PmonCore *core; /* or NULL */
    PmonProgram *program; /* or NULL */
    PmonCpus *cpus;       /* after HT affinity; NULL for a program */
    PmonSettings *settings;
    char *name;  /* "CPU 0" */
    char *label; /* "cpu0", for the names of recordings */
} PmonWatched;

/* @settings_dir is as for pmon_settings_load(). */
PmonWatched *pmon_watched_core(const PmonCore *core, const char *settings_dir);
PmonWatched *pmon_watched_machine(const PmonMachine *machine, const char *settings_dir);
/* Takes @program. Its settings are not saved. */
PmonWatched *pmon_watched_program(PmonProgram *program);
void pmon_watched_free(PmonWatched *watched);

PmonTarget pmon_watched_target(const PmonWatched *watched);
char *pmon_watched_describe(const PmonWatched *watched);
/* HT affinity: the index of one of the core's logical CPUs, or PMON_ALL_SIBLINGS. */
int pmon_watched_sibling(const PmonWatched *watched);
void pmon_watched_set_sibling(PmonWatched *watched, int sibling);
