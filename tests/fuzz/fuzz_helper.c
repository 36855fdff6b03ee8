/* Messages to the privileged helper: whatever it accepts must reveal no more than its mode may. */
#include "helper/request.h"
#include "released.h"
#include "rig.h"

#define MEMORY (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define NEVER_GIVEN                                                                                \
    (PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_INTR |       \
     PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_AUX)

static HelperPmu lookup(uint32_t type)
{
    return type == 8 ? HELPER_PMU_CORE : type == 9 ? HELPER_PMU_UNCORE : HELPER_PMU_REFUSED;
}

static void check(const void *message, size_t size, HelperMode mode)
{
    PmonHelperRequest request, released;
    int result = helper_parse_request(message, size, mode, lookup, &request);
    g_assert_true(mode >= HELPER_STACKS || !helper_is_cgroup_message(message, size, mode));
    /* Cgroups add a target to counting, and no kind of event. */
    mode = mode == HELPER_CGROUPS ? HELPER_COUNTING : mode;
    if (mode != HELPER_STACKS)
        g_assert_cmpint(result, ==, released_parse_request(message, size, mode, lookup, &released));
    if (result)
        return;
    const struct perf_event_attr *attr = &request.attr;
    gboolean has_memory =
        (attr->sample_type & MEMORY) || attr->sample_regs_user || attr->sample_stack_user;
    gboolean has_stacks =
        has_memory || (attr->sample_type & PERF_SAMPLE_CALLCHAIN) || attr->context_switch;
    g_assert_true(mode == HELPER_STACKS || !has_stacks);
    /* That is what makes the helper look at whose memory it is. */
    g_assert_true(!has_memory || (request.pid > 0 && helper_copies_memory(attr)));
    g_assert_cmpuint(attr->sample_stack_user, <=, 32768);
    g_assert_cmpuint(attr->sample_regs_user >> 33, ==, 0);
    g_assert_false(attr->sample_regs_intr || attr->branch_sample_type);
    g_assert_true(mode == HELPER_STACKS || !attr->precise_ip);
    g_assert_cmpint(request.pid, !=, 0);
    g_assert_cmpuint(request.attr.type, !=, PERF_TYPE_BREAKPOINT);
    g_assert_cmpuint(request.attr.type, <=, 9);
    g_assert_cmpuint(request.attr.sample_type & NEVER_GIVEN, ==, 0);
    g_assert_true(mode >= HELPER_SAMPLING || !(request.attr.sample_type & PERF_SAMPLE_IP));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A request is mostly zeros, so a short input also stands for the start of one. */
    PmonHelperRequest padded = {0};
    if (size)
        memcpy(&padded, data, MIN(size, sizeof padded));
    padded.attr.size = sizeof padded.attr;
    for (HelperMode mode = HELPER_COUNTING; mode <= HELPER_CGROUPS; mode++) {
        check(data, size, mode);
        check(&padded, sizeof padded, mode);
    }
    g_autofree char *name = g_strndup((const char *)data, size);
    helper_pmu_from_name(name);
    return 0;
}
