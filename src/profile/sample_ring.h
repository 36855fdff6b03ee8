/* One CPU's ring, which any number of events write to. Not thread-safe. */
#pragma once

#include "host/perf_ring.h"
#include "profile/records.h"

/* It starts as all zero, but for cursor.is_watched. */
typedef struct {
    PmonPerfRing *buffer; /* NULL until the first event has joined */
    int owner;            /* that event */
    gboolean is_own;      /* it has been retired, and is closed with the ring */
    PmonRingCursor cursor;
} PmonSampleRing;

/* Has @fd write to the ring. The first makes it, of @size if the kernel grants that, and adds it to
 * @epoll. Returns 0 or -errno, which is -ENOBUFS if too much memory is locked. */
int pmon_sample_ring_join(PmonSampleRing *ring, const PmonHost *host, int fd, gsize size,
                          int epoll);
/* Switches the first event off for good, and takes it over. */
void pmon_sample_ring_retire_owner(PmonSampleRing *ring, const PmonHost *host);
void pmon_sample_ring_close(PmonSampleRing *ring, const PmonHost *host);

void pmon_sample_ring_drain(PmonSampleRing *ring, const PmonHost *host,
                            const PmonSampleLayout *layout, GArray *records);
