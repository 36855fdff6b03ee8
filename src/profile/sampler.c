#include "profile/sampler.h"

#include <pthread.h>

#include "profile/descriptors.h"
#include "profile/unsampled.h"

/* A little off 1 kHz, so as not to keep step with timers. */
#define FREQUENCY_HZ 997
/* A prime, so as not to keep step with loops. */
#define FAULT_PERIOD 31
#define FIRST_CHECK_NS (10 * PMON_NS_PER_MS)
#define CHECK_NS PMON_NS_PER_S
#define MAX_SPANS 4096
#define UNSAMPLED_NS (100 * PMON_NS_PER_MS)

typedef struct {
    gint64 from_ns, to_ns; /* on the frames' clock; the last ends at G_MAXINT64 unless paused */
    PmonEventRole role;
} Span;

struct PmonSampler {
    const PmonMachine *machine;
    const PmonTarget *target;
    pthread_mutex_t lock;
    PmonSamplePlan plan;
    PmonVerdict no_stacks, no_wait_stacks;
    gboolean wants_waits;
    guint stride;
    PmonDescriptors *descriptors;
    GArray *drained; /* records that were taken before their time, to change what is sampled */
    PmonAttachment attachment;
    PmonUnsampled unsampled[PMON_N_ROLES];
    guint hertz;
    const PmonReason *slowed; /* why that is lower than usual, or NULL */
    const char *event_name;
    gboolean has_event, is_scarce;
    gboolean user_only[PMON_N_ROLES];
    PmonEventRole role;
    gboolean paused;
    const PmonReason *fallback;
    GArray *spans; /* those not yet reported whole */
    gint64 started_ns, counted_ns, next_check_ns, check_step_ns, next_revival_ns, next_unsampled_ns;
};

static gint64 now(const PmonSampler *sampler)
{
    PmonKernel *kernel = sampler->machine->host->kernel;
    return kernel->now_ns(kernel) + kernel->asleep_ns(kernel);
}

static gboolean is_software(const PmonCode *code, guint64 one, guint64 other)
{
    return code->type == PERF_TYPE_SOFTWARE && (code->config[0] == one || code->config[0] == other);
}

static gboolean is_clock(const PmonCode *code)
{
    return is_software(code, PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_TASK_CLOCK);
}

static struct perf_event_attr sampling_attr(const PmonCode *code, guint hertz)
{
    struct perf_event_attr attr = pmon_perf_attr(code);
    if (is_clock(code)) {
        attr.sample_period = PMON_NS_PER_S / hertz;
        attr.exclude_idle = 1;
    } else if (is_software(code, PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN)) {
        /* Software events come in bursts. Asked for a frequency, the kernel stretches the period
         * in one burst and sleeps through the next. Asked to report a period, it takes them all. */
        attr.sample_period = FAULT_PERIOD;
    } else if (code->pmu_class == PMON_PMU_SOFTWARE) {
        attr.sample_period = 1;
        attr.sample_type = PERF_SAMPLE_PERIOD;
    } else {
        attr.freq = 1;
        attr.sample_freq = hertz;
        attr.sample_type = PERF_SAMPLE_PERIOD;
    }
    return attr;
}

static PmonVerdict open_role(PmonSampler *sampler, PmonEventRole role,
                             const PmonCode *const *wanted, gboolean user_only)
{
    guint n_types = sampler->machine->types->len;
    g_autofree PmonCode *codes = g_new(PmonCode, n_types);
    g_autofree struct perf_event_attr *attrs = g_new(struct perf_event_attr, n_types);
    gboolean can_narrow = !user_only && sampler->target->kind != PMON_TARGET_CPUS;
    for (guint i = 0; i < n_types; i++) {
        codes[i] = *wanted[i];
        can_narrow &= !codes[i].kernel_only && !codes[i].exclude_user;
        codes[i].exclude_kernel |= user_only;
        attrs[i] = sampling_attr(&codes[i], sampler->hertz);
        pmon_sample_plan_extend(&sampler->plan, sampler->plan.ring_bytes,
                                is_clock(&codes[i]) || attrs[i].freq, &attrs[i]);
    }
    sampler->user_only[role] = user_only;
    sampler->unsampled[role] = (PmonUnsampled){
        .counts_other_modes = is_clock(codes) && (codes->exclude_user || codes->exclude_kernel),
        .period = attrs->freq ? 0 : attrs->sample_period,
    };
    PmonVerdict verdict = pmon_descriptors_open(sampler->descriptors, role, codes, attrs);
    if (verdict.status == PMON_STATUS_DENIED && can_narrow)
        return open_role(sampler, role, wanted, TRUE);
    return verdict;
}

