/* What -e takes: a spec, or a list of them with commas, in which perf's groups may stand. */
#pragma once

#include "host/host.h"

/* Splits a list such as "cycles,{cs,faults}:u". A comma within a formula, a PMU's slashes or the
 * name of one of @host's devices stays. Sets @has_group if there was a group. */
GStrv pmon_split_spec_list(const PmonHost *host, const char *list, gboolean *has_group);
