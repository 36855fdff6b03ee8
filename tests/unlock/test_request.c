/* What the helper allows and refuses, with no kernel involved. */
#include <errno.h>
#include <glib.h>
#include <time.h>

#include "helper/request.h"
#include "host/perf.h"
#include "released.h"

typedef struct perf_event_attr Attr;
enum { TYPE_ATOM = 10, TYPE_IMC, TYPE_KPROBE, TYPE_UNKNOWN };
enum { NEVER, WITH_STACKS, WHEN_SAMPLING, ALWAYS };

#define CPU_CLOCK .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CPU_CLOCK
#define DUMMY .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY
#define TRACEPOINT .type = PERF_TYPE_TRACEPOINT, .config = 300

static HelperPmu lookup(uint32_t type)
{
    const char *names[] = {"cpu_atom", "uncore_imc_0", "kprobe"};
    return type >= TYPE_ATOM && type < TYPE_UNKNOWN ? helper_pmu_from_name(names[type - TYPE_ATOM])
                                                    : HELPER_PMU_REFUSED;
}

static int allowed_on(int pid, int cpu, Attr attr)
{
    PmonHelperRequest asked = {pid, cpu, attr}, built;
    asked.attr.size = sizeof attr;
    int modes = 0;
    for (HelperMode mode = HELPER_COUNTING; mode <= HELPER_STACKS; mode++) {
        int result = helper_parse_request(&asked, sizeof asked, mode, lookup, &built);
        g_assert_true(result == 0 || (result == -EPERM && modes == 0));
        if (result == 0)
            g_assert_cmpmem(&built, sizeof built, &asked, sizeof asked);
        modes += result == 0;
    }
    return modes;
}

#define EXPECT(when, ...) g_assert_cmpint(allowed_on(-1, 0, (Attr){__VA_ARGS__}), ==, when)
#define EXPECT_OF_THREAD(when, ...)                                                                \
    g_assert_cmpint(allowed_on(77, 0, (Attr){__VA_ARGS__}), ==, when)

static void test_counting(void)
{
    PmonCode code = {.type = PERF_TYPE_RAW, .config = {0x1b7, 0x10001}, .exclude_kernel = TRUE};
    g_assert_cmpint(allowed_on(-1, 3, pmon_perf_attr(&code)), ==, ALWAYS);
    EXPECT(ALWAYS, .disabled = 1, .pinned = 1, .inherit = 1, .enable_on_exec = 1,
           .read_format =
               PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
    EXPECT(ALWAYS, .type = PERF_TYPE_HW_CACHE, .config = (guint64)TYPE_ATOM << 32 | 0x10000);
    EXPECT(ALWAYS, .config = (guint64)PERF_TYPE_RAW << 32);
    EXPECT(ALWAYS, .type = TYPE_ATOM, .config = 0xc0);
    EXPECT(ALWAYS, .type = TYPE_IMC, .config = 0x304);
    EXPECT(ALWAYS, TRACEPOINT);
    EXPECT(ALWAYS, CPU_CLOCK, .sample_period = 1000000,
           .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_READ);
}

static void test_sampling(void)
{
    EXPECT(WHEN_SAMPLING, .sample_period = 100000);
    EXPECT(WHEN_SAMPLING, .type = TYPE_ATOM, .sample_period = 100000);
    EXPECT(WHEN_SAMPLING, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS,
           .sample_period = 1);
    EXPECT(WHEN_SAMPLING, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .freq = 1, .sample_freq = 999);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .mmap = 1);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .mmap2 = 1, .build_id = 1);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .comm = 1, .comm_exec = 1);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .task = 1);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .sample_id_all = 1, .exclude_idle = 1);
    EXPECT(WHEN_SAMPLING, CPU_CLOCK, .watermark = 1, .wakeup_watermark = 4096);
}

static void test_sample_fields(void)
{
    for (int bit = 0; bit < 64; bit++) {
        guint64 field = 1ULL << bit;
        int when = NEVER;
        if (field & (PERF_SAMPLE_TIME | PERF_SAMPLE_READ))
            when = ALWAYS;
        if (field & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CPU))
            when = WHEN_SAMPLING;
        if (field == PERF_SAMPLE_CALLCHAIN)
            when = WITH_STACKS;
        EXPECT(when, CPU_CLOCK, .sample_period = 1000000, .sample_type = field);
        if (field & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER))
            when = WITH_STACKS;
        EXPECT_OF_THREAD(MIN(when, WHEN_SAMPLING), CPU_CLOCK, .sample_period = 1000000,
                         .sample_type = field);
    }
}

