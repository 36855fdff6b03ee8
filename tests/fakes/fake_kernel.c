#include "fakes/fake_kernel.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fakes/fake_clock.h"
#include "fakes/fake_group.h"
#include "model/code.h"

#define LOCK(fake) g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(fake)->mutex)
#define SAMPLING_STEP_US 1000

typedef struct {
    GQueue groups; /* oldest first */
    guint held;
    gboolean is_offline;
} Cpu;

struct FakeKernel {
    PmonKernel base;
    PmonHost *host;
    PmonMachine *machine;
    FakeClock *clock;  /* NULL with the real one */
    GThread *sampling; /* with the real clock, stands in for timer interrupts */
    GMutex mutex;      /* guards the rest */
    gboolean is_stopping;
    Cpu *cpus; /* the first is for events that follow a program */
    guint n_cpus;
    GHashTable *events; /* by descriptor */
    int last_fd, refusal;
    guint allowed, allowance, reads, moves;
    gint64 asleep_ns;
    FakeRateFunc rate;
};

static gint64 fake_now(PmonKernel *kernel)
{
    FakeClock *clock = ((FakeKernel *)kernel)->clock;
    return clock ? fake_clock_now(clock) : pmon_kernel_real()->now_ns(pmon_kernel_real());
}

static Cpu *settle_until(FakeKernel *fake, int cpu, gint64 now_ns)
{
    for (GList *link = fake->cpus[cpu + 1].groups.head; link; link = link->next)
        fake_group_settle(link->data, now_ns, fake->allowance);
    return &fake->cpus[cpu + 1];
}

static Cpu *settle(FakeKernel *fake, int cpu)
{
    return settle_until(fake, cpu, fake_now(&fake->base));
}

static gboolean is_topdown_metric(const FakeEvent *event)
{
    return event->pmu && event->pmu->is_core && event->attr.type == PERF_TYPE_RAW &&
           (event->attr.config & ~0x700ULL) == 0x8000;
}

static gboolean is_slots(const FakeEvent *event)
{
    return event->attr.type == PERF_TYPE_RAW && event->attr.config == PMON_TOPDOWN_SLOTS_CONFIG;
}

/* How many general counters @group takes. Sets @pmu if it has one. */
static guint demand(const FakeGroup *group, const PmonPmu **pmu)
{
    guint count = 0;
    for (guint i = 0; i < group->events->len; i++) {
        const FakeEvent *event = fake_group_event(group, i);
        *pmu = event->pmu ? event->pmu : *pmu;
        count += event->pmu && !is_slots(event) && !is_topdown_metric(event);
    }
    return count;
}

/* The counters of @pmu that the running groups before @end take, pinned ones or the others. */
static guint taken(const Cpu *cpu, const GList *end, const PmonPmu *pmu, gboolean pinned)
{
    guint count = pinned && pmu && pmu->is_core ? cpu->held : 0;
    for (const GList *link = cpu->groups.head; link != end; link = link->next) {
        const FakeGroup *group = link->data;
        const FakeEvent *leader = fake_group_event(group, 0);
        const PmonPmu *own = NULL;
        guint wanted = demand(group, &own);
        if (own == pmu && leader->attr.pinned == pinned && leader->is_enabled &&
            !group->is_evicted && !group->is_frozen)
            count += wanted;
    }
    return count;
}

static void schedule(const FakeKernel *fake, const Cpu *cpu)
{
    for (int pinned = TRUE; pinned >= FALSE; pinned--) {
        for (GList *link = cpu->groups.head; link; link = link->next) {
            FakeGroup *group = link->data;
            const FakeEvent *leader = fake_group_event(group, 0);
            const PmonPmu *pmu = NULL;
            guint wanted = demand(group, &pmu);
            if (leader->attr.pinned != pinned || !leader->is_enabled)
                continue;
            double room = FAKE_COUNTERS - (double)taken(cpu, pinned ? link : NULL, pmu, TRUE);
            group->is_evicted |= pinned && wanted > room;
            group->share = !group->is_evicted && wanted <= room;
            if (!pinned && wanted)
                group->share *= MIN(1, room / taken(cpu, NULL, pmu, FALSE));
            /* A program spends equal times on the core types. */
            if (group->cpu < 0 && pmu)
                group->share /= fake->machine->types->len;
        }
    }
}

static int find_pmu(const FakeKernel *fake, FakeEvent *event, int cpu)
{
    const struct perf_event_attr *attr = &event->attr;
    gboolean is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    guint32 type = is_generic ? attr->config >> 32 : attr->type;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return 0;
    for (guint i = 0; i < fake->machine->pmus->len && !event->pmu; i++) {
        const PmonPmu *pmu = fake->machine->pmus->pdata[i];
        if (pmu->type == type || (!type && pmu->is_core))
            event->pmu = pmu;
    }
    if (!event->pmu)
        return -ENOENT;
    if (!event->pmu->is_core)
        return cpu < 0 || attr->exclude_user || attr->exclude_kernel ? -EINVAL : 0;
    return cpu < 0 || pmon_machine_core_of(fake->machine, cpu)->type->pmu == event->pmu ? 0
                                                                                        : -ENOENT;
}

