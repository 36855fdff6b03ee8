#include "source/perf_group.h"

#include <errno.h>
#include <unistd.h>

#include "host/attachment.h"
#include "host/cgroup.h"
#include "host/perf.h"
#include "source/perf_timer.h"
#include "source/user_reads.h"

#define READ_FORMAT                                                                                \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)
#define READ_HEADER_WORDS 3
#define MAX_ATTACH_TRIES 10
#define FORK_PATIENCE_MS 20
/* No service is removed, made and removed again within this time. */
#define ONE_REMOVAL_NS (3 * PMON_NS_PER_S / 2)

struct PmonPerfGroup {
    PmonSource base;
    const PmonHost *host;
    PmonAttachPoint at, grows_at;
    gboolean is_pinned, is_enabled, inherits, waits_for_exec, was_tried, may_lack_threads;
    GArray *codes;
    GArray *fds; /* n_slots for each thread that is followed, each set led by its leader */
    PmonReading *spare;
    PmonPerfTimer *timer;
    guint32 epoch;
    gboolean counts_caller, is_hybrid;
    PmonUserReads *user_reads; /* may be NULL */
    struct {
        int folder;  /* -1 unless it has started on a cgroup */
        int witness; /* a last member that counts nothing, so that the group can fall apart */
        gboolean is_removed;
    } cgroup;
    struct {
        gint64 time_ns, after_ns;
        guint64 enabled_ns;
    } last;
};

static int fd_at(const PmonPerfGroup *group, guint index)
{
    return g_array_index(group->fds, int, index);
}

static void close_from(PmonPerfGroup *group, guint first)
{
    g_clear_pointer(&group->user_reads, pmon_user_reads_free);
    for (guint i = group->fds->len; i-- > first;)
        group->host->kernel->close(group->host->kernel, fd_at(group, i));
    g_array_set_size(group->fds, first);
}

