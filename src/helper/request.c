#include "helper/request.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

/* ftrace:function, which hooks every function in the kernel. */
#define FUNCTION_TRACER_ID 1

#define READ_FORMATS                                                                               \
    (PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |                         \
     PERF_FORMAT_TOTAL_TIME_RUNNING)
#define COUNTING_SAMPLE_FIELDS (PERF_SAMPLE_TIME | PERF_SAMPLE_READ)
#define SAMPLING_SAMPLE_FIELDS                                                                     \
    (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CPU)
#define MEMORY_SAMPLE_FIELDS (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* Without the flags, the segments and the vector registers. */
#if defined(__x86_64__)
#define GENERAL_REGISTERS 0xff01ffULL
#elif defined(__aarch64__)
#define GENERAL_REGISTERS 0x1ffffffffULL
#else
#define GENERAL_REGISTERS 0
#endif

/* Nothing in sysfs tells for sure that a PMU traces or takes a pointer, so only those known to do
 * neither are listed. Mind arm_spe_*, hisi_ptt*, ibs_* and cpum_sf when widening a pattern. */
static const struct {
    const char *pattern;
    HelperPmu pmu;
} known_pmus[] = {
    {"cpu", HELPER_PMU_CORE},           {"cpu_core", HELPER_PMU_CORE},
    {"cpu_atom", HELPER_PMU_CORE},      {"cpu_lowpower", HELPER_PMU_CORE},
    {"armv[789]_*", HELPER_PMU_CORE},   {"apple_*_pmu", HELPER_PMU_CORE},
    {"msr", HELPER_PMU_UNCORE},         {"power", HELPER_PMU_UNCORE},
    {"power_core", HELPER_PMU_UNCORE},  {"cstate_*", HELPER_PMU_UNCORE},
    {"uncore_*", HELPER_PMU_UNCORE},    {"amd_df", HELPER_PMU_UNCORE},
    {"amd_l[23]", HELPER_PMU_UNCORE},   {"amd_umc_*", HELPER_PMU_UNCORE},
    {"amd_iommu_*", HELPER_PMU_UNCORE}, {"arm_cmn_*", HELPER_PMU_UNCORE},
    {"arm_dsu_*", HELPER_PMU_UNCORE},   {"arm_dmc620_*", HELPER_PMU_UNCORE},
    {"i915", HELPER_PMU_UNCORE},        {"i915_*", HELPER_PMU_UNCORE},
    {"xe_*", HELPER_PMU_UNCORE},
};

HelperPmu helper_pmu_from_name(const char *name)
{
    for (size_t i = 0; i < sizeof known_pmus / sizeof *known_pmus; i++)
        if (fnmatch(known_pmus[i].pattern, name, 0) == 0)
            return known_pmus[i].pmu;
    return HELPER_PMU_REFUSED;
}

static void copy_counting_fields(struct perf_event_attr *to, const struct perf_event_attr *from)
{
    to->type = from->type;
    to->config = from->config;
    to->config1 = from->config1;
    to->config2 = from->config2;
    to->disabled = from->disabled;
    to->pinned = from->pinned;
    to->inherit = from->inherit;
    to->enable_on_exec = from->enable_on_exec;
    to->exclude_user = from->exclude_user;
    to->exclude_kernel = from->exclude_kernel;
    to->exclude_hv = from->exclude_hv;
    to->exclude_guest = from->exclude_guest;
    to->use_clockid = from->use_clockid;
    to->clockid = from->use_clockid ? CLOCK_MONOTONIC : 0;
    to->read_format = from->read_format & READ_FORMATS;
    to->sample_period = from->sample_period;
    to->sample_type = from->sample_type & COUNTING_SAMPLE_FIELDS;
}

static void copy_sampling_fields(struct perf_event_attr *to, const struct perf_event_attr *from)
{
    to->sample_type |= from->sample_type & SAMPLING_SAMPLE_FIELDS;
    to->freq = from->freq;
    to->exclude_idle = from->exclude_idle;
    to->mmap = from->mmap;
    to->mmap2 = from->mmap2;
    to->build_id = from->build_id;
    to->comm = from->comm;
    to->comm_exec = from->comm_exec;
    to->task = from->task;
    to->sample_id_all = from->sample_id_all;
    to->watermark = from->watermark;
    to->wakeup_events = from->wakeup_events;
}

static void copy_stack_fields(struct perf_event_attr *to, const struct perf_event_attr *from)
{
    to->sample_type |= from->sample_type & (PERF_SAMPLE_CALLCHAIN | MEMORY_SAMPLE_FIELDS);
    to->exclude_callchain_kernel = from->exclude_callchain_kernel;
    to->exclude_callchain_user = from->exclude_callchain_user;
    to->precise_ip = from->precise_ip;
    to->sample_max_stack = from->sample_max_stack;
    to->sample_regs_user = from->sample_regs_user & GENERAL_REGISTERS;
    if (from->sample_stack_user <= PMON_HELPER_MAX_STACK_BYTES)
        to->sample_stack_user = from->sample_stack_user;
    if (from->type == PERF_TYPE_SOFTWARE && from->config == PERF_COUNT_SW_DUMMY)
        to->context_switch = from->context_switch;
}

