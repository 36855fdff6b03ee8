#include "profile/descriptors.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "host/cgroup.h"
#include "host/refusal.h"
#include "host/threads.h"
#include "profile/sample_ring.h"

/* A ring wakes its reader when it is so far filled. */
#define WAKE_FRACTION 8
/* A task that has run this long without a counter is not just between two CPUs. */
#define STARVED_NS PMON_NS_PER_MS

typedef struct {
    guint64 value, enabled_ns, running_ns;
} Times;

typedef struct {
    int cpu;
    guint type;
    gboolean watched;
    GArray *fds[PMON_N_ROLES]; /* one for the CPU, or for each thread on it */
    PmonSampleRing ring, wait_ring;
    gint64 alive_ns;      /* when its events are last known to have worked */
    Times tracker, event; /* as last judged */
} Site;

struct PmonDescriptors {
    const PmonMachine *machine;
    const PmonTarget *target;
    PmonKernel *kernel;
    PmonSamplePlan plan;
    GArray *threads; /* of PmonThread, when the target is a program; else NULL */
    GArray *sites;
    struct perf_event_attr *attrs[PMON_N_ROLES]; /* NULL for a role that is not open */
    gboolean on[PMON_N_ROLES];
    PmonEventRole sampled; /* the last of CPU time and the event that was on */
    guint stride;
    gint64 revived_ns;
    guint64 cgroup_identity;
    int epoll;
};

static const PmonCode tracker_code = {.pmu = "software",
                                      .pmu_class = PMON_PMU_SOFTWARE,
                                      .type = PERF_TYPE_SOFTWARE,
                                      .config = {PERF_COUNT_SW_DUMMY},
                                      .exclude_kernel = TRUE};

#define FOR_EACH_SITE(site, descriptors)                                                           \
    for (Site *site = (Site *)(descriptors)->sites->data, *end = site + (descriptors)->sites->len; \
         site < end; site++)

static gboolean watches_cpus(const PmonDescriptors *descriptors)
{
    return descriptors->target->kind == PMON_TARGET_CPUS;
}

static gboolean is_inherited(const PmonDescriptors *descriptors, PmonEventRole role)
{
    return !watches_cpus(descriptors) &&
           (role == PMON_ROLE_TRACKER || !pmon_target_is_threads(descriptors->target));
}

static int fd_at(const Site *site, PmonEventRole role, guint index)
{
    return g_array_index(site->fds[role], int, index);
}

static PmonSampleRing *ring_of(Site *site, PmonEventRole role)
{
    return role >= PMON_ROLE_WAIT ? &site->wait_ring : &site->ring;
}

static gboolean owns_ring(PmonEventRole role)
{
    return role == PMON_ROLE_TRACKER || role == PMON_ROLE_WAIT;
}

static void close_role(PmonDescriptors *descriptors, Site *site, PmonEventRole role)
{
    if (owns_ring(role))
        pmon_sample_ring_close(ring_of(site, role), descriptors->machine->host);
    for (guint i = 0; i < site->fds[role]->len; i++)
        descriptors->kernel->close(descriptors->kernel, fd_at(site, role, i));
    g_array_set_size(site->fds[role], 0);
}

static void close_site(PmonDescriptors *descriptors, Site *site)
{
    for (int role = PMON_N_ROLES - 1; role >= 0; role--)
        close_role(descriptors, site, role);
    site->tracker = site->event = (Times){0};
}

/* Appends the descriptor to @fds. Returns 0 or -errno. */
static int open_at(PmonDescriptors *descriptors, Site *site, PmonEventRole role,
                   PmonAttachPoint point, GArray *fds)
{
    struct perf_event_attr attr = descriptors->attrs[role][site->type];
    attr.sample_type |= PMON_SAMPLE_FIELDS;
    attr.sample_id_all = 1;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.disabled = !descriptors->on[role];
    attr.inherit = is_inherited(descriptors, role);
    const PmonSamplePlan *plan = &descriptors->plan;
    gsize size = role == PMON_ROLE_WAIT ? plan->wait_ring_bytes : plan->ring_bytes;
    attr.watermark = owns_ring(role);
    attr.wakeup_watermark = attr.watermark ? size / WAKE_FRACTION : 0;
    int fd = pmon_perf_open(descriptors->machine->host, &attr, point, -1);
    if (fd < 0)
        return fd;
    g_array_append_val(fds, fd);
    return pmon_sample_ring_join(ring_of(site, role), descriptors->machine->host, fd, size,
                                 descriptors->epoll);
}

