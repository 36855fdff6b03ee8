/* The kernel throttles an event that takes too many samples between two scheduler ticks, and since
 * Linux 6.16 stops its whole group. An idle CPU has no ticks, so any sampler there is throttled in
 * the end. The allowance belongs to the event, so the sampler is replaced before it is used up. */
#include "source/perf_timer.h"

#include <time.h>

#include "host/perf.h"
#include "host/perf_ring.h"
#include "model/request.h"

#define MIN_ALLOWANCE 32
#define MAX_ALLOWANCE 1000
#define MAX_EMPTY_DRAINS 3

struct PmonPerfTimer {
    const PmonHost *host;
    PmonAttachPoint at;
    int leader, sampler;
    PmonCode leader_code;
    guint n_slots;
    gint64 interval_ns;
    PmonPerfRing *ring;
    guint samples, allowance, empty_drains;
    gboolean was_throttled, is_throttled; /* since the last drain; at the latest record */
    gboolean expects_loss;                /* the next record may tell of one that has its gap */
    /* For the length of a drain. */
    guint32 *epoch;
    PmonReading *scratch;
    PmonReadingFunc func;
    gpointer data;
};

typedef struct {
    struct perf_event_header header;
    guint64 time_ns;
    guint64 n_read;
    guint64 values[];
} Sample;

static guint samples_allowed_per_tick(const PmonHost *host)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    gint64 rate = pmon_host_read_number(host, 0, "/proc/sys/kernel/perf_event_max_sample_rate");
    return MIN(CLAMP(rate, 0, G_MAXINT) * tick.tv_nsec / PMON_NS_PER_S, MAX_ALLOWANCE);
}

static gsize sample_size(guint n_slots)
{
    return sizeof(Sample) + (n_slots + PMON_TIMER_MEMBERS) * sizeof(guint64);
}

static int open_sampler(const PmonPerfTimer *timer)
{
    PmonKernel *kernel = timer->host->kernel;
    struct perf_event_attr attr = pmon_perf_attr(
        &(PmonCode){.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_CPU_CLOCK}});
    attr.disabled = 1;
    attr.sample_period = timer->interval_ns;
    attr.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_GROUP;
    int fd = pmon_perf_open(timer->host, &attr, timer->at, timer->leader);
    if (fd >= 0 && kernel->ioctl(kernel, fd, PERF_EVENT_IOC_SET_OUTPUT, timer->leader) < 0) {
        kernel->close(kernel, fd);
        return -1;
    }
    return fd;
}

/* A member starts, and a throttle ends, when the group is scheduled anew. Enabling does that, but
 * since Linux 6.12 only for the member's own PMU, and software events have several. A passing copy
 * of the leader does it for the leader's, and unlike a restart it loses no count. */
static void start_sampler(const PmonPerfTimer *timer, int sampler)
{
    PmonKernel *kernel = timer->host->kernel;
    kernel->ioctl(kernel, sampler, PERF_EVENT_IOC_ENABLE, 0);
    if (timer->leader_code.pmu_class != PMON_PMU_SOFTWARE)
        return;
    struct perf_event_attr attr = pmon_perf_attr(&timer->leader_code);
    int copy = pmon_perf_open(timer->host, &attr, timer->at, timer->leader);
    if (copy >= 0)
        kernel->close(kernel, copy);
}

/* The kernel lowers its limit when sampling takes long, and would then throttle every batch. */
static gboolean is_hopeless(const PmonPerfTimer *timer)
{
    return timer->empty_drains >= MAX_EMPTY_DRAINS ||
           (timer->was_throttled && samples_allowed_per_tick(timer->host) < timer->allowance);
}

static gboolean replace_sampler(PmonPerfTimer *timer)
{
    PmonKernel *kernel = timer->host->kernel;
    int fresh = is_hopeless(timer) ? -1 : open_sampler(timer);
    if (fresh >= 0)
        start_sampler(timer, fresh);
    else if (timer->was_throttled)
        kernel->ioctl(kernel, timer->sampler, PERF_EVENT_IOC_PERIOD,
                      (unsigned long)&timer->interval_ns);
    if (timer->sampler >= 0)
        kernel->close(kernel, timer->sampler);
    timer->sampler = fresh;
    timer->samples = 0;
    return fresh >= 0;
}

