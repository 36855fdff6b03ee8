#include "profile/sample_setup.h"

#define SHORTEST_PERIOD_NS 100000
/* A prime, so as not to keep step with loops. */
#define FAULT_PERIOD 31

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
        attr.sample_period =
            code->period ? MAX(code->period, SHORTEST_PERIOD_NS) : PMON_NS_PER_S / hertz;
        attr.exclude_idle = 1;
    } else if (code->period && code->type != PERF_TYPE_TRACEPOINT) {
        attr.sample_period = code->period;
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

static const PmonCode cpu_time = {.pmu = "software",
                                  .pmu_class = PMON_PMU_SOFTWARE,
                                  .type = PERF_TYPE_SOFTWARE,
                                  .config = {PERF_COUNT_SW_CPU_CLOCK}};

/* @wanted has a code for each core type, or is NULL for CPU time. */
static PmonVerdict open_role(PmonSampleSetup *setup, PmonEventRole role,
                             const PmonCode *const *wanted, gboolean user_only)
{
    guint n_types = setup->machine->types->len;
    g_autofree PmonCode *codes = g_new(PmonCode, n_types);
    g_autofree struct perf_event_attr *attrs = g_new(struct perf_event_attr, n_types);
    gboolean can_narrow = !user_only && setup->target->kind != PMON_TARGET_CPUS;
    for (guint i = 0; i < n_types; i++) {
        codes[i] = wanted ? *wanted[i] : cpu_time;
        can_narrow &= !codes[i].kernel_only && !codes[i].exclude_user;
        codes[i].exclude_kernel |= user_only;
        attrs[i] = sampling_attr(&codes[i], setup->hertz);
        attrs[i].precise_ip = role == PMON_ROLE_EVENT ? setup->precise : 0;
        pmon_sample_plan_extend(&setup->plan, setup->plan.ring_bytes,
                                is_clock(&codes[i]) || attrs[i].freq, &attrs[i]);
    }
    setup->user_only[role] = user_only;
    setup->unsampled[role] = (PmonUnsampled){
        .counts_other_modes = is_clock(codes) && (codes->exclude_user || codes->exclude_kernel),
        .period = attrs->freq ? 0 : attrs->sample_period,
    };
    PmonVerdict verdict = pmon_descriptors_open(setup->descriptors, role, codes, attrs);
    if (verdict.status == PMON_STATUS_DENIED && can_narrow)
        return open_role(setup, role, wanted, TRUE);
    return verdict;
}

/* A code for each core type. Types that are not watched borrow another's, or all stay NULL. */
static const PmonCode **complete_codes(const PmonSampleSetup *setup, const PmonCode *const *codes)
{
    const PmonMachine *machine = setup->machine;
    const PmonCpus *cpus =
        setup->target->kind == PMON_TARGET_CPUS ? setup->target->cpus : machine->online;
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

static PmonVerdict open_event(PmonSampleSetup *setup, const PmonCode *const *codes)
{
    if (!codes[0])
        return pmon_verdict(PMON_REASON_SAMPLE_NOT_EVERYWHERE);
    if (codes[0]->pmu_class == PMON_PMU_OTHER || codes[0]->needs_slots)
        return pmon_verdict(PMON_REASON_SAMPLE_UNTRACEABLE);
    setup->precise = codes[0]->pmu_class == PMON_PMU_CORE ? codes[0]->precise : 0;
    /* Only the kernel knows how precise this event's samples can be. */
    for (;; setup->precise--) {
        PmonVerdict verdict = open_role(setup, PMON_ROLE_EVENT, codes, FALSE);
        if (verdict.status == PMON_STATUS_OK || !setup->precise)
            return verdict;
        setup->no_precise = setup->precise == 1 ? verdict : PMON_VERDICT_OK;
    }
}

static PmonVerdict open_all(PmonSampleSetup *setup, const PmonSampledEvent *event)
{
    PmonVerdict verdict;
    setup->descriptors =
        pmon_descriptors_new(setup->machine, setup->target, &setup->plan, &verdict);
    if (!setup->descriptors)
        return verdict;

    guint n_types = setup->machine->types->len;
    gboolean has_codes = event && event->verdict.status == PMON_STATUS_OK;
    g_autofree const PmonCode **codes =
        has_codes ? complete_codes(setup, event->codes) : g_new0(const PmonCode *, n_types);
    if (codes[0] && is_clock(codes[0]))
        return open_role(setup, PMON_ROLE_CPU_TIME, codes, FALSE);
    if (event) {
        verdict = has_codes ? open_event(setup, codes) : event->verdict;
        setup->has_event = codes[0] && verdict.status == PMON_STATUS_OK;
        setup->is_scarce = setup->has_event && codes[0]->pmu_class == PMON_PMU_CORE;
        setup->fallback =
            setup->has_event
                ? NULL
                : pmon_verdict_within(PMON_REASON_SAMPLES_BY_CPU_TIME, NULL, verdict).reason;
        if (setup->has_event && !setup->is_scarce)
            return verdict;
    }
    return open_role(setup, PMON_ROLE_CPU_TIME, NULL, FALSE);
}

/* The kernel counts a switch in its own mode, so without that mode the event stays silent. */
static PmonVerdict open_switches(PmonSampleSetup *setup, PmonEventRole role, guint period)
{
    static const PmonCode switches = {.pmu = "software",
                                      .pmu_class = PMON_PMU_SOFTWARE,
                                      .type = PERF_TYPE_SOFTWARE,
                                      .config = {PERF_COUNT_SW_CONTEXT_SWITCHES},
                                      .kernel_only = TRUE};
    struct perf_event_attr attr = pmon_perf_attr(&switches);
    attr.sample_period = period;
    pmon_sample_plan_extend(&setup->plan, setup->plan.wait_ring_bytes, FALSE, &attr);
    return pmon_descriptors_open_alike(setup->descriptors, role, &switches, &attr);
}

static PmonVerdict open_wait_stacks(PmonSampleSetup *setup)
{
    PmonVerdict verdict = open_switches(setup, PMON_ROLE_WAIT, 1);
    if (verdict.status == PMON_STATUS_OK)
        return open_switches(setup, PMON_ROLE_SPARSE_WAIT, PMON_SPARSE_WAIT_PERIOD);
    setup->no_wait_stacks = verdict.status == PMON_STATUS_DENIED
                                ? pmon_verdict(PMON_REASON_WAIT_STACKS_LOCKED)
                                : verdict;
    return PMON_VERDICT_OK;
}

void pmon_sample_setup_close(PmonSampleSetup *setup)
{
    g_clear_pointer(&setup->descriptors, pmon_descriptors_free);
    pmon_attachment_clear(&setup->attachment);
}

static PmonVerdict open_planned(PmonSampleSetup *setup, const PmonSampledEvent *event,
                                PmonSamplePlan plan)
{
    pmon_sample_setup_close(setup);
    *setup = (PmonSampleSetup){
        .machine = setup->machine,
        .target = setup->target,
        .hertz = setup->hertz,
        .plan = plan,
        .attachment.is_exact = TRUE,
    };
    PmonVerdict verdict = open_all(setup, event);
    if (verdict.status == PMON_STATUS_OK && plan.has_waits)
        verdict = open_wait_stacks(setup);
    if (verdict.status == PMON_STATUS_OK && setup->target->kind == PMON_TARGET_PROCESS)
        verdict = pmon_descriptors_attach(setup->descriptors, &setup->attachment);
    return verdict;
}

/* Takes the best stacks that are allowed, in the largest rings that are to be had. */
static PmonVerdict open_stacks(PmonSampleSetup *setup, const PmonSampledEvent *event,
                               gboolean has_waits)
{
    const PmonMachine *machine = setup->machine;
    if (PMON_UNWOUND_MACHINE == EM_NONE)
        return pmon_verdict(PMON_REASON_STACKS_UNSUPPORTED);
    PmonVerdict verdict = open_planned(
        setup, event, pmon_sample_plan(machine, PMON_STACKS_UNWOUND, has_waits, FALSE));
    if (verdict.reason && verdict.reason->code == PMON_REASON_SAMPLE_NO_MEMORY)
        verdict = open_planned(setup, event,
                               pmon_sample_plan(machine, PMON_STACKS_UNWOUND, has_waits, TRUE));
    if (verdict.status == PMON_STATUS_DENIED)
        verdict = open_planned(
            setup, event, pmon_sample_plan(machine, PMON_STACKS_BY_FRAME_POINTER, has_waits, TRUE));
    return verdict.status == PMON_STATUS_DENIED ? pmon_verdict(PMON_REASON_STACKS_LOCKED) : verdict;
}

PmonVerdict pmon_sample_setup_open(PmonSampleSetup *setup, const PmonSampledEvent *event,
                                   PmonSampleDetail detail)
{
    PmonVerdict no_waits = PMON_VERDICT_OK, no_stacks = PMON_VERDICT_OK, verdict = PMON_VERDICT_OK;
    if (detail == PMON_SAMPLE_WAITS)
        no_waits = open_stacks(setup, event, TRUE);
    if (detail == PMON_SAMPLE_STACKS || no_waits.reason)
        no_stacks =
            no_waits.status == PMON_STATUS_DENIED ? no_waits : open_stacks(setup, event, FALSE);
    if (detail == PMON_SAMPLE_FLAT || no_stacks.reason)
        verdict = open_planned(setup, event,
                               pmon_sample_plan(setup->machine, PMON_STACKS_NONE, FALSE, TRUE));
    setup->no_waits = no_waits;
    setup->no_stacks = no_stacks;
    return verdict;
}
