/* Call stacks of a program that is optimised, and whose stacks are known. */
#include <errno.h>

#include "profile/thinning.h"
#include "stacks.h"

#define RUN(program, arguments)                                                                    \
    "exec \"$BUILT/profiled\" wait \"$BUILT/../workloads/" program "\" " arguments
#define FROM_MAIN "^two_callers;_start;[^[]*;main;"
#define LEAF ";leaf(;|$)"

/* The real kernel, which can be made to refuse stacks as the helper does. */
static struct {
    PmonKernel kernel;
    _Atomic guint64 refused_fields;
    _Atomic gulong round_us;
} bent;

static int bent_open(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                     int group)
{
    return attr->sample_type & bent.refused_fields
               ? -EPERM
               : pmon_kernel_real()->open(kernel, attr, pid, cpu, group);
}

static gint64 bent_asleep(PmonKernel *kernel)
{
    g_usleep(bent.round_us);
    return 0;
}

static void bend(Rig *rig, guint64 refused_fields)
{
    bent.kernel = *pmon_kernel_real();
    bent.kernel.open = bent_open;
    bent.kernel.asleep_ns = bent_asleep;
    bent.refused_fields = refused_fields;
    bent.round_us = 0;
    rig->host->kernel = &bent.kernel;
}

static GArray *profile(Rig *rig, PmonTargetKind kind, const char *script, const PmonCode *code)
{
    rig->detail = PMON_SAMPLE_STACKS;
    rig_start(rig, script);
    rig_watch(rig, kind, code);
    rig_end(rig);
    return stacks_take(rig);
}

/* The runs are long, so that a disturbance of 30 ms moves a share by about a point. */
static void assert_two_callers(const GArray *stacks)
{
    assert_share(stacks, PMON_RUNNING, FROM_MAIN "callers;direct_caller" LEAF, LEAF, 75, 5);
    assert_share(stacks, PMON_RUNNING, FROM_MAIN "callers;sorting_caller;[^[]+;compare" LEAF, LEAF,
                 25, 5);
    assert_share(stacks, PMON_RUNNING, "^two_callers;\\[.*" LEAF, LEAF, 0, 1);
}

static void test_callers(Rig *rig)
{
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "callers 2400"), NULL);
    g_assert_cmpint(rig_sampling(rig).stacks, ==, PMON_STACKS_UNWOUND);
    assert_two_callers(stacks);
}

static void test_after_shedding(Rig *rig)
{
    rig->detail = PMON_SAMPLE_STACKS;
    rig_start(rig, "exec \"$BUILT/profiled\" wait work wait work");
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    g_autoptr(GArray) before = stacks_take(rig);
    for (int i = 0; i < 2; i++) {
        pmon_profiler_shed(rig->profiler);
        rig_rank_all(rig);
    }
    rig_end(rig);
    g_autoptr(GArray) after = stacks_take(rig);
    assert_share(after, PMON_RUNNING, "^profiled;_start;.*;main;.*plain_work", "plain_work", 100,
                 0);
    guint32 last_id = 0;
    for (guint i = 0; i < before->len; i++)
        last_id = MAX(last_id, g_array_index(before, Stack, i).sample.location);
    g_assert_cmpuint(g_array_index(after, Stack, after->len / 2).sample.location, >, last_id);
}

static void test_callers_on_cpus(Rig *rig)
{
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_CPUS, RUN("two_callers", "callers 2400"), NULL);
    assert_two_callers(stacks);
}

static void test_threads(Rig *rig)
{
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "threads 2400"), NULL);
    assert_share(stacks, PMON_RUNNING, "^worker-2;[^[]+;worker" LEAF, LEAF, 75, 5);
    assert_share(stacks, PMON_RUNNING, "^worker-1;[^[]+;worker" LEAF, LEAF, 25, 5);
}

static void test_signal_handler(Rig *rig)
{
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "signal 200"), NULL);
    assert_share(stacks, PMON_RUNNING,
                 FROM_MAIN "signalled;.+;(\\[signal\\]|[^;]*(sigreturn|restore_rt));handler" LEAF,
                 LEAF, 100, 2);
}

static void test_vdso_and_stubs(Rig *rig)
{
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "clock 300"), NULL);
    assert_share(stacks, PMON_RUNNING, FROM_MAIN "reads_clock", "^two_callers", 100, 5);
    assert_share(stacks, PMON_RUNNING, "^two_callers;\\[", "^two_callers", 0, 2);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_RUNNING, FROM_MAIN "reads_clock;[^;]+;(?!k:)"), >,
                      0);
}

