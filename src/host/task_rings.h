/* A ring for each CPU, for the records of events that count nothing and that a program's threads
 * hand down. The kernel maps no inherited event that is for all CPUs at once. */
#pragma once

#include "host/perf_ring.h"

typedef struct PmonTaskRings PmonTaskRings;

/* NULL where the kernel refuses, or where @n_events on each CPU would be too many descriptors. */
PmonTaskRings *pmon_task_rings_new(const PmonHost *host, gsize ring_bytes, guint n_events);
void pmon_task_rings_free(PmonTaskRings *rings);

/* An attr for the caller to choose records in. */
struct perf_event_attr pmon_task_rings_attr(void);
/* Opens @attr on @thread for each CPU, and appends the descriptors to @fds. 0 or -errno. */
int pmon_task_rings_open(PmonTaskRings *rings, const struct perf_event_attr *attr, pid_t thread,
                         GArray *fds);
/* Hands over the new records, ring by ring. Where some may have been dropped, a PERF_RECORD_LOST
 * without a body takes their place. */
void pmon_task_rings_drain(PmonTaskRings *rings, PmonRecordFunc func, gpointer data);
/* Readable when a ring is filling up, until the next call of the second. */
int pmon_task_rings_fd(PmonTaskRings *rings);
void pmon_task_rings_acknowledge(PmonTaskRings *rings);