static PmonAttachPoint point_of(const PmonDescriptors *descriptors, PmonEventRole role, int cpu)
{
    if (!watches_cpus(descriptors))
        return PMON_AT_THREAD_ON_CPU(descriptors->target->pid, cpu);
    return role == PMON_ROLE_TRACKER ? PMON_AT_CPU(cpu)
                                     : pmon_attach_on_cpu(descriptors->target, cpu);
}

/* On the CPU; or on a program's first thread that still runs; or on each of single threads. Returns
 * 0 or -errno. */
static int open_role(PmonDescriptors *descriptors, Site *site, PmonEventRole role)
{
    if (role != PMON_ROLE_TRACKER &&
        (!site->ring.buffer || !(site->watched || role == PMON_ROLE_SWITCHES)))
        return 0;
    if (!descriptors->threads)
        return open_at(descriptors, site, role, point_of(descriptors, role, site->cpu),
                       site->fds[role]);
    int result = -ESRCH;
    for (guint i = 0; i < descriptors->threads->len &&
                      (result == -ESRCH || (!result && !is_inherited(descriptors, role)));
         i++) {
        pid_t thread = g_array_index(descriptors->threads, PmonThread, i).id;
        result = open_at(descriptors, site, role, PMON_AT_THREAD_ON_CPU(thread, site->cpu),
                         site->fds[role]);
    }
    return result == -ESRCH && site->fds[role]->len ? 0 : result;
}

static PmonVerdict explain(const PmonDescriptors *descriptors, PmonEventRole role,
                           const PmonCode *code, int cpu, int error)
{
    if (error == ENOBUFS)
        return pmon_verdict(PMON_REASON_SAMPLE_NO_MEMORY);
    if (error == EOPNOTSUPP)
        return pmon_verdict(PMON_REASON_CANNOT_SAMPLE);
    return pmon_perf_explain(descriptors->machine, code, point_of(descriptors, role, cpu), error);
}

PmonVerdict pmon_descriptors_open(PmonDescriptors *descriptors, PmonEventRole role,
                                  const PmonCode *codes, const struct perf_event_attr *attrs)
{
    descriptors->attrs[role] = g_memdup2(attrs, descriptors->machine->types->len * sizeof *attrs);
    PmonVerdict refusal = pmon_verdict(PMON_REASON_CPUS_OFFLINE);
    gboolean opened = FALSE;
    FOR_EACH_SITE (site, descriptors) {
        int result = open_role(descriptors, site, role);
        opened |= site->watched && site->fds[role]->len;
        if (result == 0 || (result == -ENODEV && role == PMON_ROLE_TRACKER))
            continue;
        refusal = explain(descriptors, role, &codes[site->type], site->cpu, -result);
        opened = FALSE;
        break;
    }
    if (opened)
        return PMON_VERDICT_OK;
    FOR_EACH_SITE (site, descriptors)
        close_role(descriptors, site, role);
    g_clear_pointer(&descriptors->attrs[role], g_free);
    return refusal;
}

PmonVerdict pmon_descriptors_open_alike(PmonDescriptors *descriptors, PmonEventRole role,
                                        const PmonCode *code, const struct perf_event_attr *attr)
{
    guint n_types = descriptors->machine->types->len;
    g_autofree PmonCode *codes = g_new(PmonCode, n_types);
    g_autofree struct perf_event_attr *attrs = g_new(struct perf_event_attr, n_types);
    for (guint i = 0; i < n_types; i++) {
        codes[i] = *code;
        attrs[i] = *attr;
    }
    return pmon_descriptors_open(descriptors, role, codes, attrs);
}

static gboolean trackers_see_more(const PmonDescriptors *descriptors)
{
    return descriptors->target->cgroup || pmon_target_is_threads(descriptors->target);
}

