#include "host/task_rings.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/perf.h"

#define MIN_RING_BYTES (16 << 10)
/* A ring with less room than the largest record may have dropped one. */
#define MAX_RECORD_BYTES (PATH_MAX + 128)
#define MAX_DESCRIPTORS 16384
/* The rest of the limit is for counters and files. */
#define PART_OF_LIMIT 4

typedef struct {
    int cpu;
    int owner; /* an event that is never on, so that the others can come and go */
    PmonPerfRing *ring;
} Site;

struct PmonTaskRings {
    const PmonHost *host;
    GArray *sites;
    int epoll; /* -1 until it is asked for */
};

struct perf_event_attr pmon_task_rings_attr(void)
{
    struct perf_event_attr attr = pmon_perf_attr(&(PmonCode){
        .type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_DUMMY}, .exclude_kernel = TRUE});
    attr.inherit = attr.sample_id_all = 1;
    return attr;
}

/* With those that are offline, where a task may run later. */
static PmonCpus *present_cpus(void)
{
    g_autofree char *text = NULL;
    return g_file_get_contents("/sys/devices/system/cpu/present", &text, NULL, NULL)
               ? pmon_cpus_parse(g_strstrip(text))
               : NULL;
}

static guint64 descriptor_budget(const PmonHost *host)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    return MIN((host->is_guest ? limit.rlim_cur : limit.rlim_max) / PART_OF_LIMIT, MAX_DESCRIPTORS);
}

static gboolean add_site(PmonTaskRings *rings, int cpu, gsize ring_bytes)
{
    struct perf_event_attr attr = pmon_task_rings_attr();
    attr.inherit = 0;
    attr.disabled = attr.watermark = 1;
    attr.wakeup_watermark = MIN_RING_BYTES / 2;
    Site site = {.cpu = cpu,
                 .owner = pmon_perf_open(rings->host, &attr, PMON_AT_THREAD_ON_CPU(0, cpu), -1)};
    if (site.owner < 0)
        return FALSE;
    for (; !site.ring && ring_bytes >= MIN_RING_BYTES; ring_bytes /= 2)
        site.ring = pmon_perf_ring_new(rings->host, site.owner, ring_bytes);
    g_array_append_val(rings->sites, site);
    return site.ring != NULL;
}

PmonTaskRings *pmon_task_rings_new(const PmonHost *host, gsize ring_bytes, guint n_events)
{
    g_autoptr(PmonCpus) cpus = present_cpus();
    if (!cpus || ((guint64)n_events + 1) * cpus->len > descriptor_budget(host))
        return NULL;
    PmonTaskRings *rings = g_new(PmonTaskRings, 1);
    *rings = (PmonTaskRings){
        .host = host, .sites = g_array_new(FALSE, FALSE, sizeof(Site)), .epoll = -1};
    for (guint i = 0; rings && i < cpus->len; i++) {
        if (!add_site(rings, pmon_cpus_at(cpus, i), ring_bytes))
            g_clear_pointer(&rings, pmon_task_rings_free);
    }
    return rings;
}

void pmon_task_rings_free(PmonTaskRings *rings)
{
    for (guint i = 0; i < rings->sites->len; i++) {
        Site *site = &g_array_index(rings->sites, Site, i);
        g_clear_pointer(&site->ring, pmon_perf_ring_free);
        rings->host->kernel->close(rings->host->kernel, site->owner);
    }
    if (rings->epoll >= 0)
        close(rings->epoll);
    g_array_unref(rings->sites);
    g_free(rings);
}

int pmon_task_rings_open(PmonTaskRings *rings, const struct perf_event_attr *attr, pid_t thread,
                         GArray *fds)
{
    PmonKernel *kernel = rings->host->kernel;
    for (guint i = 0; i < rings->sites->len; i++) {
        const Site *site = &g_array_index(rings->sites, Site, i);
        int fd = pmon_perf_open(rings->host, attr, PMON_AT_THREAD_ON_CPU(thread, site->cpu), -1);
        if (fd < 0)
            return fd;
        g_array_append_val(fds, fd);
        int error = kernel->ioctl(kernel, fd, PERF_EVENT_IOC_SET_OUTPUT, site->owner);
        if (error < 0)
            return error;
    }
    return 0;
}

void pmon_task_rings_drain(PmonTaskRings *rings, PmonRecordFunc func, gpointer data)
{
    /* The kernel reports a loss only with its next record, which may never come. */
    static const struct perf_event_header loss = {.type = PERF_RECORD_LOST, .size = sizeof loss};
    for (guint i = 0; i < rings->sites->len; i++) {
        PmonPerfRing *ring = g_array_index(rings->sites, Site, i).ring;
        if (pmon_perf_ring_drain(ring, func, data) < MAX_RECORD_BYTES)
            func(&loss, data);
    }
}

int pmon_task_rings_fd(PmonTaskRings *rings)
{
    if (rings->epoll >= 0)
        return rings->epoll;
    rings->epoll = epoll_create1(EPOLL_CLOEXEC);
    for (guint i = 0; i < rings->sites->len; i++)
        epoll_ctl(rings->epoll, EPOLL_CTL_ADD, g_array_index(rings->sites, Site, i).owner,
                  &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    return rings->epoll;
}

void pmon_task_rings_acknowledge(PmonTaskRings *rings)
{
    struct epoll_event ready[64];
    while (epoll_wait(rings->epoll, ready, G_N_ELEMENTS(ready), 0) == G_N_ELEMENTS(ready))
        continue;
}