static void test_callers_and_waits(void)
{
    EXPECT(WITH_STACKS, CPU_CLOCK, .exclude_callchain_user = 1);
    EXPECT(WITH_STACKS, CPU_CLOCK, .exclude_callchain_kernel = 1);
    EXPECT(WITH_STACKS, CPU_CLOCK, .sample_max_stack = 64);
    EXPECT(WITH_STACKS, DUMMY, .context_switch = 1);
    EXPECT(NEVER, CPU_CLOCK, .context_switch = 1);
    EXPECT(WITH_STACKS, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
           .sample_period = 1, .sample_type = PERF_SAMPLE_CALLCHAIN);
    EXPECT(NEVER, TRACEPOINT, .sample_type = PERF_SAMPLE_CALLCHAIN);
    EXPECT(NEVER, .type = TYPE_IMC, .sample_type = PERF_SAMPLE_CALLCHAIN);
}

static void test_registers_and_stack_bytes(void)
{
    EXPECT_OF_THREAD(WITH_STACKS, CPU_CLOCK, .sample_stack_user = 32768);
    EXPECT_OF_THREAD(NEVER, CPU_CLOCK, .sample_stack_user = 32776);
    EXPECT_OF_THREAD(NEVER, CPU_CLOCK, .sample_regs_intr = 1);
    for (int bit = 0; bit < 64; bit++) {
#if defined(__x86_64__)
        gboolean is_general = bit <= 8 || (bit >= 16 && bit <= 23);
#elif defined(__aarch64__)
        gboolean is_general = bit <= 32;
#else
        gboolean is_general = FALSE;
#endif
        EXPECT_OF_THREAD(is_general ? WITH_STACKS : NEVER, CPU_CLOCK,
                         .sample_regs_user = 1ULL << bit);
        EXPECT(NEVER, CPU_CLOCK, .sample_regs_user = 1ULL << bit);
    }
}

static void flip(PmonHelperRequest *request, gsize bit)
{
    ((guint8 *)request)[bit / 8] ^= 1 << bit % 8;
}

/* Whether it is allowed, having checked that the release said the same. */
static gboolean compare_with_release(const PmonHelperRequest *asked, HelperMode mode)
{
    PmonHelperRequest now, then;
    int result = helper_parse_request(asked, sizeof *asked, mode, lookup, &now);
    g_assert_cmpint(result, ==, released_parse_request(asked, sizeof *asked, mode, lookup, &then));
    if (result == 0)
        g_assert_cmpmem(&now, sizeof now, &then, sizeof then);
    return result == 0;
}

/* Every change of one bit, and of two where today's greatest mode allows the first. */
static guint compare_neighbours(PmonHelperRequest asked)
{
    guint allowed = 0;
    for (gsize first = 0; first < 8 * sizeof asked; flip(&asked, first++)) {
        flip(&asked, first);
        gboolean is_near = allowed_on(asked.pid, asked.cpu, asked.attr) != NEVER;
        for (gsize second = 0; second < (is_near ? 8 * sizeof asked : 0); flip(&asked, second++)) {
            flip(&asked, second);
            allowed += compare_with_release(&asked, HELPER_COUNTING);
            allowed += compare_with_release(&asked, HELPER_SAMPLING);
        }
        compare_with_release(&asked, HELPER_COUNTING);
        compare_with_release(&asked, HELPER_SAMPLING);
    }
    return allowed;
}

