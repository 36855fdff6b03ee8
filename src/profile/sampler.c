#include "profile/sampler.h"

#include <pthread.h>

#include "profile/sample_setup.h"

/* A little off 1 kHz, so as not to keep step with timers. */
#define FREQUENCY_HZ 997
#define FIRST_CHECK_NS (10 * PMON_NS_PER_MS)
#define CHECK_NS PMON_NS_PER_S
/* A stack takes the kernel several microseconds of the thread's own time. */
#define FLOOD_HZ 10000
#define FLOOD_CHECK_NS (100 * PMON_NS_PER_MS)
#define MAX_SPANS 4096
#define UNSAMPLED_NS (100 * PMON_NS_PER_MS)

typedef struct {
    gint64 from_ns, to_ns; /* on the frames' clock; the last ends at G_MAXINT64 unless paused */
    PmonEventRole role;
} Span;

struct PmonSampler {
    pthread_mutex_t lock;
    PmonSampleSetup setup;
    GArray *drained; /* records that were taken before their time, to change what is sampled */
    guint stride;
    const PmonReason *slowed; /* why the rate is lower than usual, or NULL */
    const char *event_name;
    PmonEventRole role, wait_role;
    gboolean paused;
    guint n_switches;
    gint64 switches_since_ns;
    GArray *spans; /* those not yet reported whole */
    gint64 started_ns, counted_ns, next_check_ns, check_step_ns, next_revival_ns, next_unsampled_ns;
};

static gint64 now(const PmonSampler *sampler)
{
    return pmon_kernel_frame_time_ns(sampler->setup.machine->host->kernel);
}

/* FALSE for a sample that does not count. */
static gboolean counts(const PmonSampler *sampler, const PmonRecord *sample)
{
    /* The idle loop burns cycles too, and not every PMU can leave it out. */
    return sampler->role != PMON_ROLE_EVENT || !sampler->setup.is_scarce || sample->pid ||
           sample->sample.mode != PMON_MODE_KERNEL;
}

static void drain_rings(PmonSampler *sampler, GArray *records)
{
    guint first = records->len;
    pmon_descriptors_drain(sampler->setup.descriptors, sampler->stride, records);
    if (now(sampler) >= sampler->next_revival_ns) {
        pmon_descriptors_revive(sampler->setup.descriptors, records);
        sampler->next_revival_ns = now(sampler) + CHECK_NS;
    }
    for (guint i = first; i < records->len; i++) {
        PmonRecord *record = &g_array_index(records, PmonRecord, i);
        if (record->kind == PMON_RECORD_SAMPLE) {
            record->sample.by_cpu_time = sampler->role == PMON_ROLE_CPU_TIME;
            if (!counts(sampler, record))
                record->sample.period = 0;
        } else if (record->kind == PMON_RECORD_BLOCK || record->kind == PMON_RECORD_PREEMPT) {
            record->switches_per_stack =
                sampler->wait_role == PMON_ROLE_WAIT ? 1 : PMON_SPARSE_WAIT_PERIOD;
            sampler->n_switches++;
        }
        pmon_unsampled_note(&sampler->setup.unsampled[sampler->role], record);
    }
}

static void switch_waits(PmonSampler *sampler, gboolean on)
{
    pmon_descriptors_switch(sampler->setup.descriptors, sampler->wait_role, on);
    PmonRecord record = {.kind = on ? PMON_RECORD_RESUME : PMON_RECORD_PAUSE,
                         .time_ns = pmon_host_now(sampler->setup.machine->host)};
    g_array_append_val(sampler->drained, record);
}

static void start(PmonSampler *sampler, PmonEventRole role)
{
    if (sampler->started_ns && role != sampler->role)
        drain_rings(sampler, sampler->drained);
    if (sampler->spans->len == MAX_SPANS)
        g_array_remove_index(sampler->spans, 0);
    Span span = {now(sampler), G_MAXINT64, role};
    g_array_append_val(sampler->spans, span);
    sampler->counted_ns = span.from_ns;
    if (!sampler->started_ns)
        sampler->started_ns = span.from_ns;
    sampler->role = role;
    pmon_descriptors_switch(sampler->setup.descriptors, role, TRUE);
}

static Span *last_span(const PmonSampler *sampler)
{
    return &g_array_index(sampler->spans, Span, sampler->spans->len - 1);
}

