#include "profile/collector.h"

#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "host/escapes.h"
#include "host/own_threads.h"
#include "host/placement.h"
#include "host/proc_ids.h"
#include "host/threads.h"
#include "profile/thinning.h"
#include "profile/waits.h"

/* Also how long a file must outlive the first sample in it, for its symbols to be found. */
#define DRAIN_MS 25
#define HASTY_DRAIN_MS 4
#define PAUSED_DRAIN_MS 500
#define SWEEP_NS (2 * PMON_NS_PER_S)

struct PmonCollector {
    PmonCollectorParts parts;
    GThread *thread;
    /* Atomic. */
    int stopping, wants_shedding;
    guint last_ticket, settled_ticket;

    /* The rest is the thread's own. */
    PmonLoader *loader;
    PmonModules *modules;
    PmonProcesses *processes;
    PmonWaits *waits; /* NULL unless they are sampled */
    PmonThinning thinning;
    gboolean takes_stacks;
    PmonEscapes *escapes;
    GArray *pending;
    gint64 escapes_told_ns, newest_ns, next_sweep_ns;
    gboolean awaits_exec;
    struct {
        gint64 from_ns, to_ns;
    } left_over; /* around this round's weight without samples */
    struct {
        gboolean is_under_way;
        guint ticket;
        guint64 requests; /* for symbols, that must be answered first */
    } settling;
};

static void add_sample(PmonCollector *collector, const PmonRecord *record, gint64 asleep_ns)
{
    PmonStack stack;
    pmon_processes_unwind(collector->processes, record, &stack);
    PmonRawSample sample = {
        .value = {.time_ns = record->time_ns + asleep_ns,
                  .weight = record->sample.period,
                  .count = 1,
                  .by_cpu_time = record->sample.by_cpu_time,
                  .stack_end = stack.end},
        .pid = record->pid,
        .tid = record->tid,
        .addresses = stack.addresses,
        .n_kernel = stack.n_kernel,
        .n_frames = stack.n_frames,
    };
    pmon_processes_add_sample(collector->processes, &sample);
}

static void add_loss(PmonCollector *collector, const PmonRecord *record, gint64 asleep_ns)
{
    PmonSampleLoss loss = {
        .from_ns = record->time_ns + asleep_ns,
        .to_ns = record->missing.end_ns + asleep_ns,
        .count = record->missing.count,
        .reason = pmon_verdict(PMON_REASON_SAMPLES_LOST).reason,
        .spares_waits = record->kind == PMON_RECORD_THROTTLE,
    };
    /* The kernel counts records, of which a wait has two. Samples can be no more than their rate.
     */
    if (collector->waits && loss.count) {
        PmonSampleLoss of_waits = loss;
        of_waits.count = (loss.count + 1) / 2;
        of_waits.spares_running = loss.spares_waits = TRUE;
        pmon_outbox_add_loss(collector->parts.outbox, of_waits);
        guint hertz = pmon_sampler_state(collector->parts.sampler).hertz;
        guint64 most = (loss.to_ns - loss.from_ns) / 1e9 * hertz + 1;
        loss.count = hertz ? MIN(loss.count, most) : loss.count;
    }
    pmon_outbox_add_loss(collector->parts.outbox, loss);
}

static void tell_omission(PmonCollector *collector, PmonVerdict verdict, gint64 from_ns,
                          gint64 to_ns)
{
    PmonSampleLoss loss = {.from_ns = from_ns, .to_ns = to_ns, .reason = verdict.reason};
    pmon_outbox_add_loss(collector->parts.outbox, loss);
}

/* The same for what leaves waits as they are. */
static void tell_of_running(PmonCollector *collector, PmonReasonCode code, gint64 from_ns,
                            gint64 to_ns)
{
    PmonSampleLoss loss = {.from_ns = from_ns,
                           .to_ns = to_ns,
                           .reason = pmon_verdict(code).reason,
                           .spares_waits = TRUE};
    pmon_outbox_add_loss(collector->parts.outbox, loss);
}

static void add_unsampled(PmonCollector *collector, const PmonRecord *record, gint64 asleep_ns)
{
    PmonSample sample = {
        .time_ns = record->time_ns + asleep_ns,
        .weight = record->sample.period,
        .by_cpu_time = record->sample.by_cpu_time,
    };
    pmon_processes_add_unsampled(collector->processes, sample);
    collector->left_over.from_ns = MIN(collector->left_over.from_ns, sample.time_ns);
    collector->left_over.to_ns = MAX(collector->left_over.to_ns, sample.time_ns);
}

