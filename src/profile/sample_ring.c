#include "profile/sample_ring.h"

#include <errno.h>
#include <sys/epoll.h>

#define MIN_RING_BYTES (16 << 10)
/* The size of samples goes by the one that was wanted, and one at least must fit. */
#define MAX_SHRINKING 16
#define MAX_NOTICE_BYTES (PATH_MAX + 128)

static int map(PmonSampleRing *ring, const PmonHost *host, int fd, gsize wanted, int epoll)
{
    for (gsize size = wanted; size >= MAX(MIN_RING_BYTES, wanted / MAX_SHRINKING); size /= 2) {
        ring->buffer = pmon_perf_ring_new(host, fd, size);
        if (!ring->buffer)
            continue;
        ring->owner = fd;
        ring->cursor.last_ns = pmon_host_now(host);
        /* By edge, since the descriptor of a thread that has ended stays ready. */
        epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN | EPOLLET});
        return 0;
    }
    /* Too much locked memory is EPERM. */
    return errno == ENOMEM ? -ENOMEM : -ENOBUFS;
}

int pmon_sample_ring_join(PmonSampleRing *ring, const PmonHost *host, int fd, gsize size, int epoll)
{
    return ring->buffer
               ? host->kernel->ioctl(host->kernel, fd, PERF_EVENT_IOC_SET_OUTPUT, ring->owner)
               : map(ring, host, fd, size, epoll);
}

void pmon_sample_ring_retire_owner(PmonSampleRing *ring, const PmonHost *host)
{
    host->kernel->ioctl(host->kernel, ring->owner, PERF_EVENT_IOC_DISABLE, 0);
    ring->is_own = TRUE;
}

void pmon_sample_ring_close(PmonSampleRing *ring, const PmonHost *host)
{
    g_clear_pointer(&ring->buffer, pmon_perf_ring_free);
    if (ring->is_own)
        host->kernel->close(host->kernel, ring->owner);
    ring->is_own = FALSE;
}

typedef struct {
    PmonSampleRing *ring;
    const PmonSampleLayout *layout;
    GArray *records;
    gsize largest;
} Drain;

static void take_record(const struct perf_event_header *raw, gpointer data)
{
    Drain *drain = data;
    drain->largest = MAX(drain->largest, raw->size);
    pmon_records_parse(drain->records, raw, drain->layout, &drain->ring->cursor);
}

void pmon_sample_ring_drain(PmonSampleRing *ring, const PmonHost *host,
                            const PmonSampleLayout *layout, GArray *records)
{
    if (!ring->buffer)
        return;
    Drain drain = {.ring = ring, .layout = layout, .records = records, .largest = MAX_NOTICE_BYTES};
    gsize room = pmon_perf_ring_drain(ring->buffer, take_record, &drain);
    /* The kernel reports a loss only with its next record, which may never come. */
    if (room < drain.largest && layout->kind == PMON_RECORD_SAMPLE)
        pmon_records_add_loss(records, ring->cursor.last_ns, pmon_host_now(host));
}