static void test_released_actions(void)
{
    const PmonHelperRequest usual[] = {
        {-1, 0, {CPU_CLOCK, .sample_period = 1000000}},
        {77, 0, {DUMMY}},
        {77, -1, {.type = PERF_TYPE_HARDWARE, .sample_period = 1000}},
        {-1, 0, {.type = TYPE_IMC}},
        {77, -1, {TRACEPOINT}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(usual); i++)
        g_assert_cmpuint(compare_neighbours(usual[i]), >, 1000);
}

static void test_refused_events(void)
{
    EXPECT(NEVER, .type = PERF_TYPE_BREAKPOINT);
    EXPECT(NEVER, .type = TYPE_KPROBE);
    EXPECT(NEVER, .type = TYPE_UNKNOWN);
    EXPECT(NEVER, .config = (guint64)TYPE_KPROBE << 32);
    EXPECT(NEVER, .type = TYPE_IMC, .sample_period = 1000);
    EXPECT(NEVER, TRACEPOINT, .sample_period = 1);
    EXPECT(NEVER, .type = PERF_TYPE_TRACEPOINT, .config = 1);
    EXPECT(NEVER, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_BPF_OUTPUT);
    EXPECT(NEVER, CPU_CLOCK, .config1 = 0x1000);
    EXPECT(NEVER, .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .sample_period = 1);
}

static void test_pmu_names(void)
{
    const char *refused[] = {"kprobe",    "uprobe", "breakpoint", "intel_pt",
                             "intel_bts", "cs_etm", "arm_spe_0",  "hisi_ptt0_2",
                             "ibs_fetch", "ibs_op", "cpum_sf",    ""};
    for (gsize i = 0; i < G_N_ELEMENTS(refused); i++)
        g_assert_cmpint(helper_pmu_from_name(refused[i]), ==, HELPER_PMU_REFUSED);
    g_assert_cmpint(helper_pmu_from_name("armv8_pmuv3_0"), ==, HELPER_PMU_CORE);
    const char *uncore[] = {"power", "i915", "i915_0000_03_00.0", "xe_0000_00_02.0"};
    for (gsize i = 0; i < G_N_ELEMENTS(uncore); i++)
        g_assert_cmpint(helper_pmu_from_name(uncore[i]), ==, HELPER_PMU_UNCORE);
}

static void test_refused_fields(void)
{
    EXPECT(NEVER, .exclusive = 1);
    EXPECT(WITH_STACKS, .precise_ip = 1);
    EXPECT(NEVER, .mmap_data = 1);
    EXPECT(NEVER, .context_switch = 1);
    EXPECT(NEVER, .namespaces = 1);
    EXPECT(NEVER, .ksymbol = 1);
    EXPECT(NEVER, .bpf_event = 1);
    EXPECT(NEVER, .aux_output = 1);
    EXPECT(NEVER, .cgroup = 1);
    EXPECT(NEVER, .text_poke = 1);
    EXPECT(NEVER, .sigtrap = 1);
    EXPECT(NEVER, .bp_type = 1);
    EXPECT(NEVER, .branch_sample_type = PERF_SAMPLE_BRANCH_ANY);
    EXPECT(NEVER, .sample_regs_user = 1);
    EXPECT(NEVER, .sample_regs_intr = 1);
    EXPECT(NEVER, .sample_stack_user = 64);
    EXPECT(NEVER, .aux_sample_size = 64);
    EXPECT(NEVER, .use_clockid = 1, .clockid = CLOCK_REALTIME);
}

static void test_targets(void)
{
    Attr attr = {CPU_CLOCK};
    g_assert_cmpint(allowed_on(77, -1, attr), ==, ALWAYS);
    g_assert_cmpint(allowed_on(77, 0, attr), ==, WHEN_SAMPLING);
    g_assert_cmpint(allowed_on(0, -1, attr), ==, NEVER);
    g_assert_cmpint(allowed_on(-1, -1, attr), ==, NEVER);
    g_assert_cmpint(allowed_on(-2, 0, attr), ==, NEVER);
    g_assert_cmpint(allowed_on(77, -2, attr), ==, NEVER);
}

static void test_wrong_sizes(void)
{
    PmonHelperRequest built;
    for (gsize size = 0; size < 3 * sizeof built; size++) {
        g_autofree void *message = g_malloc0(size);
        g_assert_cmpint(helper_parse_request(message, size, HELPER_SAMPLING, lookup, &built), ==,
                        size == sizeof built ? -EPERM : -EBADMSG);
    }
}

/* Wholly random bytes never pass, so flip a few bits of a request that does. */
static void test_mutations(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int passed = 0;
    for (int round = 0; round < 200000; round++) {
        PmonHelperRequest asked = {-1, 0, {.type = g_rand_int_range(random, 0, 14)}}, built;
        for (int flips = g_rand_int_range(random, 1, 5); flips; flips--)
            ((guint8 *)&asked)[g_rand_int_range(random, 0, sizeof asked)] ^=
                1 << g_rand_int_range(random, 0, 8);
        if (helper_parse_request(&asked, sizeof asked, HELPER_COUNTING, lookup, &built))
            continue;
        passed++;
        const Attr *attr = &built.attr;
        g_assert_true(attr->type < PERF_TYPE_BREAKPOINT || attr->type == TYPE_ATOM ||
                      attr->type == TYPE_IMC);
        g_assert_false(attr->sample_type & ~(PERF_SAMPLE_TIME | PERF_SAMPLE_READ));
        g_assert_false(attr->mmap || attr->mmap2 || attr->comm || attr->task);
        if (attr->sample_period)
            g_assert_true(attr->type == PERF_TYPE_SOFTWARE && attr->config == 0);
    }
    g_assert_cmpint(passed, >, 1000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/request/counting", test_counting);
    g_test_add_func("/request/sampling", test_sampling);
    g_test_add_func("/request/sample-fields", test_sample_fields);
    g_test_add_func("/request/callers-and-waits", test_callers_and_waits);
    g_test_add_func("/request/registers-and-stack-bytes", test_registers_and_stack_bytes);
    g_test_add_func("/request/released-actions", test_released_actions);
    g_test_add_func("/request/refused-events", test_refused_events);
    g_test_add_func("/request/pmu-names", test_pmu_names);
    g_test_add_func("/request/refused-fields", test_refused_fields);
    g_test_add_func("/request/targets", test_targets);
    g_test_add_func("/request/wrong-sizes", test_wrong_sizes);
    g_test_add_func("/request/mutations", test_mutations);
    return g_test_run();
}