/* Unpinned events take no counter from anyone, and only their times show that they got none. */
static void check_counter(PmonSampler *sampler)
{
    if (sampler->paused || sampler->role != PMON_ROLE_EVENT || !sampler->setup.is_scarce)
        return;
    PmonService service = pmon_descriptors_service(sampler->setup.descriptors);
    if (service == PMON_SERVICE_STARVED) {
        pmon_descriptors_switch(sampler->setup.descriptors, PMON_ROLE_EVENT, FALSE);
        last_span(sampler)->to_ns = sampler->counted_ns;
        sampler->setup.fallback = pmon_verdict_within(PMON_REASON_SAMPLES_BY_CPU_TIME, NULL,
                                                      pmon_verdict(PMON_REASON_SAMPLE_NO_COUNTER))
                                      .reason;
        start(sampler, PMON_ROLE_CPU_TIME);
        return;
    }
    if (service == PMON_SERVICE_COUNTED) {
        sampler->counted_ns = now(sampler);
        sampler->check_step_ns = CHECK_NS;
    }
    sampler->next_check_ns = now(sampler) + sampler->check_step_ns;
    sampler->check_step_ns = MIN(2 * sampler->check_step_ns, CHECK_NS);
}

static void resume(PmonSampler *sampler)
{
    sampler->paused = FALSE;
    sampler->check_step_ns = FIRST_CHECK_NS;
    if (sampler->setup.has_event)
        sampler->setup.fallback = NULL;
    start(sampler, sampler->setup.has_event ? PMON_ROLE_EVENT : PMON_ROLE_CPU_TIME);
    switch_waits(sampler, TRUE);
    check_counter(sampler);
}

/* The kernel refuses a rate above its limit, and throttles one that comes near it in any tick. */
static void choose_rate(PmonSampler *sampler, guint wanted)
{
    gint64 limit = pmon_host_read_number(sampler->setup.machine->host, G_MAXINT,
                                         "/proc/sys/kernel/perf_event_max_sample_rate");
    sampler->setup.hertz = CLAMP(limit / 2, 1, wanted);
    if (sampler->setup.hertz < wanted)
        sampler->slowed = pmon_verdict(PMON_REASON_SAMPLES_SLOWED,
                                       PMON_DECIMAL(sampler->setup.hertz), PMON_DECIMAL(limit))
                              .reason;
}

PmonSampler *pmon_sampler_new(const PmonMachine *machine, const PmonTarget *target,
                              const PmonSampledEvent *event, PmonSampleDetail detail, guint hertz,
                              PmonVerdict *refusal)
{
    PmonSampler *sampler = g_new(PmonSampler, 1);
    *sampler = (PmonSampler){
        .setup = {.machine = machine, .target = target},
        .wait_role = PMON_ROLE_WAIT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .event_name = event ? g_intern_string(event->name) : NULL,
        .stride = 1,
        .drained = pmon_records_new(),
        .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
    };
    choose_rate(sampler, hertz ? hertz : FREQUENCY_HZ);
    *refusal = pmon_sample_setup_open(&sampler->setup, event, detail);
    if (refusal->status != PMON_STATUS_OK) {
        pmon_sampler_free(sampler);
        return NULL;
    }
    sampler->next_revival_ns = now(sampler) + CHECK_NS;
    resume(sampler);
    return sampler;
}

void pmon_sampler_free(PmonSampler *sampler)
{
    pmon_sample_setup_close(&sampler->setup);
    g_array_unref(sampler->drained);
    g_array_unref(sampler->spans);
    g_free(sampler);
}

const PmonAttachment *pmon_sampler_attachment(const PmonSampler *sampler)
{
    return &sampler->setup.attachment;
}

static const PmonReason *explain_imprecision(const PmonSampler *sampler)
{
    PmonVerdict refusal = sampler->setup.no_precise;
    PmonReasonCode code = refusal.status == PMON_STATUS_DENIED ? PMON_REASON_PRECISION_LOCKED
                                                               : PMON_REASON_SAMPLES_IMPRECISE;
    return refusal.reason ? pmon_verdict(code, sampler->event_name).reason : NULL;
}

static PmonSampling describe(const PmonSampler *sampler)
{
    gboolean by_cpu_time = sampler->role == PMON_ROLE_CPU_TIME;
    return (PmonSampling){
        .started_ns = sampler->started_ns,
        .event = sampler->event_name,
        .hertz = by_cpu_time || sampler->setup.is_scarce
                     ? MAX(sampler->setup.hertz / sampler->stride, 1)
                     : 0,
        .paused = sampler->paused,
        .by_cpu_time = by_cpu_time,
        .user_only = sampler->setup.user_only[sampler->role],
        .fallback = sampler->setup.fallback,
        .slowed = sampler->slowed,
        .imprecise = by_cpu_time ? NULL : explain_imprecision(sampler),
        .stacks = sampler->setup.plan.stacks,
        .has_waits = sampler->setup.plan.has_waits,
        .no_stacks = sampler->setup.no_stacks,
        .no_waits = sampler->setup.no_waits,
        .no_wait_stacks = sampler->setup.no_wait_stacks,
    };
}

PmonSampling pmon_sampler_state(PmonSampler *sampler)
{
    pthread_mutex_lock(&sampler->lock);
    PmonSampling state = describe(sampler);
    pthread_mutex_unlock(&sampler->lock);
    return state;
}

