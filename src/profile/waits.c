#include "profile/waits.h"

#include "host/cgroup.h"
#include "host/threads.h"
#include "profile/wait_stack.h"

/* A wait that goes on is passed on in pieces, so that a file lacks no more than its last second. */
#define PIECE_NS (700 * PMON_NS_PER_MS)
/* Most waits are over sooner, and need no look at /proc. */
#define LASTING_NS PMON_NS_PER_MS
#define HASTE_NS (500 * PMON_NS_PER_MS)
#define MAX_LOOKS_PER_ROUND 256
/* Shorter waits than the grain are sampled by their length, as running is. It grows with their
 * rate. */
#define MIN_GRAIN_NS PMON_NS_PER_MS
#define MAX_GRAIN_NS (16 * PMON_NS_PER_MS)
#define MAX_SAMPLES_PER_PIECE 2000

typedef enum {
    LEAVING, /* its sample has come, and its switch is next */
    WAITING,
    PRESUMED, /* no record has told of it, since sampling began or since some were lost */
    ENDED,    /* its last switch is no wait */
} Phase;

typedef struct {
    pid_t pid, tid;
    Phase phase;
    PmonThreadState state;
    gint64 since_ns; /* where the part that has not been passed on begins */
    gboolean has_begun_before;
    guint switches_per_stack;
    PmonCapture *capture; /* until it is unwound */
    PmonWaitStack *stack;
    gint64 looked_ns; /* what /proc showed holds only if the wait lasted until then */
    GList young;      /* in the queue, unless its data is NULL */
} Wait;

struct PmonWaits {
    PmonProcesses *processes;
    const PmonHost *host;
    const PmonTarget *target;
    GHashTable *by_tid;
    GQueue young;            /* the waits that have no stack yet, oldest first */
    GHashTable *unreachable; /* the processes to which the kernel will not let us attach */
    gint64 resumed_ns;       /* G_MAXINT64 while paused */
    gboolean has_lost_sight; /* of threads that may have gone to sleep */
    gint64 asleep_ns, until_ns, next_piece_ns, haste_until_ns;
    gint64 grain_ns, owed_ns[PMON_PREEMPTED + 1];
    guint n_samples;
    gboolean is_complete;
};

static void forget_stack(Wait *wait)
{
    g_clear_pointer(&wait->capture, g_free);
    g_clear_pointer(&wait->stack, g_free);
    wait->looked_ns = 0;
}

static void wait_free(gpointer wait)
{
    forget_stack(wait);
    g_free(wait);
}

PmonWaits *pmon_waits_new(PmonProcesses *processes, const PmonHost *host, const PmonTarget *target)
{
    PmonWaits *waits = g_new(PmonWaits, 1);
    *waits = (PmonWaits){
        .processes = processes,
        .host = host,
        .target = target,
        .by_tid = g_hash_table_new_full(NULL, NULL, NULL, wait_free),
        .unreachable = g_hash_table_new(NULL, NULL),
        .resumed_ns = G_MAXINT64,
        .grain_ns = MIN_GRAIN_NS,
        .is_complete = TRUE,
    };
    return waits;
}

void pmon_waits_free(PmonWaits *waits)
{
    g_hash_table_unref(waits->by_tid);
    g_hash_table_unref(waits->unreachable);
    g_free(waits);
}

static Wait *find(PmonWaits *waits, pid_t tid)
{
    return g_hash_table_lookup(waits->by_tid, GINT_TO_POINTER(tid));
}

static void leave_queue(PmonWaits *waits, Wait *wait)
{
    if (wait->young.data)
        g_queue_unlink(&waits->young, &wait->young);
    wait->young.data = NULL;
}

static void drop(PmonWaits *waits, Wait *wait)
{
    leave_queue(waits, wait);
    g_hash_table_remove(waits->by_tid, GINT_TO_POINTER(wait->tid));
}

/* Whatever was known of the thread before is dropped, but for the sample of this very switch. */
static Wait *begin(PmonWaits *waits, pid_t pid, pid_t tid, Phase phase, gint64 since_ns)
{
    Wait *wait = find(waits, tid);
    if (!wait && g_hash_table_size(waits->by_tid) == PMON_MAX_WAITS) {
        waits->is_complete = FALSE;
        return NULL;
    }
    if (!wait) {
        wait = g_new0(Wait, 1);
        g_hash_table_insert(waits->by_tid, GINT_TO_POINTER(tid), wait);
    }
    PmonCapture *capture =
        wait->phase == LEAVING && phase == WAITING ? g_steal_pointer(&wait->capture) : NULL;
    forget_stack(wait);
    leave_queue(waits, wait);
    *wait = (Wait){.pid = pid,
                   .tid = tid,
                   .phase = phase,
                   .state = PMON_BLOCKED,
                   .since_ns = since_ns,
                   .capture = capture};
    if (phase == WAITING || phase == PRESUMED) {
        wait->young.data = wait;
        g_queue_push_tail_link(&waits->young, &wait->young);
    }
    return wait;
}