static const PmonReason *fallback_reason(PmonVerdict cause)
{
    return pmon_verdict_within(PMON_REASON_SAMPLES_BY_CPU_TIME, NULL, cause).reason;
}

/* A code for each core type. Types that are not watched borrow another's, or all stay NULL. */
static const PmonCode **complete_codes(const PmonSampler *sampler, const PmonCode *const *codes)
{
    const PmonMachine *machine = sampler->machine;
    const PmonCpus *cpus =
        sampler->target->kind == PMON_TARGET_CPUS ? sampler->target->cpus : machine->online;
    const PmonCode **complete = g_new0(const PmonCode *, machine->types->len), *any = NULL;
    for (guint i = 0; i < cpus->len; i++) {
        const PmonCore *core = pmon_machine_core_of(machine, pmon_cpus_at(cpus, i));
        if (core && !(any = codes[core->type->index]))
            return complete;
    }
    for (guint i = 0; i < machine->types->len; i++)
        complete[i] = codes[i] ? codes[i] : any;
    return complete;
}

static PmonVerdict open_event(PmonSampler *sampler, const PmonCode *const *codes)
{
    if (!codes[0])
        return pmon_verdict(PMON_REASON_SAMPLE_NOT_EVERYWHERE);
    if (codes[0]->pmu_class == PMON_PMU_OTHER || codes[0]->needs_slots)
        return pmon_verdict(PMON_REASON_SAMPLE_UNTRACEABLE);
    return open_role(sampler, PMON_ROLE_EVENT, codes, FALSE);
}

static PmonVerdict open_all(PmonSampler *sampler, const PmonSampledEvent *event)
{
    static const PmonCode cpu_time = {
        "software", PMON_PMU_SOFTWARE, PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_CPU_CLOCK}};
    PmonVerdict verdict;
    sampler->descriptors =
        pmon_descriptors_new(sampler->machine, sampler->target, &sampler->plan, &verdict);
    if (!sampler->descriptors)
        return verdict;

    guint n_types = sampler->machine->types->len;
    gboolean has_codes = event && event->verdict.status == PMON_STATUS_OK;
    g_autofree const PmonCode **codes =
        has_codes ? complete_codes(sampler, event->codes) : g_new0(const PmonCode *, n_types);
    if (codes[0] && is_clock(codes[0]))
        return open_role(sampler, PMON_ROLE_CPU_TIME, codes, FALSE);
    if (event) {
        verdict = has_codes ? open_event(sampler, codes) : event->verdict;
        sampler->has_event = codes[0] && verdict.status == PMON_STATUS_OK;
        sampler->is_scarce = sampler->has_event && codes[0]->pmu_class == PMON_PMU_CORE;
        sampler->fallback = sampler->has_event ? NULL : fallback_reason(verdict);
        if (sampler->has_event && !sampler->is_scarce)
            return verdict;
    }
    for (guint i = 0; i < n_types; i++)
        codes[i] = &cpu_time;
    return open_role(sampler, PMON_ROLE_CPU_TIME, codes, FALSE);
}

/* The kernel counts a switch in its own mode, so without that mode the event stays silent. */
static PmonVerdict open_wait_stacks(PmonSampler *sampler)
{
    static const PmonCode switches = {"software",
                                      PMON_PMU_SOFTWARE,
                                      PERF_TYPE_SOFTWARE,
                                      {PERF_COUNT_SW_CONTEXT_SWITCHES},
                                      .kernel_only = TRUE};
    guint n_types = sampler->machine->types->len;
    g_autofree PmonCode *codes = g_new(PmonCode, n_types);
    g_autofree struct perf_event_attr *attrs = g_new(struct perf_event_attr, n_types);
    for (guint i = 0; i < n_types; i++) {
        codes[i] = switches;
        attrs[i] = pmon_perf_attr(&switches);
        attrs[i].sample_period = 1;
        pmon_sample_plan_extend(&sampler->plan, sampler->plan.wait_ring_bytes, FALSE, &attrs[i]);
    }
    PmonVerdict verdict = pmon_descriptors_open(sampler->descriptors, PMON_ROLE_WAIT, codes, attrs);
    return verdict.status == PMON_STATUS_DENIED ? pmon_verdict(PMON_REASON_WAIT_STACKS_LOCKED)
                                                : verdict;
}

static PmonVerdict open_with(PmonSampler *sampler, const PmonSampledEvent *event,
                             PmonStackKind stacks, gboolean is_frugal)
{
    g_clear_pointer(&sampler->descriptors, pmon_descriptors_free);
    sampler->has_event = sampler->is_scarce = FALSE;
    sampler->fallback = NULL;
    sampler->plan =
        pmon_sample_plan(sampler->machine, stacks, stacks && sampler->wants_waits, is_frugal);
    PmonVerdict verdict = open_all(sampler, event);
    if (verdict.status == PMON_STATUS_OK && sampler->plan.has_waits)
        sampler->no_wait_stacks = open_wait_stacks(sampler);
    gboolean lacks_memory = verdict.reason && verdict.reason->code == PMON_REASON_SAMPLE_NO_MEMORY;
    return lacks_memory && stacks == PMON_STACKS_UNWOUND && !is_frugal
               ? open_with(sampler, event, stacks, TRUE)
               : verdict;
}