static void set_enabled(PmonPerfGroup *group, gboolean enabled)
{
    PmonKernel *kernel = group->host->kernel;
    for (guint i = 0; i < group->fds->len && group->is_enabled != enabled; i += group->base.n_slots)
        kernel->ioctl(kernel, fd_at(group, i),
                      enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    group->is_enabled = enabled;
}

static int open_member(PmonPerfGroup *group, const PmonCode *code, PmonAttachPoint at, int leader)
{
    struct perf_event_attr attr = pmon_perf_attr(code);
    attr.read_format = READ_FORMAT;
    attr.inherit = group->inherits;
    attr.disabled = leader < 0;
    attr.pinned = leader < 0 && group->is_pinned;
    attr.enable_on_exec = leader < 0 && group->waits_for_exec;
    if (group->counts_caller)
        pmon_user_reads_request(code, &attr);
    int fd =
        at.kind == PMON_ATTACH_CGROUP_ON_CPU
            ? pmon_perf_open_in_cgroup(group->host, &attr, group->cgroup.folder, at.cpu, leader)
            : pmon_perf_open(group->host, &attr, at, leader);
    if (fd >= 0)
        g_array_append_val(group->fds, fd);
    return fd;
}

static int open_all(PmonPerfGroup *group, PmonAttachPoint at)
{
    guint first = group->fds->len;
    for (guint i = 0; i < group->codes->len; i++) {
        int fd = open_member(group, &g_array_index(group->codes, PmonCode, i), at,
                             i ? fd_at(group, first) : -1);
        if (fd < 0) {
            close_from(group, first);
            return fd;
        }
    }
    return 0;
}

/* Opens the members again if they were closed. */
static int reopen(PmonPerfGroup *group)
{
    return group->fds->len ? 0 : open_all(group, group->grows_at);
}

int pmon_perf_group_add(PmonPerfGroup *group, const PmonCode *code)
{
    if (group->at.cgroup && !pmon_cgroup_identity(group->host, group->at.cgroup))
        return -ESRCH;
    gboolean is_slots = code->needs_slots && code->config[0] == PMON_TOPDOWN_SLOTS_CONFIG;
    if (is_slots && group->codes->len)
        return 0;
    if (code->needs_slots && !is_slots && !group->codes->len) {
        PmonCode slots = pmon_code_slots_leader(code);
        int leader = pmon_perf_group_add(group, &slots);
        if (leader < 0)
            return leader;
    }
    int error = reopen(group);
    if (error)
        return error;
    /* Some PMUs check a group's size only while its leader is on. A pinned group waits until it is
     * whole, since it would be turned off for good. */
    if (group->fds->len)
        set_enabled(group, !group->is_pinned);
    int fd = open_member(group, code, group->grows_at, group->fds->len ? fd_at(group, 0) : -1);
    if (fd < 0)
        return fd;
    g_array_append_val(group->codes, *code);
    guint slot = group->base.n_slots++;
    /* A member of another PMU may not count until the whole group is turned on again. */
    set_enabled(group, FALSE);
    return slot;
}

static gssize read_once(const PmonPerfGroup *group, guint index, PmonReading *reading)
{
    PmonKernel *kernel = group->host->kernel;
    gsize room = (READ_HEADER_WORDS + group->base.n_slots + PMON_TIMER_MEMBERS) * sizeof(guint64);
    return kernel->read(kernel, fd_at(group, index), &reading->n_read, room);
}

static void read_leader(const PmonPerfGroup *group, guint index, PmonReading *reading)
{
    gssize got = read_once(group, index, reading);
    /* A child that is being created or reaped has only a part of the group for a moment. */
    while (G_UNLIKELY(got == -ECHILD)) {
        g_thread_yield();
        got = read_once(group, index, reading);
    }
    /* A pinned group without counters reads nothing; on an offline CPU, a group falls apart. */
    guint n_members = group->base.n_slots + (group->cgroup.witness >= 0);
    reading->state = got <= 0                      ? PMON_READING_EVICTED
                     : reading->n_read < n_members ? PMON_READING_OFFLINE
                                                   : PMON_READING_OK;
    reading->epoch = group->epoch;
}

/* Events keep a removed cgroup alive, and read a flat zero. What they hold at its removal is still
 * all that it did, unless another has taken its name. */
static gboolean outlives_cgroup(PmonPerfGroup *group)
{
    if (group->cgroup.is_removed)
        return TRUE;
    group->cgroup.is_removed = pmon_cgroup_is_removed(group->cgroup.folder);
    return group->cgroup.is_removed &&
           (pmon_host_now(group->host) - group->last.after_ns > ONE_REMOVAL_NS ||
            pmon_cgroup_identity(group->host, group->at.cgroup));
}

static void group_read(PmonSource *source, PmonReading *reading)
{
    PmonPerfGroup *group = (PmonPerfGroup *)source;
    if (group->user_reads && pmon_user_reads_take(group->user_reads, reading)) {
        reading->state = PMON_READING_OK;
        reading->epoch = group->epoch;
        return;
    }
    read_leader(group, 0, reading);
    if (group->cgroup.folder >= 0 && outlives_cgroup(group))
        reading->state = PMON_READING_REMOVED;
    for (guint i = source->n_slots; i < group->fds->len; i += source->n_slots) {
        read_leader(group, i, group->spare);
        reading->state = MAX(reading->state, group->spare->state);
        reading->enabled_ns += group->spare->enabled_ns;
        reading->running_ns += group->spare->running_ns;
        for (guint slot = 0; slot < source->n_slots; slot++)
            reading->words[slot] += group->spare->words[slot];
    }
}

/* The group's clock stops for good when its CPU goes offline. */
static gboolean is_frozen(PmonPerfGroup *group, const PmonReading *reading)
{
    read_leader(group, 0, group->spare);
    return group->spare->enabled_ns == reading->enabled_ns;
}

static void group_read_timed(PmonSource *source, PmonReading *reading)
{
    PmonPerfGroup *group = (PmonPerfGroup *)source;
    gint64 before_ns = pmon_host_now(group->host);
    group_read(source, reading);
    gint64 after_ns = reading->time_ns = pmon_host_now(group->host);
    if (pmon_attach_follows_program(group->at) || reading->state != PMON_READING_OK)
        return;
    /* A cgroup's clock runs only while the cgroup does. */
    if (group->last.after_ns && !group->at.cgroup) {
        /* The group's own clock is exact even if this thread was preempted around the read. */
        gint64 passed_ns = reading->enabled_ns - group->last.enabled_ns;
        if (passed_ns < before_ns - group->last.after_ns && is_frozen(group, reading))
            reading->state = PMON_READING_OFFLINE;
        reading->time_ns = CLAMP(group->last.time_ns + passed_ns, before_ns, after_ns);
    }
    group->last.time_ns = reading->time_ns;
    group->last.after_ns = after_ns;
    group->last.enabled_ns = reading->enabled_ns;
}

gboolean pmon_perf_group_runs(PmonPerfGroup *group)
{
    if (reopen(group))
        return FALSE;
    g_autofree PmonReading *first = g_malloc0(pmon_source_reading_size(&group->base));
    g_autofree PmonReading *second = g_malloc0(pmon_source_reading_size(&group->base));
    set_enabled(group, TRUE);
    read_leader(group, 0, first);
    if (group->is_pinned || first->state != PMON_READING_OK)
        return first->state == PMON_READING_OK;
    read_leader(group, 0, second);
    group->was_tried = second->enabled_ns > first->enabled_ns;
    return second->running_ns > first->running_ns || second->enabled_ns == second->running_ns;
}

gboolean pmon_perf_group_was_tried(const PmonPerfGroup *group)
{
    return group->was_tried;
}

void pmon_perf_group_rest(PmonPerfGroup *group)
{
    set_enabled(group, FALSE);
}

const GArray *pmon_perf_group_codes(const PmonPerfGroup *group)
{
    return group->codes;
}

PmonPerfGroup *pmon_perf_group_copy(const PmonPerfGroup *group, pid_t thread)
{
    g_autoptr(PmonPerfGroup) copy = pmon_perf_group_new(group->host, PMON_AT_THREAD(thread), FALSE);
    g_array_append_vals(copy->codes, group->codes->data, group->codes->len);
    copy->base.n_slots = group->codes->len;
    return reopen(copy) == 0 ? g_steal_pointer(&copy) : NULL;
}

void pmon_perf_group_truncate(PmonPerfGroup *group, guint size)
{
    if (size == group->base.n_slots)
        return;
    /* A pinned group that once failed stays off; only a new one is safe to enable. */
    close_from(group, 0);
    g_array_set_size(group->codes, size);
    group->base.n_slots = size;
    group->is_enabled = FALSE;
    if (reopen(group) == 0)
        set_enabled(group, size > 0);
}

/* On at once, so that no thread inherits a group that is yet to be turned on. */
static int open_on_thread(pid_t thread, GArray *fds, gpointer data)
{
    PmonPerfGroup *group = data;
    int error = open_all(group, PMON_AT_THREAD(thread));
    group->is_enabled = FALSE;
    if (!error && !group->waits_for_exec)
        set_enabled(group, TRUE);
    g_array_append_vals(fds, group->fds->data, group->fds->len);
    g_array_set_size(group->fds, 0);
    return error;
}

/* A child born between the opening of two members has only a part of the group, and no read
 * succeeds for as long as it lives. */
static gboolean has_torn_child(PmonPerfGroup *group)
{
    guint waited_ms = 0;
    for (guint i = 0; i < group->fds->len; i += group->base.n_slots) {
        for (; read_once(group, i, group->spare) == -ECHILD; g_usleep(G_TIME_SPAN_MILLISECOND)) {
            if (++waited_ms > FORK_PATIENCE_MS)
                return TRUE;
        }
    }
    return FALSE;
}

static int attach_process(PmonPerfGroup *group, const PmonTarget *target)
{
    for (guint tries = 0; tries < MAX_ATTACH_TRIES; tries++) {
        close_from(group, 0);
        g_auto(PmonAttachment) attachment = {0};
        int error = pmon_attachment_open(&attachment, group->host, target, open_on_thread, group);
        g_array_append_vals(group->fds, attachment.fds->data, attachment.fds->len);
        group->may_lack_threads = !attachment.is_exact;
        group->is_enabled = !group->waits_for_exec;
        if (error || !has_torn_child(group))
            return error;
    }
    return -EAGAIN;
}

static int attach_cgroup(PmonPerfGroup *group)
{
    static const PmonCode nothing = {.type = PERF_TYPE_SOFTWARE,
                                     .config = {PERF_COUNT_SW_EMULATION_FAULTS}};
    close_from(group, 0);
    group->is_enabled = FALSE;
    int folder = pmon_perf_open_cgroup(group->host, group->at.cgroup);
    if (folder < 0)
        return folder;
    group->cgroup.folder = folder;
    int error = open_all(group, group->at);
    int witness = error ? error : open_member(group, &nothing, group->at, fd_at(group, 0));
    if (witness < 0)
        return witness;
    group->cgroup.witness = witness;
    g_array_set_size(group->fds, group->base.n_slots);
    return 0;
}

gboolean pmon_perf_group_may_lack_threads(const PmonPerfGroup *group)
{
    return group->may_lack_threads;
}

int pmon_perf_group_start(PmonPerfGroup *group, const PmonTarget *target)
{
    int error;
    group->spare = g_malloc0(pmon_source_reading_size(&group->base));
    if (group->at.kind == PMON_ATTACH_PROCESS) {
        group->inherits = !pmon_target_is_threads(target);
        group->waits_for_exec = target->kind == PMON_TARGET_COMMAND;
        error = attach_process(group, target);
    } else {
        error = group->at.cgroup ? attach_cgroup(group) : reopen(group);
    }
    if (!error && group->counts_caller) {
        set_enabled(group, FALSE);
        group->user_reads =
            pmon_user_reads_new((const int *)group->fds->data, (const PmonCode *)group->codes->data,
                                group->codes->len, group->is_hybrid);
    }
    if (!error && !group->waits_for_exec)
        set_enabled(group, TRUE);
    return error;
}

static guint group_start_timer(PmonSource *source, gint64 interval_ns, guint batch)
{
    PmonPerfGroup *group = (PmonPerfGroup *)source;
    if (!group->is_pinned || group->at.cgroup)
        return 0;
    /* An uncore group is not tied to the watched CPU, and the top-down one may not be sampled. */
    const PmonCode *leader = &g_array_index(group->codes, PmonCode, 0);
    if (leader->pmu_class == PMON_PMU_OTHER || leader->needs_slots)
        return 0;
    group->timer = pmon_perf_timer_new(group->host, fd_at(group, 0), leader, group->at,
                                       source->n_slots, interval_ns, &batch);
    return group->timer ? batch : 0;
}

static PmonTimerState group_drain(PmonSource *source, PmonReading *scratch, PmonReadingFunc func,
                                  gpointer data)
{
    PmonPerfGroup *group = (PmonPerfGroup *)source;
    return pmon_perf_timer_drain(group->timer, &group->epoch, scratch, func, data);
}

void pmon_perf_group_free(PmonPerfGroup *group)
{
    g_clear_pointer(&group->timer, pmon_perf_timer_free);
    if (group->cgroup.witness >= 0)
        group->host->kernel->close(group->host->kernel, group->cgroup.witness);
    if (group->cgroup.folder >= 0)
        close(group->cgroup.folder);
    close_from(group, 0);
    g_array_unref(group->fds);
    g_array_unref(group->codes);
    g_free(group->spare);
    g_free(group);
}

static void group_free(PmonSource *source)
{
    pmon_perf_group_free((PmonPerfGroup *)source);
}

PmonPerfGroup *pmon_perf_group_new(const PmonHost *host, PmonAttachPoint at, gboolean is_pinned)
{
    static const PmonSourceOps ops = {
        .read = group_read,
        .free = group_free,
        .read_timed = group_read_timed,
        .start_timer = group_start_timer,
        .drain = group_drain,
    };
    PmonPerfGroup *group = g_new(PmonPerfGroup, 1);
    *group = (PmonPerfGroup){
        .base = {&ops},
        .host = host,
        .at = at,
        .grows_at = at.kind == PMON_ATTACH_PROCESS || at.cgroup ? pmon_attach_stand_in(at) : at,
        .cgroup = {.folder = -1, .witness = -1},
        .is_pinned = is_pinned,
        .codes = g_array_new(FALSE, FALSE, sizeof(PmonCode)),
        .fds = g_array_new(FALSE, FALSE, sizeof(int)),
    };
    return group;
}

void pmon_perf_group_count_caller(PmonPerfGroup *group, gboolean is_hybrid)
{
    group->counts_caller = group->host->kernel == pmon_kernel_real();
    group->is_hybrid = is_hybrid;
}

PmonSource *pmon_perf_group_source(PmonPerfGroup *group)
{
    return &group->base;
}

int pmon_perf_group_lone_fd(const PmonSource *source)
{
    const PmonPerfGroup *group = (const PmonPerfGroup *)source;
    gboolean is_lone = source->ops->read == group_read && group->fds->len == source->n_slots &&
                       !group->at.cgroup && !group->user_reads;
    return is_lone && group->host->kernel == pmon_kernel_real() ? fd_at(group, 0) : -1;
}
