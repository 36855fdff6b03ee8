/* The metrics of the vendors' files, for one type of core. */
#pragma once

#include "catalog/resolver.h"

typedef struct {
    const PmonVendorList *list;
    const PmonVendorMetric *metric;
} PmonListedMetric;

/* An array of PmonListedMetric: of those that are for this core, the first with each name. */
GArray *pmon_vendor_metrics_all(const PmonResolver *resolver);
/* Its name; or vendor.NAME where that is taken. */
char *pmon_vendor_metric_spec(const PmonResolver *resolver, const PmonVendorMetric *metric);
