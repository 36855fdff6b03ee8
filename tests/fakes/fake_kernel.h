/* A scripted kernel for a described machine. It keeps perf_event's rules: counters are scarce, the
 * oldest pinned group wins, an offline CPU freezes its events, and a throttled group stops. */
#pragma once

#include "host/kernel.h"

#define FAKE_COUNTERS 4 /* in each PMU of each CPU */
#define FAKE_DEFAULT_RATE 1e6

typedef struct FakeKernel FakeKernel;
typedef enum { FAKE_CLOCK_MANUAL, FAKE_CLOCK_REAL } FakeClockKind;
/* How often an event happens in a second. Asked once, as it is opened. */
typedef double (*FakeRateFunc)(const struct perf_event_attr *attr, int cpu);

FakeKernel *fake_kernel_new(const char *root, FakeClockKind clock);
/* Fails the test if an event is still open. */
void fake_kernel_free(FakeKernel *fake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FakeKernel, fake_kernel_free)
/* For pmon_host_new(), with the same root. */
PmonKernel *fake_kernel_get(FakeKernel *fake);

void fake_kernel_set_rates(FakeKernel *fake, FakeRateFunc func);
/* Every open fails with @error while @allowed or more events are open. An @error of 0 ends it. */
void fake_kernel_refuse(FakeKernel *fake, int error, guint allowed);
/* An older owner, such as the watchdog, holds @count of the core PMU's counters on @cpu. */
void fake_kernel_hold(FakeKernel *fake, int cpu, guint count);
void fake_kernel_set_online(FakeKernel *fake, int cpu, gboolean is_online);
/* Every CPU is idle, so has no ticks, and throttles a sampler after @allowance samples. */
void fake_kernel_throttle_after(FakeKernel *fake, guint allowance);
/* One scheduler tick on every CPU, which ends throttling. */
void fake_kernel_tick(FakeKernel *fake);
/* How many events are open on @cpu, or with -1 anywhere. */
guint fake_kernel_count_open(FakeKernel *fake, int cpu);
guint fake_kernel_count_reads(FakeKernel *fake);
/* How often a thread's affinity was set. */
guint fake_kernel_count_moves(FakeKernel *fake);

/* The manual clock. Each of the @n_threads that wait for it runs at each of its deadlines. */
void fake_kernel_advance(FakeKernel *fake, gint64 duration_ns, guint n_threads);
/* Time passes for the kernel alone, as when the process is stopped. */
void fake_kernel_skip(FakeKernel *fake, gint64 duration_ns);
void fake_kernel_suspend(FakeKernel *fake, gint64 duration_ns);