static PmonVerdict open_switches(PmonDescriptors *descriptors)
{
    struct perf_event_attr attr = pmon_perf_attr(&tracker_code);
    attr.context_switch = 1;
    descriptors->on[PMON_ROLE_SWITCHES] = TRUE;
    return pmon_descriptors_open_alike(descriptors, PMON_ROLE_SWITCHES, &tracker_code, &attr);
}

static PmonVerdict open_trackers(PmonDescriptors *descriptors)
{
    /* No build IDs: many kernels then garble the records of other profilers that run. */
    struct perf_event_attr attr = pmon_perf_attr(&tracker_code);
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
    attr.context_switch = descriptors->plan.has_waits && !trackers_see_more(descriptors);
    descriptors->on[PMON_ROLE_TRACKER] = TRUE;
    /* To switch between relatives faster, the kernel swaps their events, and a short child then
     * ends with its parent's way to the next sample. From Linux 6.12 on, this field stops that;
     * older kernels refuse it. */
    attr.sample_type = watches_cpus(descriptors) ? 0 : PERF_SAMPLE_READ;
    PmonVerdict verdict =
        pmon_descriptors_open_alike(descriptors, PMON_ROLE_TRACKER, &tracker_code, &attr);
    if (verdict.status == PMON_STATUS_OK || watches_cpus(descriptors))
        return verdict;
    attr.sample_type = 0;
    return pmon_descriptors_open_alike(descriptors, PMON_ROLE_TRACKER, &tracker_code, &attr);
}

static void add_site(PmonDescriptors *descriptors, int cpu)
{
    Site site = {
        .cpu = cpu,
        .type = pmon_machine_core_of(descriptors->machine, cpu)->type->index,
        .watched = !watches_cpus(descriptors) || pmon_cpus_has(descriptors->target->cpus, cpu),
        .alive_ns = descriptors->revived_ns,
    };
    site.ring.cursor.is_watched = site.watched;
    for (int role = 0; role < PMON_N_ROLES; role++)
        site.fds[role] = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_val(descriptors->sites, site);
}

PmonDescriptors *pmon_descriptors_new(const PmonMachine *machine, const PmonTarget *target,
                                      const PmonSamplePlan *plan, PmonVerdict *refusal)
{
    g_autoptr(GArray) threads =
        target->kind == PMON_TARGET_CPUS ? NULL : pmon_target_threads(target);
    guint n_roles =
        (plan->has_waits ? PMON_N_ROLES : PMON_ROLE_WAIT) - !pmon_target_is_threads(target);
    if (threads &&
        (guint64)threads->len * machine->online->len * n_roles > PMON_MAX_SAMPLING_DESCRIPTORS) {
        *refusal = pmon_verdict(PMON_REASON_SAMPLE_TOO_MANY_THREADS, PMON_DECIMAL(target->pid));
        return NULL;
    }
    PmonDescriptors *descriptors = g_new(PmonDescriptors, 1);
    *descriptors = (PmonDescriptors){
        .machine = machine,
        .target = target,
        .kernel = machine->host->kernel,
        .plan = *plan,
        .stride = 1,
        .threads = g_steal_pointer(&threads),
        .sites = g_array_new(FALSE, FALSE, sizeof(Site)),
        .revived_ns = pmon_host_now(machine->host),
        .cgroup_identity = target->cgroup ? pmon_cgroup_identity(machine->host, target->cgroup) : 0,
        .epoll = epoll_create1(EPOLL_CLOEXEC),
    };
    /* Every CPU is tracked: a process may map its code on one and run it on another. */
    for (guint i = 0; i < machine->online->len; i++)
        add_site(descriptors, pmon_cpus_at(machine->online, i));
    *refusal = open_trackers(descriptors);
    if (refusal->status == PMON_STATUS_OK && plan->has_waits && trackers_see_more(descriptors))
        *refusal = open_switches(descriptors);
    if (refusal->status != PMON_STATUS_OK)
        g_clear_pointer(&descriptors, pmon_descriptors_free);
    return descriptors;
}