static void note_for_escapes(PmonEscapes *escapes, const PmonRecord *record)
{
    if (record->kind == PMON_RECORD_EXEC)
        pmon_escapes_note_exec(escapes, record->pid, record->name, record->time_ns);
    else if (record->kind == PMON_RECORD_MAP)
        pmon_escapes_note_mapping(escapes, record->pid);
    else if (record->kind == PMON_RECORD_EXIT && record->pid == record->tid)
        pmon_escapes_note_exit(escapes, record->pid);
    else if (record->kind == PMON_RECORD_LOSS)
        pmon_escapes_note_loss(escapes, record->missing.end_ns);
}

static void tell_escapes(PmonCollector *collector, gint64 now_ns, gint64 asleep_ns)
{
    gint64 from_ns = collector->escapes_told_ns;
    pmon_escapes_check_ends(collector->escapes, now_ns);
    PmonVerdict verdict = pmon_escapes_during(collector->escapes, from_ns, G_MAXINT64);
    if (verdict.reason)
        tell_omission(collector, verdict, from_ns + asleep_ns, now_ns + asleep_ns);
    collector->escapes_told_ns = now_ns;
}

/* What is amiss from the start. */
static void tell_reach(PmonCollector *collector)
{
    const PmonAttachment *attachment = pmon_sampler_attachment(collector->parts.sampler);
    for (guint i = 0; attachment->denied && i < attachment->denied->len; i++)
        pmon_escapes_add_protected(collector->escapes, g_array_index(attachment->denied, pid_t, i),
                                   0);
    if (!attachment->is_exact)
        tell_omission(collector, pmon_verdict(PMON_REASON_SAMPLES_LACK_THREADS), 0, G_MAXINT64);
    if (!pmon_proc_shows_us())
        tell_omission(collector, pmon_verdict(PMON_REASON_SAMPLES_LACK_NAMES), 0, G_MAXINT64);
}

/* Until its exec, a command is a copy of this program that waits for its turn. */
static gboolean matters_to_waits(const PmonCollector *collector, const PmonRecord *record)
{
    return collector->waits &&
           (!collector->awaits_exec || record->tid != collector->parts.target->pid);
}

static void apply(PmonCollector *collector, PmonRecord *record, gint64 asleep_ns,
                  gint64 wall_offset_us)
{
    if (record->kind == PMON_RECORD_SAMPLE) {
        if (!collector->awaits_exec && record->sample.period)
            add_sample(collector, record, asleep_ns);
        return;
    }
    if (matters_to_waits(collector, record))
        pmon_waits_apply(collector->waits, record, asleep_ns);
    if (record->kind == PMON_RECORD_UNSAMPLED)
        add_unsampled(collector, record, asleep_ns);
    /* A CPU's events stay with it, whatever runs. Single threads' children are not watched. */
    if (collector->parts.target->kind != PMON_TARGET_CPUS &&
        !pmon_target_is_threads(collector->parts.target))
        note_for_escapes(collector->escapes, record);
    if (record->kind == PMON_RECORD_EXEC && record->pid == collector->parts.target->pid)
        collector->awaits_exec = FALSE;
    if (record->kind == PMON_RECORD_LOSS || record->kind == PMON_RECORD_THROTTLE)
        add_loss(collector, record, asleep_ns);
    pmon_processes_apply(collector->processes, record, record->time_ns / 1000 + wall_offset_us);
}

/* Tracking began before this, so the records tell which processes changed under the scan. */
static void scan(PmonCollector *collector)
{
    const PmonTarget *target = collector->parts.target;
    if (target->kind == PMON_TARGET_CPUS) {
        pmon_processes_scan_all(collector->processes);
    } else {
        g_autoptr(GArray) family = pmon_target_processes(target);
        for (guint i = 0; i < family->len; i++)
            pmon_processes_scan(collector->processes, g_array_index(family, pid_t, i));
    }
    if (collector->waits && !collector->awaits_exec)
        pmon_waits_presume(collector->waits, 0);
    pmon_sampler_drain(collector->parts.sampler, collector->pending);
    for (guint i = 0; i < collector->pending->len; i++) {
        const PmonRecord *record = &g_array_index(collector->pending, PmonRecord, i);
        if (record->kind == PMON_RECORD_EXEC ||
            (record->kind == PMON_RECORD_FORK && record->pid == record->tid))
            pmon_processes_distrust(collector->processes, record->pid);
    }
}

