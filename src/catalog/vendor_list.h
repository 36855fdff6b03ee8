/* One of the vendors' JSON files: Intel's events, metrics or retire latencies, or one of the
 * kernel's folders as pmon_kernel_folder_gather() gives it. */
#pragma once

#include "catalog/json_fields.h"
#include "catalog/listed_event.h"
#include "catalog/vendor_metric.h"

#define PMON_MAX_VENDOR_METRICS 4096

typedef struct {
    char *path, *file_name;
    gboolean is_experimental;
    char *kernel_folder, *kernel_map; /* NULL unless it is the kernel's; the map may be empty */
    char *processor;    /* as the header of one of Intel's metric files may name it; or NULL */
    GArray *events;     /* of PmonListedEvent */
    GPtrArray *metrics; /* of PmonVendorMetric */
    /* By lower-case name, after "PMU/" if it is for one type of core. */
    GHashTable *events_by_name, *metrics_by_name;
    GHashTable *latencies; /* an event's mean retire latency in cycles, by its lower-case name */
    GStringChunk *strings;
} PmonVendorList;

PmonVendorList *pmon_vendor_list_parse(const char *path, const char *text, GError **error);
PmonVendorList *pmon_vendor_list_load(const char *path, GError **error);
void pmon_vendor_list_free(PmonVendorList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonVendorList, pmon_vendor_list_free)

/* In any letter case, for cores with the PMU @core_pmu. NULL if there is none. */
const PmonListedEvent *pmon_vendor_list_event(const PmonVendorList *list, const char *core_pmu,
                                              const char *name);
const PmonVendorMetric *pmon_vendor_list_metric(const PmonVendorList *list, const char *core_pmu,
                                                const char *name);