static void test_deep(Rig *rig)
{
    g_autoptr(GArray) whole =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "deep 100"), NULL);
    assert_share(whole, PMON_RUNNING, FROM_MAIN "deep(;descend){100}" LEAF, LEAF, 100, 3);
    g_autoptr(GArray) cut =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "too-deep 100"), NULL);
    assert_share(cut, PMON_RUNNING, "^two_callers;\\[too-deep\\](;descend){7,33}" LEAF, LEAF, 100,
                 3);
}

static void test_kernel_frames(Rig *rig)
{
    static const PmonCode switches = {"software",
                                      PMON_PMU_SOFTWARE,
                                      PERF_TYPE_SOFTWARE,
                                      {PERF_COUNT_SW_CONTEXT_SWITCHES},
                                      .kernel_only = TRUE};
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "brief-waits 50"), &switches);
    assert_share(stacks, PMON_RUNNING, FROM_MAIN ".*;long_wait(;[^k;][^;]*)+(;k:[^;]+){3,}$",
                 ";long_wait;.*;k:", 100, 0);
}

static void test_without_unwind_table(Rig *rig)
{
    g_assert_true(rig_shell(rig, "objcopy -R .eh_frame -R .eh_frame_hdr "
                                 "\"$BUILT/../workloads/two_callers_fp\" bare 2>/dev/null"));
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, "exec \"$BUILT/profiled\" wait ./bare callers 100", NULL);
    assert_share(stacks, PMON_RUNNING, "^bare;\\[no-unwind-table\\]" LEAF, LEAF, 100, 0);
}

static void test_stripped_functions(Rig *rig)
{
    g_assert_true(rig_shell(rig, "strip -o stripped \"$BUILT/../workloads/two_callers\""));
    g_autoptr(GArray) stacks = profile(
        rig, PMON_TARGET_COMMAND, "exec \"$BUILT/profiled\" wait ./stripped callers 200", NULL);
    /* An offset in the file ends in the same digits as its address. */
    rig_start(rig, "echo; nm \"$BUILT/../workloads/two_callers\" | sed -n 's/.*\\(...\\) t "
                   "leaf$/\\1/p'; read -r _");
    g_autofree char *address = g_strchomp(rig_finish(rig));
    g_autofree char *leaf = g_strdup_printf(";stripped\\+0x[0-9a-f]*%s(;|$)", address);
    assert_share(stacks, PMON_RUNNING, leaf, "^stripped", 100, 5);
}

static void test_go(Rig *rig)
{
    if (!rig_shell(rig, "command -v go >/dev/null")) {
        g_test_skip("Go is not installed.");
        return;
    }
    g_assert_true(rig_shell(rig,
                            "export HOME=$PWD GOCACHE=$PWD/cache GOFLAGS= GOPROXY=off\n"
                            "cat >app.go <<E\n"
                            "package main\n"
                            "//go:noinline\n"
                            "func leaf() (n int) { for i := 0; i < 2e8; i++ { n ^= i }; return }\n"
                            "//go:noinline\n"
                            "func caller() int { return leaf() + 1 }\n"
                            "func main() { caller() }\n"
                            "E\n"
                            "go build -o app app.go; go build -ldflags=-w -o bare app.go"));
    const char *leaf = "main\\.leaf$";
    g_autoptr(GArray) whole =
        profile(rig, PMON_TARGET_COMMAND, "exec \"$BUILT/profiled\" wait ./app", NULL);
    assert_share(whole, PMON_RUNNING, "^app;[^[]+;main\\.main;main\\.caller;main\\.leaf$", leaf,
                 100, 0);
    /* leaf() has no frame, so its frame pointer would lead past caller(). */
    g_autoptr(GArray) cut =
        profile(rig, PMON_TARGET_COMMAND, "exec \"$BUILT/profiled\" wait ./bare", NULL);
    assert_share(cut, PMON_RUNNING, "^bare;\\[no-unwind-table\\];main\\.leaf$", leaf, 100, 0);
}

static void test_frame_pointers(Rig *rig)
{
    bend(rig, PERF_SAMPLE_STACK_USER);
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_CPUS, RUN("two_callers_fp", "callers 2400"), NULL);
    g_assert_cmpint(rig_sampling(rig).stacks, ==, PMON_STACKS_BY_FRAME_POINTER);
    assert_share(stacks, PMON_RUNNING, ";main;callers;direct_caller" LEAF, LEAF, 75, 5);
    assert_share(stacks, PMON_RUNNING, ";compare" LEAF, LEAF, 25, 5);
    /* Where libc keeps none, the kernel's chain goes straight from there to an older frame. */
    assert_share(stacks, PMON_RUNNING, "(main|callers|sorting_caller);compare|callers;[^ds]", LEAF,
                 0, 2);
}

