/* One metric of Intel's files, or of the kernel's, as its file has it. */
#pragma once

#include <json-glib/json-glib.h>

typedef struct {
    char *name; /* perf's: tma_l1_bound for Intel's L1_Bound */
    char *description, *formula, *unit;
    double scale;
    const char *core_pmu; /* on a hybrid, the one that it is for; else NULL */
    GStrv parents;        /* the kernel's groups are not all metrics, so there may be several */
    double threshold;     /* scaled; NAN without one */
    char *sample;         /* the event that locates it, in the file's spelling; or NULL */
    /* In Intel's format, by alias; else NULL. */
    GHashTable *events, *constants;
} PmonVendorMetric;

/* NULL if @object is no metric. */
PmonVendorMetric *pmon_vendor_metric_read(JsonObject *object);
void pmon_vendor_metric_free(PmonVendorMetric *metric);
