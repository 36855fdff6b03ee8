/* From -e to the specs of a request. */
#pragma once

#include "cli/cli.h"

typedef struct {
    GStrv given; /* borrowed; NULL for the first-run four */
    gboolean share;
    guint limit; /* 0 for PMON_MAX_COLUMNS */
} PmonCliSpecs;

/* With lists and groups split, and a spec for each tracepoint that a pattern matches. */
GStrv pmon_cli_specs(PmonCli *cli, PmonTarget watched, const PmonCliSpecs *wanted, GError **error);
