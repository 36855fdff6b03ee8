/* The scripted kernel's events: how a group counts, is read, and writes its samples. */
#pragma once

#include "host/machine.h"

typedef struct FakeGroup FakeGroup;

typedef struct {
    struct perf_event_attr attr;
    FakeGroup *group;
    const PmonPmu *pmu; /* NULL for a software event */
    gboolean is_enabled;
    double per_second, count;
    gint64 next_sample_ns;
    guint samples_since_tick;
} FakeEvent;

struct FakeGroup {
    int cpu;
    GPtrArray *events; /* the leader first */
    double share;      /* of the time that it is on the counters */
    gboolean is_evicted, is_frozen, is_throttled;
    gint64 settled_ns;
    guint64 enabled_ns, running_ns;
    struct perf_event_mmap_page *ring;
    gsize ring_size;
    guint64 lost;
};

static inline FakeEvent *fake_group_event(const FakeGroup *group, guint index)
{
    return group->events->pdata[index];
}

/* Counts and samples up to @now_ns. A sampler is throttled after @allowance samples. */
void fake_group_settle(FakeGroup *group, gint64 now_ns, guint allowance);
void fake_group_unthrottle(FakeGroup *group);
gssize fake_group_read(FakeGroup *group, guint64 *words, gsize size);
