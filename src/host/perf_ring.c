#include "host/perf_ring.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct PmonPerfRing {
    struct perf_event_mmap_page *control;
    gsize page_size, size;
    GByteArray *unwrapped;
    pid_t mapper;
};

PmonPerfRing *pmon_perf_ring_new(const PmonHost *host, int fd, gsize size)
{
    gsize page_size = sysconf(_SC_PAGESIZE);
    size = (gsize)1 << g_bit_storage(MAX(size, page_size) - 1);
    void *control = host->kernel->map(host->kernel, fd, page_size + size);
    if (!control)
        return NULL;
    PmonPerfRing *ring = g_new(PmonPerfRing, 1);
    *ring = (PmonPerfRing){control, page_size, size, g_byte_array_new(), getpid()};
    return ring;
}

void pmon_perf_ring_free(PmonPerfRing *ring)
{
    /* A forked child does not get the mapping, and may have another in its place. */
    if (ring->mapper == getpid())
        munmap(ring->control, ring->page_size + ring->size);
    g_byte_array_unref(ring->unwrapped);
    g_free(ring);
}

gsize pmon_perf_ring_drain(PmonPerfRing *ring, PmonRecordFunc func, gpointer data)
{
    const guint8 *bytes = (const guint8 *)ring->control + ring->page_size;
    guint64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    gsize room = ring->size - (head - ring->control->data_tail);
    for (guint64 tail = ring->control->data_tail; tail < head;) {
        gsize offset = tail & (ring->size - 1), before_end = ring->size - offset;
        const struct perf_event_header *record = (const void *)(bytes + offset);
        if (record->size > before_end) {
            g_byte_array_set_size(ring->unwrapped, 0);
            g_byte_array_append(ring->unwrapped, bytes + offset, before_end);
            g_byte_array_append(ring->unwrapped, bytes, record->size - before_end);
            record = (const void *)ring->unwrapped->data;
        }
        tail += record->size;
        func(record, data);
    }
    __atomic_store_n(&ring->control->data_tail, head, __ATOMIC_RELEASE);
    return room;
}
