#include "profile/taps.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "host/perf_ring.h"
#include "host/refusal.h"
#include "host/threads.h"

/* A user may lock 516 KiB of rings for each CPU, and the graphs need some of that. */
#define RING_BYTES (256 << 10)
#define MIN_RING_BYTES (16 << 10)
#define WAKE_BYTES (32 << 10)
/* A ring with less room than the largest record may have dropped one. */
#define MAX_RECORD_BYTES (PATH_MAX + 128)
/* A task that has run this long without a counter is not just between two CPUs. */
#define STARVED_NS PMON_NS_PER_MS

typedef struct {
    guint64 value, enabled_ns, running_ns;
} Times;

typedef struct {
    int cpu;
    guint type;
    gboolean watched;
    GArray *fds[PMON_N_TAPS]; /* one for each thread; the first tracker owns the ring */
    PmonPerfRing *ring;
    gsize ring_size;
    gint64 last_record_ns;
    gint64 alive_ns;      /* when its events are last known to have worked */
    Times tracker, event; /* as last judged */
} Site;

struct PmonTaps {
    const PmonMachine *machine;
    const PmonTarget *target;
    PmonKernel *kernel;
    GArray *threads; /* of pid_t; just -1 for CPUs */
    GArray *sites;
    struct perf_event_attr *attrs[PMON_N_TAPS]; /* NULL for a tap that is not open */
    gboolean on[PMON_N_TAPS];
    gint64 revived_ns;
    int epoll;
};

#define FOR_EACH_SITE(site, taps)                                                                  \
    for (Site *site = (Site *)(taps)->sites->data, *end = site + (taps)->sites->len; site < end;   \
         site++)

static gboolean watches_cpus(const PmonTaps *taps)
{
    return taps->target->kind == PMON_TARGET_CPUS;
}

static PmonAttachPoint point_of(const PmonTaps *taps, pid_t thread, int cpu)
{
    return watches_cpus(taps) ? PMON_AT_CPU(cpu) : PMON_AT_THREAD_ON_CPU(thread, cpu);
}

static int fd_at(const Site *site, PmonTap tap, guint index)
{
    return g_array_index(site->fds[tap], int, index);
}

static void close_tap(PmonTaps *taps, Site *site, PmonTap tap)
{
    if (tap == PMON_TAP_TRACKER)
        g_clear_pointer(&site->ring, pmon_perf_ring_free);
    for (guint i = 0; i < site->fds[tap]->len; i++)
        taps->kernel->close(taps->kernel, fd_at(site, tap, i));
    g_array_set_size(site->fds[tap], 0);
}

static void close_site(PmonTaps *taps, Site *site)
{
    for (int tap = PMON_N_TAPS - 1; tap >= 0; tap--)
        close_tap(taps, site, tap);
    site->tracker = site->event = (Times){0};
}

static int map_ring(PmonTaps *taps, Site *site, int fd)
{
    for (gsize size = RING_BYTES; size >= MIN_RING_BYTES; size /= 2) {
        site->ring = pmon_perf_ring_new(taps->machine->host, fd, size);
        if (site->ring) {
            site->ring_size = MAX(size, (gsize)sysconf(_SC_PAGESIZE));
            site->last_record_ns = pmon_host_now(taps->machine->host);
            /* By edge, since the descriptor of a thread that has ended stays ready. */
            epoll_ctl(taps->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN | EPOLLET});
            return 0;
        }
    }
    return -ENOBUFS;
}

/* Returns 0 or -errno. */
static int open_tap(PmonTaps *taps, Site *site, PmonTap tap)
{
    if (tap != PMON_TAP_TRACKER && (!site->watched || !site->ring))
        return 0;
    struct perf_event_attr attr = taps->attrs[tap][site->type];
    attr.sample_type |= PMON_SAMPLE_FIELDS;
    attr.sample_id_all = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.inherit = !watches_cpus(taps);
    attr.disabled = !taps->on[tap];
    for (guint i = 0; i < taps->threads->len; i++) {
        int fd =
            pmon_perf_open(taps->machine->host, &attr,
                           point_of(taps, g_array_index(taps->threads, pid_t, i), site->cpu), -1);
        if (fd == -ESRCH)
            continue;
        if (fd < 0)
            return fd;
        g_array_append_val(site->fds[tap], fd);
        int result = site->ring ? taps->kernel->ioctl(taps->kernel, fd, PERF_EVENT_IOC_SET_OUTPUT,
                                                      fd_at(site, PMON_TAP_TRACKER, 0))
                                : map_ring(taps, site, fd);
        if (result < 0)
            return result;
    }
    return site->fds[tap]->len ? 0 : -ESRCH;
}