PmonPerfTimer *pmon_perf_timer_new(const PmonHost *host, int leader, const PmonCode *leader_code,
                                   PmonAttachPoint at, guint n_slots, gint64 interval_ns,
                                   guint *batch)
{
    guint allowance = samples_allowed_per_tick(host);
    if (allowance < MIN_ALLOWANCE)
        return NULL;
    /* Replacing comes at the first drain past half the allowance, so a late one still has room. */
    *batch = MIN(*batch, allowance / 4);
    PmonPerfRing *ring = pmon_perf_ring_new(host, leader, allowance * sample_size(n_slots));
    if (!ring)
        return NULL;
    PmonPerfTimer *timer = g_new(PmonPerfTimer, 1);
    *timer = (PmonPerfTimer){
        .host = host,
        .leader = leader,
        .sampler = -1,
        .at = at,
        .leader_code = *leader_code,
        .n_slots = n_slots,
        .interval_ns = interval_ns,
        .ring = ring,
        .allowance = allowance,
    };
    if (!replace_sampler(timer))
        g_clear_pointer(&timer, pmon_perf_timer_free);
    return timer;
}

void pmon_perf_timer_free(PmonPerfTimer *timer)
{
    if (timer->sampler >= 0)
        timer->host->kernel->close(timer->host->kernel, timer->sampler);
    pmon_perf_ring_free(timer->ring);
    g_free(timer);
}

static void take_record(const struct perf_event_header *record, gpointer data)
{
    PmonPerfTimer *timer = data;
    const Sample *sample = (const Sample *)record;
    /* The sample that follows a throttle is whole; counts are missing from it to the restart. Lost
     * records may hide both. */
    if (record->type == PERF_RECORD_THROTTLE) {
        timer->was_throttled = timer->is_throttled = TRUE;
    } else if (record->type == PERF_RECORD_UNTHROTTLE) {
        timer->is_throttled = FALSE;
        ++*timer->epoch;
    } else if (record->type == PERF_RECORD_LOST && !timer->expects_loss) {
        timer->was_throttled = TRUE;
        ++*timer->epoch;
    }
    timer->expects_loss = FALSE;
    if (record->type != PERF_RECORD_SAMPLE || sample->n_read <= timer->n_slots)
        return;
    timer->samples++;
    timer->empty_drains = 0;
    *timer->scratch = (PmonReading){.time_ns = sample->time_ns, .epoch = *timer->epoch};
    memcpy(timer->scratch->words, sample->values, timer->n_slots * sizeof(guint64));
    timer->func(timer->scratch, timer->data);
}

PmonTimerState pmon_perf_timer_drain(PmonPerfTimer *timer, guint32 *epoch, PmonReading *scratch,
                                     PmonReadingFunc func, gpointer data)
{
    timer->epoch = epoch;
    timer->scratch = scratch;
    timer->func = func;
    timer->data = data;
    timer->empty_drains++;
    /* The kernel tells of a loss only with its next record, which is too late for the gap. */
    if (pmon_perf_ring_drain(timer->ring, take_record, timer) <= sample_size(timer->n_slots))
        timer->was_throttled = timer->is_throttled = timer->expects_loss = TRUE;
    if (timer->samples < timer->allowance / 2 && !timer->was_throttled && !is_hopeless(timer))
        return PMON_TIMER_RUNNING;
    gboolean replaced = replace_sampler(timer);
    *epoch += timer->is_throttled;
    pmon_perf_ring_drain(timer->ring, take_record, timer);
    timer->was_throttled = timer->is_throttled = FALSE;
    return replaced ? PMON_TIMER_RESTARTED : PMON_TIMER_STOPPED;
}