/* Takes the best stacks that are allowed. Where none are to be had, samples come without. */
static PmonVerdict open_best(PmonSampler *sampler, const PmonSampledEvent *event,
                             PmonSampleDetail detail)
{
    if (detail != PMON_SAMPLE_FLAT) {
        PmonVerdict verdict = PMON_UNWOUND_MACHINE == EM_NONE
                                  ? pmon_verdict(PMON_REASON_STACKS_UNSUPPORTED)
                                  : open_with(sampler, event, PMON_STACKS_UNWOUND, FALSE);
        if (verdict.status == PMON_STATUS_DENIED)
            verdict = open_with(sampler, event, PMON_STACKS_BY_FRAME_POINTER, FALSE);
        if (verdict.status == PMON_STATUS_OK)
            return verdict;
        sampler->no_stacks = verdict.status == PMON_STATUS_DENIED
                                 ? pmon_verdict(PMON_REASON_STACKS_LOCKED)
                                 : verdict;
    }
    return open_with(sampler, event, PMON_STACKS_NONE, FALSE);
}

/* FALSE for a sample that does not count. */
static gboolean counts(const PmonSampler *sampler, const PmonRecord *sample)
{
    /* The idle loop burns cycles too, and not every PMU can leave it out. */
    return sampler->role != PMON_ROLE_EVENT || !sampler->is_scarce || sample->pid ||
           sample->sample.mode != PMON_MODE_KERNEL;
}

static void drain_rings(PmonSampler *sampler, GArray *records)
{
    guint first = records->len;
    pmon_descriptors_drain(sampler->descriptors, sampler->stride, records);
    if (now(sampler) >= sampler->next_revival_ns) {
        pmon_descriptors_revive(sampler->descriptors, records);
        sampler->next_revival_ns = now(sampler) + CHECK_NS;
    }
    for (guint i = first; i < records->len; i++) {
        PmonRecord *record = &g_array_index(records, PmonRecord, i);
        if (record->kind == PMON_RECORD_SAMPLE) {
            record->sample.by_cpu_time = sampler->role == PMON_ROLE_CPU_TIME;
            if (!counts(sampler, record))
                record->sample.period = 0;
        }
        pmon_unsampled_note(&sampler->unsampled[sampler->role], record);
    }
}

static void switch_waits(PmonSampler *sampler, gboolean on)
{
    pmon_descriptors_switch(sampler->descriptors, PMON_ROLE_WAIT, on);
    PmonRecord record = {.kind = on ? PMON_RECORD_RESUME : PMON_RECORD_PAUSE,
                         .time_ns = pmon_host_now(sampler->machine->host)};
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
    pmon_descriptors_switch(sampler->descriptors, role, TRUE);
}

static Span *last_span(const PmonSampler *sampler)
{
    return &g_array_index(sampler->spans, Span, sampler->spans->len - 1);
}