static PmonVerdict explain(const PmonTaps *taps, const PmonCode *code, int cpu, int error)
{
    if (error == ENOBUFS)
        return pmon_verdict(PMON_REASON_SAMPLE_NO_MEMORY);
    if (error == EOPNOTSUPP)
        return pmon_verdict(PMON_REASON_CANNOT_SAMPLE);
    return pmon_perf_explain(taps->machine, code, point_of(taps, taps->target->pid, cpu), error);
}

PmonVerdict pmon_taps_open(PmonTaps *taps, PmonTap tap, const PmonCode *codes,
                           const struct perf_event_attr *attrs)
{
    taps->attrs[tap] = g_memdup2(attrs, taps->machine->types->len * sizeof *attrs);
    PmonVerdict refusal = pmon_verdict(PMON_REASON_CPUS_OFFLINE);
    gboolean opened = FALSE;
    FOR_EACH_SITE (site, taps) {
        int result = open_tap(taps, site, tap);
        opened |= site->watched && site->fds[tap]->len;
        if (result == 0 || (result == -ENODEV && tap == PMON_TAP_TRACKER))
            continue;
        refusal = explain(taps, &codes[site->type], site->cpu, -result);
        opened = FALSE;
        break;
    }
    if (opened)
        return PMON_VERDICT_OK;
    FOR_EACH_SITE (site, taps)
        close_tap(taps, site, tap);
    g_clear_pointer(&taps->attrs[tap], g_free);
    return refusal;
}

static PmonVerdict open_trackers(PmonTaps *taps)
{
    guint n_types = taps->machine->types->len;
    if ((guint64)taps->threads->len * taps->sites->len * PMON_N_TAPS > PMON_MAX_TAP_DESCRIPTORS)
        return pmon_verdict(PMON_REASON_SAMPLE_TOO_MANY_THREADS, PMON_DECIMAL(taps->target->pid));
    g_autofree PmonCode *codes = g_new(PmonCode, n_types);
    g_autofree struct perf_event_attr *attrs = g_new(struct perf_event_attr, n_types);
    for (guint i = 0; i < n_types; i++) {
        codes[i] = (PmonCode){"software",
                              PMON_PMU_SOFTWARE,
                              PERF_TYPE_SOFTWARE,
                              {PERF_COUNT_SW_DUMMY},
                              .exclude_kernel = TRUE};
        /* No build IDs: many kernels then garble the records of other profilers that run. */
        attrs[i] = pmon_perf_attr(&codes[i]);
        attrs[i].mmap = attrs[i].mmap2 = attrs[i].comm = attrs[i].comm_exec = attrs[i].task = 1;
        attrs[i].watermark = 1;
        attrs[i].wakeup_watermark = WAKE_BYTES;
    }
    taps->on[PMON_TAP_TRACKER] = TRUE;
    return pmon_taps_open(taps, PMON_TAP_TRACKER, codes, attrs);
}

static GArray *list_threads(const PmonTarget *target)
{
    if (target->kind == PMON_TARGET_CPUS)
        return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(pid_t)), &(pid_t){-1}, 1);
    return pmon_target_threads(target);
}

PmonTaps *pmon_taps_new(const PmonMachine *machine, const PmonTarget *target, PmonVerdict *refusal)
{
    PmonTaps *taps = g_new(PmonTaps, 1);
    *taps = (PmonTaps){machine,
                       target,
                       machine->host->kernel,
                       list_threads(target),
                       g_array_new(FALSE, FALSE, sizeof(Site)),
                       .revived_ns = pmon_host_now(machine->host),
                       .epoll = epoll_create1(EPOLL_CLOEXEC)};
    /* Every CPU is tracked: a process may map its code on one and run it on another. */
    for (guint i = 0; i < machine->online->len; i++) {
        int cpu = pmon_cpus_at(machine->online, i);
        Site site = {cpu, pmon_machine_core_of(machine, cpu)->type->index,
                     !watches_cpus(taps) || pmon_cpus_has(target->cpus, cpu)};
        for (int tap = 0; tap < PMON_N_TAPS; tap++)
            site.fds[tap] = g_array_new(FALSE, FALSE, sizeof(int));
        site.alive_ns = taps->revived_ns;
        g_array_append_val(taps->sites, site);
    }
    *refusal = open_trackers(taps);
    if (refusal->status != PMON_STATUS_OK)
        g_clear_pointer(&taps, pmon_taps_free);
    return taps;
}

void pmon_taps_free(PmonTaps *taps)
{
    FOR_EACH_SITE (site, taps) {
        close_site(taps, site);
        for (int tap = 0; tap < PMON_N_TAPS; tap++)
            g_array_unref(site->fds[tap]);
    }
    for (int tap = 0; tap < PMON_N_TAPS; tap++)
        g_free(taps->attrs[tap]);
    g_array_unref(taps->sites);
    g_array_unref(taps->threads);
    close(taps->epoll);
    g_free(taps);
}

