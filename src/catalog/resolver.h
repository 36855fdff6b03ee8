/* From a spec to a measure, by asking each kind of spec in turn. Private to this folder. */
#pragma once

#include "catalog/entry.h"
#include "catalog/measure.h"
#include "catalog/metric_files.h"
#include "catalog/vendor_lists.h"

typedef struct PmonSpecKind PmonSpecKind;
typedef struct PmonMetricCall PmonMetricCall;

/* The use of one metric within others. */
struct PmonMetricCall {
    gconstpointer metric;
    const char *name;
    const PmonMetricCall *outer;
    guint *n_calls; /* of other metrics, since the outermost began */
};

/* Alternatives within alternatives multiply, and only this bounds their number. */
#define PMON_MAX_CALLS 1024

/* Counts it. OK unless it goes round in a circle or is one too many. */
PmonVerdict pmon_metric_call_check(const PmonMetricCall *call);

typedef struct {
    const PmonSpecKind *const *kinds; /* the first that knows a spec wins; NULL ends them */
    const PmonMetricFiles *metrics;
    PmonVendorLists *vendor_lists;
    const PmonMachine *machine;
    const PmonCoreType *type;
    const PmonVendorList *list; /* the vendor's file whose formula this is, or NULL */
    gboolean splits_cores;      /* some thread of a counted core is left out */
    const PmonMetricCall *call; /* the metric whose formula this is, or NULL */
    guint offset;               /* characters before this spec in what the user wrote */
    gboolean in_built_in;       /* a built-in metric asks, so an unknown name is a missing event */
    gboolean is_quiet;          /* nobody will read the nearest names, which take a whole listing */
} PmonResolver;

struct PmonSpecKind {
    /* Returns FALSE, and leaves the measure alone, for a spec that it does not know. */
    gboolean (*resolve)(const PmonResolver *resolver, const char *spec, PmonMeasure *measure);
    void (*list)(const PmonResolver *resolver, GPtrArray *entries);
    gboolean has_featured;
};

PmonMeasure *pmon_resolve(const PmonResolver *resolver, const char *text);
/* Appends @expression to @measure. */
void pmon_resolve_expression(const PmonResolver *resolver, const char *expression,
                             PmonMeasure *measure);
/* An array of PmonEntry, of every kind. */
GPtrArray *pmon_resolver_list(const PmonResolver *resolver, gboolean featured_only);
/* Refuses the measure as invalid, naming the character at @where within @spec. Returns TRUE. */
gboolean pmon_resolver_blame(const PmonResolver *resolver, PmonMeasure *measure, const char *spec,
                             const char *where, const char *format, ...) G_GNUC_PRINTF(5, 6);
