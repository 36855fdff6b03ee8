/* Cgroups as people know them: services and containers. No daemon is asked. */
#pragma once

#include "host/host.h"

/* The path of the cgroup that @name stands for: a path, a systemd unit, or the start of a
 * container's ID. Interned. A name that fits none, or several, is a usage error. */
const char *pmon_cgroup_find(const PmonHost *host, const char *name, GError **error);
/* "nginx.service", or "docker 3f2a9c81b07e". */
char *pmon_cgroup_title(const char *cgroup);

typedef struct {
    char *cgroup;
    char *program; /* the name of a container's first process; else NULL */
    double load;   /* in per cent of one CPU; NAN where it is not known */
} PmonListedCgroup;

/* An empty array of PmonListedCgroup. */
GArray *pmon_listed_cgroups_new(void);

/* What loads are measured against: the CPU time at the listing before. */
typedef struct PmonCgroupLoads PmonCgroupLoads;

PmonCgroupLoads *pmon_cgroup_loads_new(void);
void pmon_cgroup_loads_free(PmonCgroupLoads *loads);
/* Those that hold a process, but for the root. A load is known from the second listing on. */
GArray *pmon_list_cgroups(const PmonHost *host, PmonCgroupLoads *loads);