static gboolean may_join(const FakeEvent *event, const FakeGroup *group, int cpu)
{
    if (!group)
        return !is_topdown_metric(event);
    const PmonPmu *pmu = event->pmu;
    guint count = demand(group, &pmu);
    if (is_topdown_metric(event))
        return is_slots(fake_group_event(group, 0));
    return group->cpu == cpu && !event->attr.pinned &&
           (!event->pmu || (event->pmu == pmu && count < FAKE_COUNTERS));
}

static FakeEvent *event_of(const FakeKernel *fake, int fd)
{
    FakeEvent *event = g_hash_table_lookup(fake->events, GINT_TO_POINTER(fd));
    g_assert_nonnull(event);
    return event;
}

static int fake_open(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                     int leader)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    if (fake->refusal && g_hash_table_size(fake->events) >= fake->allowed)
        return -fake->refusal;
    if (cpu >= 0 && (!pmon_machine_core_of(fake->machine, cpu) || fake->cpus[cpu + 1].is_offline))
        return -ENODEV;
    FakeEvent event = {*attr, leader < 0 ? NULL : event_of(fake, leader)->group,
                       .is_enabled = !attr->disabled,
                       .per_second = fake->rate ? fake->rate(attr, cpu) : FAKE_DEFAULT_RATE};
    int error = find_pmu(fake, &event, cpu);
    if (error || !may_join(&event, event.group, cpu))
        return error ? error : -EINVAL;
    Cpu *own = settle(fake, cpu);
    if (!event.group) {
        event.group = g_new(FakeGroup, 1);
        *event.group = (FakeGroup){cpu, g_ptr_array_new_with_free_func(g_free),
                                   .settled_ns = fake_now(kernel)};
        g_queue_push_tail(&own->groups, event.group);
    }
    FakeEvent *kept = g_memdup2(&event, sizeof event);
    g_ptr_array_add(event.group->events, kept);
    g_hash_table_insert(fake->events, GINT_TO_POINTER(++fake->last_fd), kept);
    schedule(fake, own);
    return fake->last_fd;
}

static gssize fake_read(PmonKernel *kernel, int fd, void *buffer, gsize size)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    FakeGroup *group = event_of(fake, fd)->group;
    fake->reads++;
    settle(fake, group->cpu);
    return fake_group_read(group, buffer, size);
}

static int fake_ioctl(PmonKernel *kernel, int fd, unsigned long request, unsigned long argument)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    FakeEvent *event = event_of(fake, fd);
    Cpu *cpu = settle(fake, event->group->cpu);
    if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE)
        event->is_enabled = request == PERF_EVENT_IOC_ENABLE;
    if (request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_PERIOD) {
        event->next_sample_ns = event->group->settled_ns + event->attr.sample_period;
        fake_group_unthrottle(event->group);
    }
    schedule(fake, cpu);
    return 0;
}

static void fake_close(PmonKernel *kernel, int fd)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    FakeEvent *event = event_of(fake, fd);
    FakeGroup *group = event->group;
    Cpu *cpu = settle(fake, group->cpu);
    g_hash_table_remove(fake->events, GINT_TO_POINTER(fd));
    g_ptr_array_remove(group->events, event);
    if (!group->events->len) {
        g_queue_remove(&cpu->groups, group);
        g_ptr_array_unref(group->events);
        g_free(group);
    }
    schedule(fake, cpu);
}

static void *fake_map(PmonKernel *kernel, int fd, gsize size)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    FakeGroup *group = event_of(fake, fd)->group;
    group->ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    g_assert_true(group->ring != MAP_FAILED);
    group->ring_size = size - sysconf(_SC_PAGESIZE);
    return group->ring;
}

static gint64 fake_asleep(PmonKernel *kernel)
{
    FakeKernel *fake = (FakeKernel *)kernel;
    LOCK(fake);
    return fake->asleep_ns;
}

static void fake_wait_until(PmonKernel *kernel, GCond *cond, GMutex *mutex, gint64 deadline_ns)
{
    FakeClock *clock = ((FakeKernel *)kernel)->clock;
    if (clock)
        fake_clock_wait_until(clock, cond, mutex, deadline_ns);
    else
        pmon_kernel_real()->wait_until(pmon_kernel_real(), cond, mutex, deadline_ns);
}

/* Every thread may run anywhere, and finds the same counters everywhere. */
static PmonCpus *fake_affinity(PmonKernel *kernel, pid_t thread)
{
    return g_array_copy(((FakeKernel *)kernel)->machine->online);
}

static int fake_set_affinity(PmonKernel *kernel, const PmonCpus *cpus)
{
    g_atomic_int_inc(&((FakeKernel *)kernel)->moves);
    return 0;
}

static int fake_present_cpu(PmonKernel *kernel)
{
    return 0;
}

static gpointer take_samples(gpointer data)
{
    FakeKernel *fake = data;
    for (gboolean is_stopping = FALSE; !is_stopping; g_usleep(SAMPLING_STEP_US)) {
        LOCK(fake);
        for (guint cpu = 0; cpu < fake->n_cpus; cpu++)
            settle(fake, cpu);
        is_stopping = fake->is_stopping;
    }
    return NULL;
}

