/* The buffer in which the kernel delivers a counter's records. One thread reads it at a time. */
#pragma once

#include "host/host.h"

typedef struct PmonPerfRing PmonPerfRing;
typedef void (*PmonRecordFunc)(const struct perf_event_header *record, gpointer data);

/* @size is rounded up to a power of two pages. NULL when the kernel refuses the mapping. */
PmonPerfRing *pmon_perf_ring_new(const PmonHost *host, int fd, gsize size);
void pmon_perf_ring_free(PmonPerfRing *ring);
/* Hands over each new record whole, also one that wraps around the buffer's end. Returns the
 * bytes that were still free. */
gsize pmon_perf_ring_drain(PmonPerfRing *ring, PmonRecordFunc func, gpointer data);
