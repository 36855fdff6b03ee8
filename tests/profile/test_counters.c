/* Scarce counters, refusals and permission: the real kernel, with some of its answers changed. */
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rig.h"

#define NOBODY 65534
#define MAX_FDS 65536

static const PmonCode cycles = {
    "cpu", PMON_PMU_CORE, PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CPU_CYCLES}};
static const PmonCode switches = {"software",
                                  PMON_PMU_SOFTWARE,
                                  PERF_TYPE_SOFTWARE,
                                  {PERF_COUNT_SW_CONTEXT_SWITCHES},
                                  .kernel_only = TRUE};

/* The kernel's clock stands in for a hardware event. */
static struct {
    PmonKernel kernel;
    _Atomic gboolean starved, frozen, user_mode_only, cannot_sample, is_hardware[MAX_FDS];
    _Atomic int n_trackers;
    _Atomic gsize max_ring;
    pthread_mutex_t gate; /* while it is held, the draining thread stands still */
} bent = {.gate = PTHREAD_MUTEX_INITIALIZER};

static int bent_open(PmonKernel *kernel, const struct perf_event_attr *wanted, pid_t pid, int cpu,
                     int group)
{
    struct perf_event_attr attr = *wanted;
    g_assert_false(attr.pinned || attr.exclusive);
    if (bent.user_mode_only && (pid == -1 || !attr.exclude_kernel))
        return -EACCES;
    if (attr.type == PERF_TYPE_HARDWARE) {
        if (bent.cannot_sample)
            return -EOPNOTSUPP;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_CPU_CLOCK;
    }
    int fd = pmon_kernel_real()->open(kernel, &attr, pid, cpu, group);
    if (fd >= 0 && fd < MAX_FDS)
        bent.is_hardware[fd] = wanted->type == PERF_TYPE_HARDWARE;
    bent.n_trackers += attr.mmap2;
    return fd;
}

static gssize bent_read(PmonKernel *kernel, int fd, void *buffer, gsize size)
{
    gssize result = pmon_kernel_real()->read(kernel, fd, buffer, size);
    if (bent.starved && bent.is_hardware[fd])
        ((guint64 *)buffer)[2] = 0;
    if (bent.frozen)
        memset(buffer, 0, size);
    return result;
}

static void *bent_map(PmonKernel *kernel, int fd, gsize size)
{
    return size > bent.max_ring ? NULL : pmon_kernel_real()->map(kernel, fd, size);
}

static gint64 bent_asleep(PmonKernel *kernel)
{
    pthread_mutex_lock(&bent.gate);
    pthread_mutex_unlock(&bent.gate);
    return 3600 * PMON_NS_PER_S;
}

static void bend(Rig *rig)
{
    bent.kernel = *pmon_kernel_real();
    bent.kernel.open = bent_open;
    bent.kernel.read = bent_read;
    bent.kernel.map = bent_map;
    bent.kernel.asleep_ns = bent_asleep;
    bent.starved = bent.frozen = bent.user_mode_only = bent.cannot_sample = FALSE;
    bent.max_ring = G_MAXSIZE;
    rig->host->kernel = &bent.kernel;
}

static void assert_fell_back(Rig *rig, const char *cause)
{
    PmonSampling sampling = rig_sampling(rig);
    g_assert_true(sampling.by_cpu_time);
    g_assert_nonnull(strstr(pmon_reason_text(sampling.fallback), cause));
    g_assert_true(
        g_str_has_suffix(pmon_reason_text(sampling.fallback), "CPU time is sampled instead."));
}

static void test_counter_lost_and_regained(Rig *rig)
{
    bend(rig);
    rig_start(rig, "exec \"$BUILT/profiled_one\" wait work wait method");
    bent.starved = TRUE;
    rig_watch(rig, PMON_TARGET_CPUS, &cycles);
    assert_fell_back(rig, "No counter is free");
    rig_step(rig);
    pmon_profiler_pause(rig->profiler);
    gint64 between_ns = rig_now(rig);
    bent.starved = FALSE;
    pmon_profiler_resume(rig->profiler);
    g_assert_false(rig_sampling(rig).by_cpu_time);
    g_assert_null(rig_sampling(rig).fallback);
    rig_end(rig);

    g_assert_true(rig_rank(rig, PMON_SAMPLES_START, between_ns)->by_cpu_time);
    assert_ran(rig_process(rig, rig->pid, "profiled_one")->functions, "first_work", "*");
    g_assert_false(rig_rank(rig, between_ns, PMON_SAMPLES_END)->by_cpu_time);
    assert_ran(rig_process(rig, rig->pid, "profiled_one")->functions, "shapes::*", "*");
    g_assert_nonnull(strstr(rig_rank_all(rig)->caveat, "is left out"));
    assert_absent(rig_process(rig, rig->pid, "profiled_one")->functions,
                  rig->ranking->by_cpu_time ? "shapes::*" : "first_work");

    pmon_profiler_pause(rig->profiler);
    bent.starved = TRUE;
    pmon_profiler_resume(rig->profiler);
    assert_fell_back(rig, "No counter is free");
}