void pmon_sampler_check(PmonSampler *sampler)
{
    pthread_mutex_lock(&sampler->lock);
    if (sampler->setup.target->kind != PMON_TARGET_CPUS)
        check_counter(sampler);
    sampler->next_unsampled_ns = 0;
    pthread_mutex_unlock(&sampler->lock);
}

void pmon_sampler_set_paused(PmonSampler *sampler, gboolean paused)
{
    pthread_mutex_lock(&sampler->lock);
    if (paused && !sampler->paused) {
        check_counter(sampler);
        pmon_descriptors_switch(sampler->setup.descriptors, sampler->role, FALSE);
        switch_waits(sampler, FALSE);
        last_span(sampler)->to_ns = now(sampler);
        sampler->paused = TRUE;
    } else if (!paused && sampler->paused) {
        resume(sampler);
    }
    pthread_mutex_unlock(&sampler->lock);
}

void pmon_sampler_thin(PmonSampler *sampler, guint stride)
{
    pthread_mutex_lock(&sampler->lock);
    sampler->stride = stride;
    pthread_mutex_unlock(&sampler->lock);
}

/* Reading the count interrupts the program, so that waits until a task has ended. */
static void add_unsampled(PmonSampler *sampler, GArray *records)
{
    PmonUnsampled *unsampled = &sampler->setup.unsampled[sampler->role];
    if (unsampled->last_end_ns == unsampled->looked_ns || now(sampler) < sampler->next_unsampled_ns)
        return;
    sampler->next_unsampled_ns = now(sampler) + UNSAMPLED_NS;
    unsampled->looked_ns = unsampled->last_end_ns;
    guint64 count = pmon_descriptors_count(sampler->setup.descriptors, sampler->role);
    drain_rings(sampler, records);
    pmon_unsampled_take(unsampled, count, sampler->setup.machine->online->len,
                        sampler->role == PMON_ROLE_CPU_TIME, records);
}

/* A new period would not reach the threads that have inherited an event, so there are two. */
static void check_flood(PmonSampler *sampler, GArray *records)
{
    gint64 length_ns = now(sampler) - sampler->switches_since_ns;
    if (length_ns < FLOOD_CHECK_NS)
        return;
    gint64 hertz = sampler->n_switches * PMON_NS_PER_S / length_ns;
    gint64 limit = sampler->wait_role == PMON_ROLE_WAIT ? FLOOD_HZ : FLOOD_HZ / 2;
    PmonEventRole role = hertz > limit ? PMON_ROLE_SPARSE_WAIT : PMON_ROLE_WAIT;
    if (role != sampler->wait_role && !sampler->paused) {
        pmon_descriptors_switch(sampler->setup.descriptors, sampler->wait_role, FALSE);
        pmon_descriptors_switch(sampler->setup.descriptors, role, TRUE);
        drain_rings(sampler, records);
        sampler->wait_role = role;
    }
    sampler->n_switches = 0;
    sampler->switches_since_ns += length_ns;
}

void pmon_sampler_drain(PmonSampler *sampler, GArray *records)
{
    pthread_mutex_lock(&sampler->lock);
    drain_rings(sampler, records);
    if (sampler->setup.target->kind != PMON_TARGET_CPUS &&
        !pmon_target_is_threads(sampler->setup.target))
        add_unsampled(sampler, records);
    if (sampler->setup.plan.has_waits && !sampler->setup.no_wait_stacks.reason)
        check_flood(sampler, records);
    if (now(sampler) >= sampler->next_check_ns)
        check_counter(sampler);
    pmon_records_move(records, sampler->drained);
    pthread_mutex_unlock(&sampler->lock);
}

int pmon_sampler_fd(const PmonSampler *sampler)
{
    return pmon_descriptors_fd(sampler->setup.descriptors);
}

void pmon_sampler_report(PmonSampler *sampler, PmonSampleBatch *batch, gint64 until_ns)
{
    pthread_mutex_lock(&sampler->lock);
    batch->sampling = describe(sampler);
    guint n_whole = 0;
    for (guint i = 0; i < sampler->spans->len; i++) {
        const Span *span = &g_array_index(sampler->spans, Span, i);
        if (span->from_ns > until_ns)
            break;
        PmonSampledSpan told = {
            .from_ns = span->from_ns,
            .to_ns = MIN(span->to_ns, until_ns),
            .by_cpu_time = span->role == PMON_ROLE_CPU_TIME,
            .user_only = sampler->setup.user_only[span->role],
        };
        g_array_append_val(batch->spans, told);
        n_whole += span->to_ns <= until_ns;
    }
    if (n_whole)
        g_array_remove_range(sampler->spans, 0, n_whole);
    pthread_mutex_unlock(&sampler->lock);
}
