/* What the kinds of spec share. Not for use outside catalog/. */
#pragma once

#include "catalog/catalog.h"

typedef struct PmonMetricFiles PmonMetricFiles;
typedef struct PmonIntelShelf PmonIntelShelf;
typedef struct PmonMetricCall PmonMetricCall;

struct PmonCatalog {
    const PmonMachine *machine;
    char *config_dir;
    GQueue problems;
    PmonMetricFiles *metrics;
    PmonIntelShelf *shelf;
};

typedef struct {
    PmonCatalog *catalog;
    const PmonMachine *machine;
    const PmonCoreType *type;
    const PmonMetricCall *call; /* the metric whose formula this is, or NULL */
    guint offset;               /* characters before this spec in what the user wrote */
    gboolean in_built_in;       /* a built-in metric asks, so an unknown name is a missing event */
    gboolean is_quiet;          /* nobody will read the nearest names, which take a whole listing */
} PmonResolver;

/* A kind of spec. resolve() returns FALSE, and leaves the measure alone, for a spec that it does
 * not know. */
typedef struct {
    gboolean (*resolve)(const PmonResolver *resolver, const char *spec, PmonMeasure *measure);
    void (*list)(const PmonResolver *resolver, GPtrArray *entries);
    gboolean has_featured;
} PmonSpecKind;

extern const PmonSpecKind pmon_kind_metric, pmon_kind_kernel, pmon_kind_libpfm, pmon_kind_sysfs,
    pmon_kind_intel, pmon_kind_libpfm_dotted, pmon_kind_tracepoint, pmon_kind_os,
    pmon_kind_published;

PmonMeasure *pmon_resolve(const PmonResolver *resolver, const char *text);
/* Appends @expression to @measure. Without a catalog in @resolver it checks the syntax alone. */
void pmon_resolve_expression(const PmonResolver *resolver, const char *expression,
                             PmonMeasure *measure);
/* Refuses the measure as invalid, naming the character at @where within @spec. Returns TRUE. */
gboolean pmon_resolver_blame(const PmonResolver *resolver, PmonMeasure *measure, const char *spec,
                             const char *where, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Makes the measure one counter of the core's PMU. */
PmonEvent *pmon_resolver_add_core_code(const PmonResolver *resolver, PmonMeasure *measure,
                                       guint64 config, guint64 config1);
/* Sets the modes of every counter in @measure from perf's letters, "u", "k" or "uk". */
void pmon_measure_set_modes(PmonMeasure *measure, const char *letters);
gboolean pmon_is_mode_letters(const char *text);

void pmon_catalog_add_problem(PmonCatalog *catalog, const char *format, ...) G_GNUC_PRINTF(2, 3);