static void test_chain_without_frame_pointers(Rig *rig)
{
    bend(rig, PERF_SAMPLE_STACK_USER);
    g_autoptr(GArray) stacks = profile(rig, PMON_TARGET_CPUS, RUN("two_callers", "deep 100"), NULL);
    /* The callers of leaf() keep frame pointers, for their alloca(), and the kernel finds them. */
    assert_share(stacks, PMON_RUNNING, "^two_callers;\\[no-frame-pointer\\]" LEAF, LEAF, 100, 0);
}

static void test_stacks_refused(Rig *rig)
{
    bend(rig, PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CALLCHAIN);
    g_autoptr(GArray) stacks =
        profile(rig, PMON_TARGET_COMMAND, RUN("two_callers", "callers 100"), NULL);
    PmonSampling sampling = rig_sampling(rig);
    g_assert_cmpint(sampling.stacks, ==, PMON_STACKS_NONE);
    g_assert_true(sampling.no_stacks.unlockable);
    assert_share(stacks, PMON_RUNNING, "^two_callers;leaf$", LEAF, 100, 0);
}

static void test_falling_behind(Rig *rig)
{
    bend(rig, 0);
    rig->detail = PMON_SAMPLE_STACKS;
    rig_start(rig, "exec \"$BUILT/profiled\" wait work wait");
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    guint usual = rig_sampling(rig).hertz;
    bent.round_us = 50000;
    while (rig_sampling(rig).hertz == usual)
        g_usleep(10000);
    bent.round_us = 0;
    rig_step(rig);
    g_autoptr(GArray) stacks = stacks_take(rig);
    rig_end(rig);
    g_assert_cmpuint(stacks->len, >, 0);
    const PmonSample *sample = &g_array_index(stacks, Stack, 0).sample;
    g_assert_cmpfloat(sample->weight / sample->count, >, 1.9e9 / usual);
    g_assert_nonnull(strstr(rig_rank_all(rig)->caveat, "fell behind"));
}

static guint stride_after(PmonThinning *thinning, int seconds, int busy_percent)
{
    for (gint64 end_ns = thinning->since_ns + seconds * PMON_NS_PER_S, now_ns = thinning->since_ns;
         now_ns < end_ns; now_ns += 100 * PMON_NS_PER_MS)
        pmon_thinning_note(thinning, now_ns + (100 - busy_percent) * PMON_NS_PER_MS,
                           now_ns + 100 * PMON_NS_PER_MS);
    return thinning->stride;
}

static void test_thinning(void)
{
    PmonThinning thinning = {.stride = 1};
    g_assert_cmpuint(stride_after(&thinning, 10, 50), ==, 1);
    g_assert_cmpuint(stride_after(&thinning, 10, 100), ==, PMON_MAX_STRIDE);
    g_assert_cmpuint(stride_after(&thinning, 10, 50), ==, PMON_MAX_STRIDE);
    g_assert_cmpuint(stride_after(&thinning, 2, 5), ==, PMON_MAX_STRIDE / 2);
    g_assert_cmpuint(stride_after(&thinning, 10, 5), ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    rig_add("/stacks/callers", test_callers);
    rig_add("/stacks/callers-on-cpus", test_callers_on_cpus);
    rig_add("/stacks/after-shedding", test_after_shedding);
    rig_add("/stacks/threads", test_threads);
    rig_add("/stacks/signal-handler", test_signal_handler);
    rig_add("/stacks/vdso-and-stubs", test_vdso_and_stubs);
    rig_add("/stacks/deep", test_deep);
    rig_add("/stacks/kernel-frames", test_kernel_frames);
    rig_add("/stacks/without-unwind-table", test_without_unwind_table);
    rig_add("/stacks/stripped-functions", test_stripped_functions);
    rig_add("/stacks/go", test_go);
    rig_add("/stacks/frame-pointers", test_frame_pointers);
    rig_add("/stacks/chain-without-frame-pointers", test_chain_without_frame_pointers);
    rig_add("/stacks/refused", test_stacks_refused);
    rig_add("/stacks/falling-behind", test_falling_behind);
    g_test_add_func("/stacks/thinning", test_thinning);
    return g_test_run();
}