static void keep_pace(PmonCollector *collector, gint64 began_ns, gint64 asleep_ns,
                      gboolean is_urgent)
{
    PmonThinning before = collector->thinning;
    gint64 now_ns = pmon_host_now(collector->parts.machine->host);
    gboolean is_judged = pmon_thinning_note(&collector->thinning, began_ns, now_ns);
    if (before.stride > 1 && (is_judged || is_urgent))
        tell_of_running(collector, PMON_REASON_SAMPLES_THINNED, before.since_ns + asleep_ns,
                        now_ns + asleep_ns);
    if (collector->thinning.stride != before.stride)
        pmon_sampler_thin(collector->parts.sampler, collector->thinning.stride);
}

/* Moves records from the rings to the outbox. With @is_urgent, nothing is kept for later. */
static void collect(PmonCollector *collector, gboolean is_urgent)
{
    /* Rings are read one after another. Only for records from before the first is read is it sure
     * that their causes on other CPUs have been read too. The rest waits one round. */
    PmonKernel *kernel = collector->parts.machine->host->kernel;
    gint64 now_ns = kernel->now_ns(kernel), horizon_ns = MAX(now_ns, collector->newest_ns);
    gint64 wall_offset_us = g_get_real_time() - now_ns / 1000;
    gint64 asleep_ns = kernel->asleep_ns(kernel);
    GArray *pending = collector->pending;
    pmon_sampler_drain(collector->parts.sampler, pending);
    pmon_records_sort(pending);
    if (pending->len)
        collector->newest_ns = g_array_index(pending, PmonRecord, pending->len - 1).time_ns;

    collector->left_over.from_ns = G_MAXINT64;
    collector->left_over.to_ns = 0;
    guint n_ripe = 0;
    while (n_ripe < pending->len &&
           g_array_index(pending, PmonRecord, n_ripe).time_ns <= horizon_ns)
        apply(collector, &g_array_index(pending, PmonRecord, n_ripe++), asleep_ns, wall_offset_us);
    if (n_ripe)
        g_array_remove_range(pending, 0, n_ripe);
    if (collector->left_over.to_ns)
        tell_of_running(collector, PMON_REASON_SAMPLES_LEFT_OVER, collector->left_over.from_ns,
                        collector->left_over.to_ns);
    if (collector->waits && !pmon_waits_advance(collector->waits, now_ns, asleep_ns, is_urgent))
        tell_omission(collector, pmon_verdict(PMON_REASON_SAMPLES_TOO_MANY), now_ns + asleep_ns,
                      now_ns + asleep_ns);
    if (collector->takes_stacks)
        keep_pace(collector, now_ns, asleep_ns, is_urgent);
    tell_escapes(collector, now_ns, asleep_ns);
    pmon_outbox_advance(collector->parts.outbox, now_ns + asleep_ns);

    if (now_ns >= collector->next_sweep_ns) {
        pmon_processes_sweep(collector->processes);
        pmon_modules_sweep(collector->modules);
        collector->next_sweep_ns = now_ns + SWEEP_NS;
    }
}

static void begin_settling(PmonCollector *collector)
{
    collector->settling.is_under_way = TRUE;
    collector->settling.ticket = g_atomic_int_get(&collector->last_ticket);
    pmon_sampler_check(collector->parts.sampler);
    collect(collector, TRUE);
    pmon_processes_refresh(collector->processes);
    collector->settling.requests = pmon_modules_requests(collector->modules);
}

static void end_settling(PmonCollector *collector)
{
    collector->settling.is_under_way = FALSE;
    if (g_atomic_int_exchange(&collector->wants_shedding, FALSE)) {
        pmon_modules_shed(collector->modules);
        /* What was freed lies between blocks in use, where the C library would keep it. */
        malloc_trim(0);
    }
    if (pmon_modules_are_crowded(collector->modules))
        pmon_modules_forget_locations(collector->modules);
    g_atomic_int_set(&collector->settled_ticket, collector->settling.ticket);
    eventfd_write(collector->parts.settled, 1);
}

