/* What -e takes: a spec, or a list of them with commas, in which perf's groups may stand. */
#pragma once

#include "host/host.h"

/* Splits lists such as "cycles,{cs,faults}:u" among @specs, which it takes. NULL stays NULL. A
 * comma within a formula, a PMU's slashes or the name of one of @host's devices stays. Sets
 * @has_group, which may be NULL, if there was a group. */
GStrv pmon_split_spec_lists(const PmonHost *host, GStrv specs, gboolean *has_group);
