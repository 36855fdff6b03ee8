/* The command line of “pmon stat”, which takes what perf's users type. */
#pragma once

#include "cli/target.h"

#define PMON_MAX_RUNS 10000

typedef struct {
    GStrv specs;
    char *path, *separator, *before, *after;
    gboolean share, appends, syncs, is_repeated, only_user, only_kernel;
    PmonSplit split;
    int runs;        /* 0 for as many as there may be */
    int log_fd;      /* -1 for none */
    int interval_ms; /* this and the rest are 0 for none */
    int n_intervals, delay_ms, detail;
} PmonStatOptions;

/* Fills in @options, which are all zero, and @target. */
PmonCli *pmon_stat_options_parse(PmonStatOptions *options, PmonCliTarget *target, char **argv,
                                 GError **error);
void pmon_stat_options_clear(PmonStatOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonStatOptions, pmon_stat_options_clear)

/* All that is to be counted on @watched. */
GStrv pmon_stat_options_specs(const PmonStatOptions *options, PmonCli *cli, PmonTarget watched,
                              GError **error);