bool helper_copies_memory(const struct perf_event_attr *attr)
{
    return (attr->sample_type & MEMORY_SAMPLE_FIELDS) || attr->sample_regs_user ||
           attr->sample_stack_user;
}

/* No ioctl turns such an event into one that samples. */
static bool only_counts(const struct perf_event_attr *attr)
{
    return !attr->sample_period && !attr->sample_type && !attr->freq;
}

static bool allows_software(const struct perf_event_attr *attr, HelperMode mode)
{
    if (attr->config1 || attr->config2)
        return false;
    if (attr->config == PERF_COUNT_SW_DUMMY)
        return mode >= HELPER_SAMPLING;
    if (attr->config > PERF_COUNT_SW_EMULATION_FAULTS &&
        attr->config != PERF_COUNT_SW_CGROUP_SWITCHES)
        return false;
    return only_counts(attr) || mode >= HELPER_SAMPLING || attr->config == PERF_COUNT_SW_CPU_CLOCK;
}

static bool allows_core(const struct perf_event_attr *attr, HelperMode mode)
{
    /* On Intel, branches with a period of 1 turn on the branch trace store. */
    bool may_trace = !attr->freq && attr->sample_period == 1;
    return only_counts(attr) || (mode >= HELPER_SAMPLING && !may_trace);
}

static bool allows_event(const struct perf_event_attr *attr, HelperMode mode,
                         HelperPmuLookup lookup)
{
    switch (attr->type) {
    case PERF_TYPE_SOFTWARE:
        return allows_software(attr, mode);
    case PERF_TYPE_TRACEPOINT:
        return only_counts(attr) && !attr->config1 && !attr->config2 &&
               attr->config > FUNCTION_TRACER_ID && attr->config <= UINT16_MAX;
    case PERF_TYPE_HARDWARE:
    case PERF_TYPE_HW_CACHE: {
        /* On hybrid processors the upper half names the PMU. */
        uint32_t type = attr->config >> 32;
        return (type == 0 || type == PERF_TYPE_RAW || lookup(type) == HELPER_PMU_CORE) &&
               allows_core(attr, mode);
    }
    case PERF_TYPE_RAW:
        return allows_core(attr, mode);
    case PERF_TYPE_BREAKPOINT:
        return false;
    default: {
        HelperPmu pmu = lookup(attr->type);
        return pmu == HELPER_PMU_CORE ? allows_core(attr, mode)
                                      : pmu == HELPER_PMU_UNCORE && only_counts(attr);
    }
    }
}

static bool allows_target(const PmonHelperRequest *request, HelperMode mode)
{
    int32_t pid = request->pid, cpu = request->cpu;
    /* A CPU runs everybody's programs. */
    if (pid == -1)
        return cpu >= 0 && !helper_copies_memory(&request->attr);
    return pid > 0 && (cpu == -1 || (cpu >= 0 && mode >= HELPER_SAMPLING));
}

bool helper_is_cgroup_message(const void *message, size_t size, HelperMode mode)
{
    const uint32_t kind = PMON_HELPER_IN_CGROUP;
    return (mode == HELPER_CGROUPS || mode == HELPER_STACKS) && size == sizeof kind &&
           memcmp(message, &kind, size) == 0;
}

int helper_parse_request(const void *message, size_t size, HelperMode mode, HelperPmuLookup lookup,
                         PmonHelperRequest *request)
{
    /* What follows takes each mode to include those before it. */
    if (mode == HELPER_CGROUPS)
        mode = HELPER_COUNTING;
    PmonHelperRequest asked;
    if (size != sizeof asked)
        return -EBADMSG;
    memcpy(&asked, message, sizeof asked);

    memset(request, 0, sizeof *request);
    request->pid = asked.pid;
    request->cpu = asked.cpu;
    request->attr.size = asked.attr.size = sizeof request->attr;
    copy_counting_fields(&request->attr, &asked.attr);
    if (mode >= HELPER_SAMPLING)
        copy_sampling_fields(&request->attr, &asked.attr);
    if (mode >= HELPER_STACKS)
        copy_stack_fields(&request->attr, &asked.attr);

    /* Dropping a field in silence would count something other than what was asked for. */
    if (memcmp((const char *)request, (const char *)&asked, sizeof asked) != 0)
        return -EPERM;
    if (!allows_target(request, mode) || !allows_event(&request->attr, mode, lookup))
        return -EPERM;
    return 0;
}
