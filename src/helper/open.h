/* The part of the helper that reads /sys and /proc, and calls perf_event_open(). */
#pragma once

#include <sys/types.h>

#include "helper/request.h"

HelperPmu helper_lookup_pmu(uint32_t type);

/* Opens a parsed request for the user @caller. Returns a descriptor or -errno. */
int helper_open(const PmonHelperRequest *request, int group, uid_t caller);

bool helper_is_cgroup(int fd);
/* The same for what runs in @cgroup, which has passed that check. */
int helper_open_in_cgroup(const PmonHelperRequest *request, int cgroup, int group);