static void test_process_without_counter(Rig *rig)
{
    bend(rig);
    bent.starved = TRUE;
    rig_start(rig, "exec \"$BUILT/profiled\" wait fork work wait method");
    rig_watch(rig, PMON_TARGET_PROCESS, &cycles);
    rig_step(rig);
    rig_rank_all(rig);
    assert_fell_back(rig, "No counter is free");
    rig_end(rig);
    g_assert_true(rig_rank_all(rig)->by_cpu_time);
    g_assert_true(rig->ranking->incomplete);
    assert_ran(rig->ranking->functions, "shapes::*", "profiled");
}

static void test_event_that_cannot_sample(Rig *rig)
{
    bend(rig);
    bent.cannot_sample = TRUE;
    rig_watch(rig, PMON_TARGET_CPUS, &cycles);
    assert_fell_back(rig, "cannot sample this event");
    rig_watch(rig, PMON_TARGET_CPUS, &(PmonCode){"power", PMON_PMU_OTHER, 99});
    assert_fell_back(rig, "not traced to the code");
}

static void test_spec_that_cannot_be_sampled(Rig *rig)
{
    PmonCatalog *catalog = pmon_catalog_new(rig->machine, NULL);
    PmonTarget target = {.kind = PMON_TARGET_CPUS, .cpus = rig->machine->online};
    PmonSampledEvent *event = pmon_sampled_event_new(catalog, &target, "os.cpu.interrupts");
    PmonVerdict refusal;
    rig->profiler = pmon_profiler_new(rig->machine, &target, event, PMON_SAMPLE_FLAT, &refusal);
    pmon_sampled_event_free(event);
    pmon_catalog_free(catalog);
    assert_fell_back(rig, "os.cpu.interrupts has no single event");
    PmonSampling sampling = rig_sampling(rig);
    g_assert_cmpstr(sampling.event, ==, "os.cpu.interrupts");
    g_assert_cmpint(sampling.fallback->cause->code, ==, PMON_REASON_SAMPLE_NO_SINGLE_EVENT);
}

static void test_every_switch(Rig *rig)
{
    rig_start(rig, "exec \"$BUILT/profiled\" wait wait");
    rig_watch(rig, PMON_TARGET_PROCESS, &switches);
    rig_step(rig);
    while (!rig_rank_all(rig)->samples)
        g_usleep(1000);
    rig_end(rig);
    g_assert_false(rig_rank_all(rig)->by_cpu_time);
    g_assert_cmpfloat(rig->ranking->weight, ==, rig->ranking->samples);
}

static void test_user_mode_only(Rig *rig)
{
    bend(rig);
    bent.user_mode_only = TRUE;
    rig_start(rig, "exec \"$BUILT/profiled\" wait work kernel");
    g_assert_cmpint(rig_try_watch(rig, PMON_TARGET_CPUS, NULL).status, ==, PMON_STATUS_DENIED);
    rig_watch(rig, PMON_TARGET_PROCESS, &switches);
    assert_fell_back(rig, "counter");
    g_assert_true(rig_sampling(rig).user_only);
    rig_end(rig);
    g_assert_true(rig_rank_all(rig)->user_only);
    assert_ran(rig->ranking->functions, "plain_work", "profiled");
    g_assert_cmpuint(rig_samples(rig->ranking->functions, "*", "[kernel]"), ==, 0);
}

static void test_refusals(Rig *rig)
{
    bend(rig);
    rig_start(rig, "exec \"$BUILT/profiled\" wait");
    rig_end(rig);
    g_assert_cmpint(rig_try_watch(rig, PMON_TARGET_PROCESS, NULL).status, ==, PMON_STATUS_OFFLINE);
    g_assert_cmpint(rig_try_watch(rig, PMON_TARGET_THREAD, NULL).status, ==, PMON_STATUS_INVALID);
    bent.max_ring = 0;
    g_assert_nonnull(
        strstr(pmon_reason_text(rig_try_watch(rig, PMON_TARGET_CPUS, NULL).reason), "ulimit -l"));
    g_assert_null(rig->profiler);
}