void pmon_descriptors_free(PmonDescriptors *descriptors)
{
    FOR_EACH_SITE (site, descriptors) {
        close_site(descriptors, site);
        for (int role = 0; role < PMON_N_ROLES; role++)
            g_array_unref(site->fds[role]);
    }
    for (int role = 0; role < PMON_N_ROLES; role++)
        g_free(descriptors->attrs[role]);
    g_array_unref(descriptors->sites);
    g_clear_pointer(&descriptors->threads, g_array_unref);
    close(descriptors->epoll);
    g_free(descriptors);
}

static int open_on_thread(pid_t thread, GArray *fds, gpointer data)
{
    PmonDescriptors *descriptors = data;
    int result = 0;
    FOR_EACH_SITE (site, descriptors) {
        for (int role = 0; role < PMON_N_ROLES && site->ring.buffer && !result; role++) {
            if (descriptors->attrs[role] && is_inherited(descriptors, role))
                result =
                    open_at(descriptors, site, role, PMON_AT_THREAD_ON_CPU(thread, site->cpu), fds);
        }
    }
    return result;
}

/* They come in the order in which open_on_thread() makes them. */
static void share_out(PmonDescriptors *descriptors, const GArray *fds)
{
    for (guint next = 0; next < fds->len;) {
        FOR_EACH_SITE (site, descriptors) {
            for (int role = 0; role < PMON_N_ROLES && site->ring.buffer; role++) {
                if (descriptors->attrs[role] && is_inherited(descriptors, role))
                    g_array_append_vals(site->fds[role], &g_array_index(fds, int, next++), 1);
            }
        }
    }
}

PmonVerdict pmon_descriptors_attach(PmonDescriptors *descriptors, PmonAttachment *attachment)
{
    FOR_EACH_SITE (site, descriptors) {
        for (int role = 0; role < PMON_N_ROLES; role++) {
            if (!is_inherited(descriptors, role))
                continue;
            if (owns_ring(role) && ring_of(site, role)->buffer) {
                pmon_sample_ring_retire_owner(ring_of(site, role), descriptors->machine->host);
                g_array_set_size(site->fds[role], 0);
            } else {
                close_role(descriptors, site, role);
            }
        }
    }
    g_auto(PmonTarget) whole = pmon_target_widen(descriptors->target);
    int result = pmon_attachment_open(attachment, descriptors->machine->host, &whole,
                                      open_on_thread, descriptors);
    share_out(descriptors, attachment->fds);
    g_array_set_size(attachment->fds, 0);
    return result ? explain(descriptors, PMON_ROLE_TRACKER, &tracker_code,
                            pmon_cpus_at(descriptors->machine->online, 0), -result)
                  : PMON_VERDICT_OK;
}

static Times read_times(const PmonDescriptors *descriptors, const Site *site, PmonEventRole role)
{
    Times sum = {0}, times;
    for (guint i = 0; i < site->fds[role]->len; i++) {
        if (descriptors->kernel->read(descriptors->kernel, fd_at(site, role, i), &times,
                                      sizeof times) == sizeof times) {
            sum.value += times.value;
            sum.enabled_ns += times.enabled_ns;
            sum.running_ns += times.running_ns;
        }
    }
    return sum;
}

guint64 pmon_descriptors_count(const PmonDescriptors *descriptors, PmonEventRole role)
{
    guint64 count = 0;
    FOR_EACH_SITE (site, descriptors)
        count += read_times(descriptors, site, role).value;
    return count;
}

