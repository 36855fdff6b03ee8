/* The kinds of spec, each in a file of its own. */
#pragma once

#include "catalog/resolver.h"

extern const PmonSpecKind pmon_kind_metric, pmon_kind_kernel, pmon_kind_libpfm, pmon_kind_sysfs,
    pmon_kind_listed, pmon_kind_vendor_metric, pmon_kind_libpfm_dotted, pmon_kind_tracepoint,
    pmon_kind_os, pmon_kind_published, pmon_kind_run_time, pmon_kind_cache_alias,
    pmon_kind_perf_only;

/* As pmon_catalog_list_qualified(). */
GPtrArray *pmon_libpfm_list_qualified(const PmonResolver *resolver, const char *pattern);