static gboolean has_new_ticket(PmonCollector *collector)
{
    return !collector->settling.is_under_way &&
           (guint)g_atomic_int_get(&collector->last_ticket) != collector->settling.ticket;
}

/* The rings are drained on while symbols load, so settling may take many rounds. */
static void run_round(PmonCollector *collector)
{
    /* Locations must have their last names before they can be forgotten. */
    gboolean needs_room =
        !collector->settling.is_under_way && pmon_modules_are_crowded(collector->modules);
    if (needs_room || has_new_ticket(collector))
        begin_settling(collector);
    else
        collect(collector, FALSE);
    guint64 answered = pmon_modules_apply_symbols(collector->modules);
    if (collector->settling.is_under_way && answered >= collector->settling.requests)
        end_settling(collector);
}

static int patience_ms(const PmonCollector *collector)
{
    return pmon_sampler_state(collector->parts.sampler).paused           ? PAUSED_DRAIN_MS
           : collector->waits && pmon_waits_need_haste(collector->waits) ? HASTY_DRAIN_MS
                                                                         : DRAIN_MS;
}

static gpointer run(gpointer data)
{
    PmonCollector *collector = data;
    const PmonCollectorParts *parts = &collector->parts;
    pmon_placement_avoid(parts->machine, parts->target->cpus);
    tell_reach(collector);
    scan(collector);
    struct pollfd fds[] = {{.fd = parts->wake, .events = POLLIN},
                           {.fd = pmon_sampler_fd(parts->sampler), .events = POLLIN}};
    while (!g_atomic_int_get(&collector->stopping)) {
        run_round(collector);
        if (has_new_ticket(collector))
            continue;
        poll(fds, G_N_ELEMENTS(fds), patience_ms(collector));
        if (fds[0].revents)
            eventfd_read(parts->wake, &(eventfd_t){0});
    }
    return NULL;
}

PmonCollector *pmon_collector_new(const PmonCollectorParts *parts, PmonVerdict *refusal)
{
    PmonLoader *loader = pmon_loader_new(parts->machine, parts->target->cpus, parts->wake, refusal);
    if (!loader)
        return NULL;
    PmonSampling sampling = pmon_sampler_state(parts->sampler);
    PmonCollector *collector = g_new(PmonCollector, 1);
    *collector = (PmonCollector){
        .parts = *parts,
        .loader = loader,
        .thinning = {.stride = 1, .since_ns = pmon_host_now(parts->machine->host)},
        .takes_stacks = sampling.stacks != PMON_STACKS_NONE,
        .escapes = pmon_escapes_new(),
        .pending = pmon_records_new(),
        .awaits_exec = parts->target->kind == PMON_TARGET_COMMAND,
    };
    collector->modules = pmon_modules_new(collector->loader, parts->outbox);
    if (collector->takes_stacks)
        pmon_modules_read_unwind_tables(collector->modules);
    collector->processes = pmon_processes_new(collector->modules, parts->outbox);
    if (sampling.has_waits)
        collector->waits =
            pmon_waits_new(collector->processes, parts->machine->host, parts->target);
    collector->thread = pmon_thread_start("pmon-samples", run, collector, refusal);
    if (!collector->thread)
        g_clear_pointer(&collector, pmon_collector_free);
    return collector;
}

void pmon_collector_free(PmonCollector *collector)
{
    g_atomic_int_set(&collector->stopping, TRUE);
    eventfd_write(collector->parts.wake, 1);
    g_clear_pointer(&collector->thread, g_thread_join);
    g_array_unref(collector->pending);
    pmon_escapes_free(collector->escapes);
    g_clear_pointer(&collector->waits, pmon_waits_free);
    pmon_processes_free(collector->processes);
    pmon_modules_free(collector->modules);
    pmon_loader_free(collector->loader);
    g_free(collector);
}

void pmon_collector_shed(PmonCollector *collector)
{
    g_atomic_int_set(&collector->wants_shedding, TRUE);
}

guint pmon_collector_settle(PmonCollector *collector)
{
    guint ticket = g_atomic_int_add(&collector->last_ticket, 1) + 1;
    eventfd_write(collector->parts.wake, 1);
    return ticket;
}

gboolean pmon_collector_has_settled(PmonCollector *collector, guint ticket)
{
    return (guint)g_atomic_int_get(&collector->settled_ticket) >= ticket;
}