gboolean pmon_taps_missed_threads(const PmonTaps *taps)
{
    g_autoptr(GArray) now = list_threads(taps->target);
    const pid_t *known = (const pid_t *)taps->threads->data;
    for (guint i = 0, k = 0; i < now->len; i++) {
        while (k < taps->threads->len && known[k] != g_array_index(now, pid_t, i))
            k++;
        if (k == taps->threads->len)
            return TRUE;
    }
    return FALSE;
}

static Times read_times(const PmonTaps *taps, const Site *site, PmonTap tap)
{
    Times sum = {0}, times;
    for (guint i = 0; i < site->fds[tap]->len; i++) {
        if (taps->kernel->read(taps->kernel, fd_at(site, tap, i), &times, sizeof times) ==
            sizeof times) {
            sum.enabled_ns += times.enabled_ns;
            sum.running_ns += times.running_ns;
        }
    }
    return sum;
}

void pmon_taps_switch(PmonTaps *taps, PmonTap tap, gboolean on)
{
    taps->on[tap] = on;
    FOR_EACH_SITE (site, taps) {
        if (on && tap == PMON_TAP_EVENT)
            site->event = read_times(taps, site, tap);
        for (guint i = 0; i < site->fds[tap]->len; i++)
            taps->kernel->ioctl(taps->kernel, fd_at(site, tap, i),
                                on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

PmonService pmon_taps_service(PmonTaps *taps)
{
    /* Every watched CPU needs a counter. A task's events are all enabled wherever it runs, but only
     * that of its present CPU counts. */
    gboolean counted = FALSE, starved = FALSE;
    g_autofree Times *now = g_new(Times, taps->sites->len);
    Times *times = now;
    FOR_EACH_SITE (site, taps) {
        *times = read_times(taps, site, PMON_TAP_EVENT);
        if (times->running_ns > site->event.running_ns)
            counted = TRUE;
        else if (times->enabled_ns > site->event.enabled_ns + (watches_cpus(taps) ? 0 : STARVED_NS))
            starved = TRUE;
        times++;
    }
    if (starved && (watches_cpus(taps) || !counted))
        return PMON_SERVICE_STARVED;
    if (!counted)
        return PMON_SERVICE_UNKNOWN;
    times = now;
    FOR_EACH_SITE (site, taps)
        site->event = *times++;
    return PMON_SERVICE_COUNTED;
}

typedef struct {
    Site *site;
    GArray *records;
    gsize bytes;
} Drain;

static void take_record(const struct perf_event_header *raw, gpointer data)
{
    Drain *drain = data;
    drain->bytes += raw->size;
    pmon_records_parse(drain->records, raw, &drain->site->last_record_ns);
}

static void drain_site(PmonTaps *taps, Site *site, GArray *records)
{
    if (!site->ring)
        return;
    Drain drain = {site, records};
    pmon_perf_ring_drain(site->ring, take_record, &drain);
    /* The kernel reports a loss only with its next record, which may never come. */
    if (drain.bytes + MAX_RECORD_BYTES > site->ring_size)
        pmon_records_add_loss(records, site->last_record_ns, pmon_host_now(taps->machine->host), 0);
}

void pmon_taps_drain(PmonTaps *taps, GArray *records)
{
    struct epoll_event ready[64];
    while (epoll_wait(taps->epoll, ready, G_N_ELEMENTS(ready), 0) == G_N_ELEMENTS(ready))
        continue;
    FOR_EACH_SITE (site, taps)
        drain_site(taps, site, records);
}

void pmon_taps_revive(PmonTaps *taps, GArray *records)
{
    /* A task's events survive. A CPU's stay frozen, even after it has come back. */
    if (!watches_cpus(taps))
        return;
    const PmonHost *host = taps->machine->host;
    gint64 since_ns = taps->revived_ns;
    taps->revived_ns = pmon_host_now(host);
    FOR_EACH_SITE (site, taps) {
        Times before = site->tracker;
        site->tracker = read_times(taps, site, PMON_TAP_TRACKER);
        if (site->tracker.enabled_ns > before.enabled_ns) {
            site->alive_ns = since_ns;
            continue;
        }
        drain_site(taps, site, records);
        close_site(taps, site);
        if (!pmon_host_read_number(host, 1, "/sys/devices/system/cpu/cpu%d/online", site->cpu))
            continue;
        int result = 0;
        for (int tap = 0; tap < PMON_N_TAPS && result == 0; tap++)
            result = taps->attrs[tap] ? open_tap(taps, site, tap) : 0;
        if (result < 0)
            close_site(taps, site);
        pmon_records_add_loss(records, site->alive_ns, pmon_host_now(host), 0);
        site->alive_ns = taps->revived_ns;
    }
}

int pmon_taps_fd(const PmonTaps *taps)
{
    return taps->epoll;
}