static void unwind(PmonWaits *waits, Wait *wait)
{
    g_autofree PmonCapture *capture = g_steal_pointer(&wait->capture);
    PmonRecord sample = {.pid = wait->pid,
                         .tid = wait->tid,
                         .sample = {.mode = PMON_MODE_KERNEL, .capture = capture}};
    if (capture)
        wait->stack = pmon_wait_stack_unwind(waits->processes, &sample);
}

static void add_sample(PmonWaits *waits, Wait *wait, gint64 end_ns, gint64 length_ns)
{
    static const PmonWaitStack unseen = {.end = PMON_CUT_WAIT_UNSEEN};
    unwind(waits, wait);
    const PmonWaitStack *stack = wait->stack && wait->looked_ns <= end_ns ? wait->stack : &unseen;
    PmonRawSample sample = {
        .value = {.time_ns = end_ns + waits->asleep_ns,
                  .weight = length_ns,
                  .count = !wait->has_begun_before,
                  .state = wait->state,
                  .stack_end = stack->end},
        .pid = wait->pid,
        .tid = wait->tid,
        .addresses = stack->addresses,
        .n_kernel = stack->n_kernel,
        .n_frames = stack->n_frames,
        .kernel_function = stack->kernel_function,
    };
    pmon_processes_add_sample(waits->processes, &sample);
    waits->n_samples += !wait->has_begun_before;
    wait->has_begun_before = TRUE;
}

/* Passes on what there is of @wait up to @end_ns. */
static void tell(PmonWaits *waits, Wait *wait, gint64 end_ns, gboolean is_over)
{
    if (end_ns <= MAX(wait->since_ns, waits->resumed_ns))
        return;
    gint64 length_ns = end_ns - MAX(wait->since_ns, waits->resumed_ns);
    wait->since_ns = end_ns;
    if (!is_over || wait->has_begun_before || length_ns >= waits->grain_ns) {
        add_sample(waits, wait, end_ns, length_ns);
        return;
    }
    /* In a flood, the briefest that have a stack stand for those that have none. */
    if (wait->switches_per_stack > 1 && length_ns < MIN_GRAIN_NS)
        length_ns *= wait->capture ? wait->switches_per_stack : 0;
    gint64 *owed_ns = &waits->owed_ns[wait->state];
    *owed_ns += length_ns;
    gint64 due_ns = length_ns ? *owed_ns - *owed_ns % waits->grain_ns : 0;
    *owed_ns -= due_ns;
    if (due_ns)
        add_sample(waits, wait, end_ns, due_ns);
}

static void tell_all(PmonWaits *waits, gint64 until_ns, gboolean young_too)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, waits->by_tid);
    for (Wait *wait; g_hash_table_iter_next(&iter, NULL, (gpointer *)&wait);) {
        if (wait->phase == WAITING &&
            (young_too || (!wait->young.data && wait->looked_ns <= until_ns)))
            tell(waits, wait, until_ns, FALSE);
        else if ((wait->phase == ENDED || wait->phase == LEAVING) &&
                 until_ns - wait->since_ns > PIECE_NS)
            g_hash_table_iter_remove(&iter);
    }
}

/* Any of the switches may be among what was lost. */
static void apply_loss(PmonWaits *waits, const PmonRecord *loss)
{
    tell_all(waits, loss->time_ns, TRUE);
    g_autoptr(GList) all = g_hash_table_get_values(waits->by_tid);
    for (const GList *link = all; link; link = link->next) {
        const Wait *wait = link->data;
        if (wait->phase != ENDED)
            begin(waits, wait->pid, wait->tid, PRESUMED, MAX(loss->missing.end_ns, wait->since_ns));
    }
    waits->has_lost_sight = TRUE;
}

static void apply_switch(PmonWaits *waits, PmonRecord *record)
{
    Wait *wait = find(waits, record->tid);
    if (record->tid <= 0 || (wait && wait->phase == ENDED))
        return;
    if (record->kind == PMON_RECORD_SWITCH_IN) {
        if (wait && wait->phase != LEAVING)
            tell(waits, wait, record->time_ns, TRUE);
        if (wait)
            drop(waits, wait);
        return;
    }
    Phase phase = record->kind == PMON_RECORD_WAIT_SAMPLE ? LEAVING : WAITING;
    wait = begin(waits, record->pid, record->tid, phase, record->time_ns);
    if (wait && phase == LEAVING) {
        wait->capture = g_steal_pointer(&record->sample.capture);
    } else if (wait) {
        wait->state = record->kind == PMON_RECORD_PREEMPT ? PMON_PREEMPTED : PMON_BLOCKED;
        wait->switches_per_stack = record->switches_per_stack;
        if (wait->state == PMON_BLOCKED && !wait->capture)
            waits->haste_until_ns = record->time_ns + HASTE_NS;
    }
}