FakeKernel *fake_kernel_new(const char *root, FakeClockKind clock)
{
    FakeKernel *fake = g_new(FakeKernel, 1);
    *fake = (FakeKernel){
        .base = {fake_open, fake_read, fake_ioctl, fake_close, fake_map, fake_now, fake_asleep,
                 fake_wait_until, fake_affinity, fake_set_affinity, fake_present_cpu},
        .host = pmon_host_new(root, &fake->base),
        .clock = clock == FAKE_CLOCK_MANUAL ? fake_clock_new() : NULL,
        .events = g_hash_table_new(NULL, NULL),
        .allowance = G_MAXUINT,
    };
    g_mutex_init(&fake->mutex);
    fake->machine = pmon_machine_read(fake->host, NULL);
    g_assert_nonnull(fake->machine);
    fake->n_cpus = fake->machine->core_by_cpu->len;
    fake->cpus = g_new0(Cpu, fake->n_cpus + 1);
    if (!fake->clock)
        fake->sampling = g_thread_new("fake-kernel", take_samples, fake);
    return fake;
}

void fake_kernel_free(FakeKernel *fake)
{
    g_assert_cmpuint(fake_kernel_count_open(fake, -1), ==, 0);
    g_mutex_lock(&fake->mutex);
    fake->is_stopping = TRUE;
    g_mutex_unlock(&fake->mutex);
    g_clear_pointer(&fake->sampling, g_thread_join);
    g_clear_pointer(&fake->clock, fake_clock_free);
    g_mutex_clear(&fake->mutex);
    g_hash_table_unref(fake->events);
    pmon_machine_free(fake->machine);
    pmon_host_free(fake->host);
    g_free(fake->cpus);
    g_free(fake);
}

PmonKernel *fake_kernel_get(FakeKernel *fake)
{
    return &fake->base;
}

void fake_kernel_set_rates(FakeKernel *fake, FakeRateFunc func)
{
    LOCK(fake);
    fake->rate = func;
}

void fake_kernel_refuse(FakeKernel *fake, int error, guint allowed)
{
    LOCK(fake);
    fake->refusal = error;
    fake->allowed = allowed;
}

void fake_kernel_hold(FakeKernel *fake, int cpu, guint count)
{
    LOCK(fake);
    settle(fake, cpu)->held = count;
    schedule(fake, &fake->cpus[cpu + 1]);
}

void fake_kernel_set_online(FakeKernel *fake, int cpu, gboolean is_online)
{
    LOCK(fake);
    Cpu *own = settle(fake, cpu);
    own->is_offline = !is_online;
    for (GList *link = own->groups.head; link && !is_online; link = link->next)
        ((FakeGroup *)link->data)->is_frozen = TRUE;
}

void fake_kernel_throttle_after(FakeKernel *fake, guint allowance)
{
    LOCK(fake);
    fake->allowance = allowance;
}

void fake_kernel_tick(FakeKernel *fake)
{
    LOCK(fake);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, fake->events);
    for (FakeEvent *event; g_hash_table_iter_next(&iter, NULL, (gpointer *)&event);) {
        event->samples_since_tick = 0;
        fake_group_unthrottle(event->group);
    }
}

guint fake_kernel_count_open(FakeKernel *fake, int cpu)
{
    LOCK(fake);
    guint count = cpu < 0 ? g_hash_table_size(fake->events) : 0;
    for (GList *link = fake->cpus[cpu + 1].groups.head; link && cpu >= 0; link = link->next)
        count += ((FakeGroup *)link->data)->events->len;
    return count;
}

guint fake_kernel_count_moves(FakeKernel *fake)
{
    return g_atomic_int_get(&fake->moves);
}

guint fake_kernel_count_reads(FakeKernel *fake)
{
    LOCK(fake);
    return fake->reads;
}

void fake_kernel_skip(FakeKernel *fake, gint64 duration_ns)
{
    LOCK(fake);
    gint64 now_ns = fake_clock_now(fake->clock) + duration_ns;
    for (int cpu = -1; cpu < (int)fake->n_cpus; cpu++)
        settle_until(fake, cpu, now_ns);
    fake_clock_set(fake->clock, now_ns);
}

void fake_kernel_advance(FakeKernel *fake, gint64 duration_ns, guint n_threads)
{
    gint64 now_ns = fake_clock_now(fake->clock), end_ns = now_ns + duration_ns;
    /* Any thread may have been given new work since it began to wait. */
    gint64 next_ns = fake_clock_wake(fake->clock, G_MAXINT64, n_threads);
    while (next_ns <= end_ns || now_ns < end_ns) {
        fake_kernel_skip(fake, CLAMP(next_ns, now_ns, end_ns) - now_ns);
        now_ns = fake_clock_now(fake->clock);
        next_ns = fake_clock_wake(fake->clock, now_ns, n_threads);
    }
}

void fake_kernel_suspend(FakeKernel *fake, gint64 duration_ns)
{
    LOCK(fake);
    fake->asleep_ns += duration_ns;
}