void pmon_descriptors_switch(PmonDescriptors *descriptors, PmonEventRole role, gboolean on)
{
    descriptors->on[role] = on;
    if (on && role < PMON_ROLE_WAIT)
        descriptors->sampled = role;
    FOR_EACH_SITE (site, descriptors) {
        if (on && role == PMON_ROLE_EVENT)
            site->event = read_times(descriptors, site, role);
        for (guint i = 0; i < site->fds[role]->len; i++)
            descriptors->kernel->ioctl(descriptors->kernel, fd_at(site, role, i),
                                       on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    }
}

PmonService pmon_descriptors_service(PmonDescriptors *descriptors)
{
    /* Every watched CPU needs a counter. A task's events are all enabled wherever it runs, but only
     * that of its present CPU counts. */
    gboolean counted = FALSE, starved = FALSE;
    g_autofree Times *now = g_new(Times, descriptors->sites->len);
    Times *times = now;
    FOR_EACH_SITE (site, descriptors) {
        *times = read_times(descriptors, site, PMON_ROLE_EVENT);
        if (times->running_ns > site->event.running_ns)
            counted = TRUE;
        else if (times->enabled_ns >
                 site->event.enabled_ns + (watches_cpus(descriptors) ? 0 : STARVED_NS))
            starved = TRUE;
        times++;
    }
    if (starved && (watches_cpus(descriptors) || !counted))
        return PMON_SERVICE_STARVED;
    if (!counted)
        return PMON_SERVICE_UNKNOWN;
    times = now;
    FOR_EACH_SITE (site, descriptors)
        site->event = *times++;
    return PMON_SERVICE_COUNTED;
}

static void drain_role(PmonDescriptors *descriptors, Site *site, PmonEventRole role,
                       GArray *records)
{
    if (!descriptors->attrs[role])
        return;
    const struct perf_event_attr *attr = &descriptors->attrs[role][site->type];
    PmonSampleLayout layout = {
        .kind = role == PMON_ROLE_WAIT ? PMON_RECORD_WAIT_SAMPLE : PMON_RECORD_SAMPLE,
        .fields = attr->sample_type,
        .period = attr->sample_period,
        .stride = role == PMON_ROLE_WAIT ? 1 : descriptors->stride,
    };
    pmon_sample_ring_drain(ring_of(site, role), descriptors->machine->host, &layout, records);
}

static void drain_site(PmonDescriptors *descriptors, Site *site, GArray *records)
{
    drain_role(descriptors, site, descriptors->sampled, records);
    drain_role(descriptors, site, PMON_ROLE_WAIT, records);
}

void pmon_descriptors_drain(PmonDescriptors *descriptors, guint stride, GArray *records)
{
    descriptors->stride = stride;
    struct epoll_event ready[64];
    while (epoll_wait(descriptors->epoll, ready, G_N_ELEMENTS(ready), 0) == G_N_ELEMENTS(ready))
        continue;
    FOR_EACH_SITE (site, descriptors)
        drain_site(descriptors, site, records);
}

void pmon_descriptors_revive(PmonDescriptors *descriptors, GArray *records)
{
    /* A task's events survive. A CPU's stay frozen, even after it has come back. */
    if (!watches_cpus(descriptors))
        return;
    const PmonHost *host = descriptors->machine->host;
    gint64 since_ns = descriptors->revived_ns;
    descriptors->revived_ns = pmon_host_now(host);
    const char *cgroup = descriptors->target->cgroup;
    guint64 identity = cgroup ? pmon_cgroup_identity(host, cgroup) : 0;
    /* The trackers must go on meanwhile, to see how its next processes start. */
    if (cgroup && !identity)
        return;
    gboolean is_restarted = identity != descriptors->cgroup_identity;
    descriptors->cgroup_identity = identity;
    FOR_EACH_SITE (site, descriptors) {
        Times before = site->tracker;
        site->tracker = read_times(descriptors, site, PMON_ROLE_TRACKER);
        if (site->tracker.enabled_ns > before.enabled_ns) {
            site->alive_ns = since_ns;
            if (!is_restarted)
                continue;
        }
        drain_site(descriptors, site, records);
        close_site(descriptors, site);
        if (!pmon_cpu_is_online(host, site->cpu))
            continue;
        int result = 0;
        for (int role = 0; role < PMON_N_ROLES && result == 0; role++)
            result = descriptors->attrs[role] ? open_role(descriptors, site, role) : 0;
        if (result < 0)
            close_site(descriptors, site);
        pmon_records_add_loss(records, site->alive_ns, pmon_host_now(host));
        site->alive_ns = descriptors->revived_ns;
    }
}

int pmon_descriptors_fd(const PmonDescriptors *descriptors)
{
    return descriptors->epoll;
}
