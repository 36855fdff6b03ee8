/* Named sets of four events: the built-in ones, then the user's from presets.ini. */
#pragma once

#include "catalog/catalog.h"
#include "model/request.h"

typedef struct {
    char *name;
    gboolean is_users;
    /* In order of preference: a built-in preset shows the first four that fit together. */
    GStrv specs;
    guint n_own; /* the rest only fill up, and are no reason to offer it */
} PmonPreset;

GPtrArray *pmon_presets_load(PmonCatalog *catalog);
/* Replaces a preset of the same name. NULL @specs removes it. */
gboolean pmon_presets_save(PmonCatalog *catalog, const char *name, const char *const *specs,
                           GError **error);
/* An empty array of PmonPreset. */
GPtrArray *pmon_presets_new(void);
/* The preference list for a first run on @target. */
GStrv pmon_first_run_specs(const PmonTarget *target);
/* What `pmon serve` counts unless it is told. */
GStrv pmon_served_specs(const PmonTarget *target);