/* Unpinned events take no counter from anyone, and only their times show that they got none. */
static void check_counter(PmonSampler *sampler)
{
    if (sampler->paused || sampler->role != PMON_ROLE_EVENT || !sampler->is_scarce)
        return;
    PmonService service = pmon_descriptors_service(sampler->descriptors);
    if (service == PMON_SERVICE_STARVED) {
        pmon_descriptors_switch(sampler->descriptors, PMON_ROLE_EVENT, FALSE);
        last_span(sampler)->to_ns = sampler->counted_ns;
        sampler->fallback = fallback_reason(pmon_verdict(PMON_REASON_SAMPLE_NO_COUNTER));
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
    if (sampler->has_event)
        sampler->fallback = NULL;
    start(sampler, sampler->has_event ? PMON_ROLE_EVENT : PMON_ROLE_CPU_TIME);
    switch_waits(sampler, TRUE);
    check_counter(sampler);
}

/* The kernel refuses a rate above its limit, and throttles one that comes near it in any tick. */
static void choose_rate(PmonSampler *sampler, guint wanted)
{
    gint64 limit = pmon_host_read_number(sampler->machine->host, G_MAXINT,
                                         "/proc/sys/kernel/perf_event_max_sample_rate");
    sampler->hertz = CLAMP(limit / 2, 1, wanted);
    if (sampler->hertz < wanted)
        sampler->slowed = pmon_verdict(PMON_REASON_SAMPLES_SLOWED, PMON_DECIMAL(sampler->hertz),
                                       PMON_DECIMAL(limit))
                              .reason;
}

PmonSampler *pmon_sampler_new(const PmonMachine *machine, const PmonTarget *target,
                              const PmonSampledEvent *event, PmonSampleDetail detail, guint hertz,
                              PmonVerdict *refusal)
{
    PmonSampler *sampler = g_new(PmonSampler, 1);
    *sampler = (PmonSampler){
        .machine = machine,
        .target = target,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .event_name = event ? g_intern_string(event->name) : NULL,
        .wants_waits = detail == PMON_SAMPLE_WAITS,
        .stride = 1,
        .drained = pmon_records_new(),
        .attachment.is_exact = TRUE,
        .spans = g_array_new(FALSE, FALSE, sizeof(Span)),
    };
    choose_rate(sampler, hertz ? hertz : FREQUENCY_HZ);
    *refusal = open_best(sampler, event, detail);
    if (refusal->status == PMON_STATUS_OK && target->kind == PMON_TARGET_PROCESS)
        *refusal = pmon_descriptors_attach(sampler->descriptors, &sampler->attachment);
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
    g_clear_pointer(&sampler->descriptors, pmon_descriptors_free);
    pmon_attachment_clear(&sampler->attachment);
    g_array_unref(sampler->drained);
    g_array_unref(sampler->spans);
    g_free(sampler);
}

const PmonAttachment *pmon_sampler_attachment(const PmonSampler *sampler)
{
    return &sampler->attachment;
}

static PmonSampling describe(const PmonSampler *sampler)
{
    gboolean by_cpu_time = sampler->role == PMON_ROLE_CPU_TIME;
    return (PmonSampling){
        .started_ns = sampler->started_ns,
        .event = sampler->event_name,
        .hertz = by_cpu_time || sampler->is_scarce ? MAX(sampler->hertz / sampler->stride, 1) : 0,
        .paused = sampler->paused,
        .by_cpu_time = by_cpu_time,
        .user_only = sampler->user_only[sampler->role],
        .fallback = sampler->fallback,
        .slowed = sampler->slowed,
        .stacks = sampler->plan.stacks,
        .has_waits = sampler->plan.has_waits,
        .no_stacks = sampler->no_stacks,
        .no_waits = sampler->wants_waits ? sampler->no_stacks : PMON_VERDICT_OK,
        .no_wait_stacks = sampler->no_wait_stacks,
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
    if (sampler->target->kind != PMON_TARGET_CPUS)
        check_counter(sampler);
    sampler->next_unsampled_ns = 0;
    pthread_mutex_unlock(&sampler->lock);
}

void pmon_sampler_set_paused(PmonSampler *sampler, gboolean paused)
{
    pthread_mutex_lock(&sampler->lock);
    if (paused && !sampler->paused) {
        check_counter(sampler);
        pmon_descriptors_switch(sampler->descriptors, sampler->role, FALSE);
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
    PmonUnsampled *unsampled = &sampler->unsampled[sampler->role];
    if (unsampled->last_end_ns == unsampled->looked_ns || now(sampler) < sampler->next_unsampled_ns)
        return;
    sampler->next_unsampled_ns = now(sampler) + UNSAMPLED_NS;
    PmonRecord record = {.kind = PMON_RECORD_UNSAMPLED, .time_ns = unsampled->last_end_ns};
    unsampled->looked_ns = unsampled->last_end_ns;
    guint64 count = pmon_descriptors_count(sampler->descriptors, sampler->role);
    drain_rings(sampler, records);
    record.sample.period = pmon_unsampled_take(unsampled, count, sampler->machine->online->len);
    record.sample.by_cpu_time = sampler->role == PMON_ROLE_CPU_TIME;
    if (record.sample.period)
        g_array_append_val(records, record);
}

void pmon_sampler_drain(PmonSampler *sampler, GArray *records)
{
    pthread_mutex_lock(&sampler->lock);
    drain_rings(sampler, records);
    if (sampler->target->kind != PMON_TARGET_CPUS)
        add_unsampled(sampler, records);
    if (now(sampler) >= sampler->next_check_ns)
        check_counter(sampler);
    pmon_records_move(records, sampler->drained);
    pthread_mutex_unlock(&sampler->lock);
}

int pmon_sampler_fd(const PmonSampler *sampler)
{
    return pmon_descriptors_fd(sampler->descriptors);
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
            .user_only = sampler->user_only[span->role],
        };
        g_array_append_val(batch->spans, told);
        n_whole += span->to_ns <= until_ns;
    }
    if (n_whole)
        g_array_remove_range(sampler->spans, 0, n_whole);
    pthread_mutex_unlock(&sampler->lock);
}
