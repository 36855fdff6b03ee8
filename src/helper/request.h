/* What may be opened. No system calls here, so that a fuzzer can drive it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "helper/protocol.h"

/* All include counting, and stacks includes all. */
typedef enum { HELPER_COUNTING, HELPER_SAMPLING, HELPER_STACKS, HELPER_CGROUPS } HelperMode;

typedef enum {
    HELPER_PMU_REFUSED,
    HELPER_PMU_CORE,   /* counts and samples */
    HELPER_PMU_UNCORE, /* only counts */
} HelperPmu;

/* Classifies a PMU whose type number the kernel chose at boot. */
typedef HelperPmu (*HelperPmuLookup)(uint32_t type);

HelperPmu helper_pmu_from_name(const char *name);

/* Whether its samples hold a thread's registers or the bytes of its stack. */
bool helper_copies_memory(const struct perf_event_attr *attr);

/* Whether @message, which may be any bytes, announces a cgroup, and @mode allows that. */
bool helper_is_cgroup_message(const void *message, size_t size, HelperMode mode);

/* Builds @request from the permitted fields of @message, which may be any bytes. Returns 0,
 * -EBADMSG or -EPERM. Who owns the process is not checked here. */
int helper_parse_request(const void *message, size_t size, HelperMode mode, HelperPmuLookup lookup,
                         PmonHelperRequest *request);