static void test_small_ring_overflows(Rig *rig)
{
    bend(rig);
    bent.max_ring = MAX(16 << 10, sysconf(_SC_PAGESIZE)) + sysconf(_SC_PAGESIZE);
    rig_start(rig, "exec taskset -c \"$(cut -d ' ' -f 39 /proc/self/stat)\" sh -ec '"
                   "\"$BUILT/profiled\" wait; \"$BUILT/../workloads/two_functions\" -f 100000; "
                   "exec \"$BUILT/profiled\" wait \"$BUILT/../workloads/two_functions\" -f 1000'");
    rig_watch(rig, PMON_TARGET_PROCESS,
              &(PmonCode){
                  "software", PMON_PMU_SOFTWARE, PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_PAGE_FAULTS}});
    pthread_mutex_lock(&bent.gate);
    rig_step(rig);
    pthread_mutex_unlock(&bent.gate);
    g_assert_true(rig_rank_all(rig)->incomplete);
    rig_end(rig);
    g_assert_cmpuint(rig_rank_all(rig)->lost, >, 1000);
    g_assert_cmpfloat_with_epsilon(rig->ranking->samples + rig->ranking->lost, 101000 / 31.0, 100);
}

static void test_frozen_cpu_is_reopened(Rig *rig)
{
    bend(rig);
    rig_start(rig, "exec \"$BUILT/profiled\" wait work wait");
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    bent.n_trackers = 0;
    bent.frozen = TRUE;
    while (bent.n_trackers < (int)rig->machine->online->len)
        g_usleep(1000);
    bent.frozen = FALSE;
    g_assert_true(rig_rank_all(rig)->incomplete);
    rig_step(rig);
    rig_rank_all(rig);
    assert_ran(rig_process(rig, rig->pid, "profiled")->functions, "plain_work", "profiled");
    rig_end(rig);
}

/* The system call changes this thread alone, unlike the C library's function. */
static int open_as_root(PmonOpener *opener, const struct perf_event_attr *attr, pid_t pid, int cpu,
                        int group)
{
    g_assert_no_errno(syscall(SYS_setresuid, -1, 0, -1));
    int fd = pmon_kernel_real()->open(NULL, attr, pid, cpu, group);
    g_assert_no_errno(syscall(SYS_setresuid, -1, NOBODY, -1));
    return fd;
}

static void test_ordinary_user(Rig *rig)
{
    if (geteuid() != 0 || !rig_shell(rig, "setpriv --reuid=65534 true")) {
        g_test_skip("Only root can be two users.");
        return;
    }
    rig_start(rig, "chmod 755 .; cp \"$BUILT/profiled_one\" \"$BUILT/libprofiled.so\" .; "
                   "cp \"$BUILT/profiled_two\" roots; exec ./roots wait work wait "
                   "\"$(command -v setpriv)\" --reuid=65534 --regid=65534 --clear-groups "
                   "./profiled_one work library ./libprofiled.so kernel wait");
    static PmonOpener opener = {open_as_root};
    pmon_host_set_opener(rig->host, &opener);
    gid_t group = getegid();
    g_assert_no_errno(setegid(NOBODY));
    g_assert_no_errno(setresuid(NOBODY, NOBODY, 0));
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    for (int user = 0; user < 2; user++) {
        rig_step(rig);
        rig_rank_all(rig);
    }
    gboolean sees_kernel = rig_shell(rig, "grep -qv '^00000000' /proc/kallsyms");
    g_clear_pointer(&rig->profiler, pmon_profiler_free);
    g_assert_no_errno(setresuid(0, 0, 0));
    g_assert_no_errno(setegid(group));
    prctl(PR_SET_DUMPABLE, 1);
    rig_end(rig);

    const GPtrArray *own = rig_process(rig, rig->pid, "profiled_one")->functions;
    assert_ran(own, "first_work", "profiled_one");
    assert_ran(own, "library_work", "libprofiled.so");
    assert_ran(own, sees_kernel ? "*" : "[kernel]", "[kernel]");
    const GPtrArray *foreign = rig_process(rig, rig->pid, "roots")->functions;
    assert_ran(foreign, "roots", "[unknown]");
    assert_absent(foreign, "other_work");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    rig_add("/counters/lost-and-regained", test_counter_lost_and_regained);
    rig_add("/counters/process-without-counter", test_process_without_counter);
    rig_add("/counters/event-that-cannot-sample", test_event_that_cannot_sample);
    rig_add("/counters/spec-that-cannot-be-sampled", test_spec_that_cannot_be_sampled);
    rig_add("/counters/every-switch", test_every_switch);
    rig_add("/counters/user-mode-only", test_user_mode_only);
    rig_add("/counters/refusals", test_refusals);
    rig_add("/counters/small-ring-overflows", test_small_ring_overflows);
    rig_add("/counters/frozen-cpu-is-reopened", test_frozen_cpu_is_reopened);
    rig_add("/counters/ordinary-user", test_ordinary_user);
    return g_test_run();
}
