/* Control groups. One is named by its path under the hierarchy's root, "/system.slice/a.service".
 */
#pragma once

#include "host/host.h"

/* A hierarchy with more is listed and searched only so far. */
#define PMON_MAX_CGROUPS 50000

/* Where the hierarchy that perf events go by is mounted, under the host's root; and where the
 * unified one is, which has the cgroups' own counters. Interned; NULL if there is none. */
const char *pmon_cgroup_events_mount(const PmonHost *host);
const char *pmon_cgroup_unified_mount(const PmonHost *host);

/* The paths of @cgroup and of all below it, each before its descendants. */
GPtrArray *pmon_cgroup_family(const PmonHost *host, const char *mount, const char *cgroup);
/* An array of pid_t: the processes in @cgroup and below it. */
GArray *pmon_cgroup_processes(const PmonHost *host, const char *cgroup);

/* A descriptor of the cgroup's folder, or -errno; -ESRCH if there is no such cgroup. */
int pmon_cgroup_open(const PmonHost *host, const char *cgroup);
/* A restart removes a cgroup and makes another of its name. Events stay with the first. */
gboolean pmon_cgroup_is_removed(int folder);
/* Tells those of one name apart. 0 while there is none. */
guint64 pmon_cgroup_identity(const PmonHost *host, const char *cgroup);