void pmon_waits_apply(PmonWaits *waits, PmonRecord *record, gint64 asleep_ns)
{
    waits->asleep_ns = asleep_ns;
    switch (record->kind) {
    case PMON_RECORD_WAIT_SAMPLE:
    case PMON_RECORD_BLOCK:
    case PMON_RECORD_PREEMPT:
    case PMON_RECORD_SWITCH_IN:
        apply_switch(waits, record);
        break;
    case PMON_RECORD_EXIT:
        begin(waits, record->pid, record->tid, ENDED, record->time_ns);
        break;
    case PMON_RECORD_FORK:
    case PMON_RECORD_EXEC:
        if (find(waits, record->tid))
            drop(waits, find(waits, record->tid));
        g_hash_table_remove(waits->unreachable, GINT_TO_POINTER(record->tid));
        break;
    case PMON_RECORD_LOSS:
        apply_loss(waits, record);
        break;
    case PMON_RECORD_PAUSE:
        tell_all(waits, record->time_ns, TRUE);
        waits->resumed_ns = G_MAXINT64;
        break;
    case PMON_RECORD_RESUME:
        waits->resumed_ns = record->time_ns;
        break;
    default:
        break;
    }
}

static void presume(PmonWaits *waits, pid_t pid, pid_t tid, gint64 since_ns)
{
    if (!find(waits, tid))
        begin(waits, pid, tid, PRESUMED, since_ns);
}

void pmon_waits_presume(PmonWaits *waits, gint64 since_ns)
{
    const PmonTarget *target = waits->target;
    for (guint i = 0; pmon_target_is_threads(target) && i < target->tasks->len; i++) {
        PmonTask task = g_array_index(target->tasks, PmonTask, i);
        presume(waits, task.pid, task.tid, since_ns);
    }
    if (pmon_target_is_threads(target) || (target->kind == PMON_TARGET_CPUS && !target->cgroup))
        return;
    g_autoptr(GArray) family = target->cgroup ? pmon_cgroup_processes(waits->host, target->cgroup)
                                              : pmon_target_processes(target);
    for (guint i = 0; i < family->len; i++) {
        pid_t pid = g_array_index(family, pid_t, i);
        g_autoptr(GArray) threads = pmon_process_threads(pid);
        for (guint t = 0; t < threads->len; t++)
            presume(waits, pid, g_array_index(threads, PmonThread, t).id, since_ns);
    }
}

/* If the thread has switched since, its records will put right what is concluded here. */
static void look_at(PmonWaits *waits, Wait *wait)
{
    PmonThread thread = pmon_process_thread(wait->pid, wait->tid);
    PmonProcessFacts facts;
    if (wait->phase == PRESUMED &&
        (!pmon_thread_facts(thread, &facts) || facts.is_running || facts.has_ended)) {
        drop(waits, wait);
        return;
    }
    wait->phase = WAITING;
    gpointer pid = GINT_TO_POINTER(wait->pid);
    gboolean may_attach = !g_hash_table_contains(waits->unreachable, pid);
    wait->stack = pmon_wait_stack_look(waits->processes, wait->pid, thread, &may_attach);
    wait->looked_ns = g_get_monotonic_time() * 1000 + 1000;
    if (!may_attach && g_hash_table_size(waits->unreachable) < PMON_MAX_WAITS)
        g_hash_table_add(waits->unreachable, pid);
}

static void find_stacks(PmonWaits *waits, gint64 begun_by_ns)
{
    guint n_looks = 0;
    for (Wait *wait; n_looks < MAX_LOOKS_PER_ROUND && (wait = g_queue_peek_head(&waits->young)) &&
                     (wait->phase == PRESUMED || wait->since_ns <= begun_by_ns);) {
        leave_queue(waits, wait);
        unwind(waits, wait);
        if (wait->stack || wait->state != PMON_BLOCKED)
            continue;
        look_at(waits, wait);
        n_looks++;
    }
}

static void adapt_grain(PmonWaits *waits)
{
    if (waits->n_samples > MAX_SAMPLES_PER_PIECE)
        waits->grain_ns = MIN(2 * waits->grain_ns, MAX_GRAIN_NS);
    else if (waits->n_samples < MAX_SAMPLES_PER_PIECE / 4)
        waits->grain_ns = MAX(waits->grain_ns / 2, MIN_GRAIN_NS);
    waits->n_samples = 0;
}

gboolean pmon_waits_need_haste(const PmonWaits *waits)
{
    return waits->until_ns < waits->haste_until_ns;
}

gboolean pmon_waits_advance(PmonWaits *waits, gint64 until_ns, gint64 asleep_ns, gboolean is_urgent)
{
    waits->asleep_ns = asleep_ns;
    waits->until_ns = until_ns;
    if (is_urgent || until_ns >= waits->next_piece_ns)
        tell_all(waits, until_ns, is_urgent);
    if (until_ns >= waits->next_piece_ns) {
        adapt_grain(waits);
        if (waits->has_lost_sight)
            pmon_waits_presume(waits, until_ns);
        waits->has_lost_sight = FALSE;
        waits->next_piece_ns = until_ns + PIECE_NS;
    }
    find_stacks(waits, until_ns - LASTING_NS);
    gboolean was_complete = waits->is_complete;
    waits->is_complete = TRUE;
    return was_complete;
}
