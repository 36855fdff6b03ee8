/* Time off the CPU: of a program whose waits are known, and from records that are made by hand. */
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "profile/waits.h"
#include "stacks.h"

#define RUN(arguments)                                                                             \
    "exec \"$BUILT/profiled\" wait \"$BUILT/../workloads/two_callers\" " arguments
#define FROM_MAIN "^two_callers;_start;[^[]*;main;"
#define MS PMON_NS_PER_MS

static PmonKernel bent;

static int open_in_user_mode(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid,
                             int cpu, int group)
{
    return attr->exclude_kernel ? pmon_kernel_real()->open(kernel, attr, pid, cpu, group) : -EACCES;
}

static GArray *profile(Rig *rig, PmonTargetKind kind, const char *script)
{
    rig->detail = PMON_SAMPLE_WAITS;
    rig_start(rig, script);
    rig_watch(rig, kind, NULL);
    rig_end(rig);
    return stacks_take(rig);
}

static void assert_three_to_one(const GArray *stacks)
{
    const char *either = "^two_callers;.*;(long|short)_wait;";
    assert_share(stacks, PMON_BLOCKED, FROM_MAIN ".*;long_wait;", either, 75, 5);
    assert_share(stacks, PMON_BLOCKED, FROM_MAIN ".*;short_wait;", either, 25, 5);
}

static void test_command(Rig *rig)
{
    gint64 from_ns = rig_now(rig);
    g_autoptr(GArray) stacks = profile(rig, PMON_TARGET_COMMAND, RUN("waits 800"));
    g_assert_true(rig_sampling(rig).has_waits);
    g_assert_null(rig_sampling(rig).no_wait_stacks.reason);
    assert_three_to_one(stacks);
    double blocked_ns = stacks_weight(stacks, PMON_BLOCKED, "");
    g_assert_cmpfloat(blocked_ns, >, 750 * MS);
    g_assert_cmpfloat(blocked_ns, <, rig_now(rig) - from_ns);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, "^profiled"), ==, 0);
}

static void test_cpus(Rig *rig)
{
    g_autoptr(GArray) stacks = profile(rig, PMON_TARGET_CPUS, RUN("waits 400"));
    /* Shares would depend on the other programs, whose switches may crowd out these. */
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, FROM_MAIN ".*;long_wait;"), >, 70 * MS);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, FROM_MAIN ".*;short_wait;"), >, 0);
}

static void test_preempted(Rig *rig)
{
    g_autoptr(GArray) stacks = profile(rig, PMON_TARGET_COMMAND, RUN("crowded 400"));
    /* Each waits for about as long as the other runs, until the first is done. */
    g_assert_cmpfloat(stacks_weight(stacks, PMON_PREEMPTED, "^worker-1;[^[]*;leaf"), >, 50 * MS);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_PREEMPTED, "^worker-2;[^[]*;leaf"), >, 50 * MS);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, ";leaf"), ==, 0);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, FROM_MAIN "crowded;run_pair;"), >,
                      350 * MS);
}

static void assert_stall_is_found(Rig *rig, const char *script)
{
    rig->detail = PMON_SAMPLE_WAITS;
    rig_start(rig, script);
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    gint64 from_ns = rig_now(rig);
    g_usleep(200000);
    gint64 length_ns = rig_now(rig) - from_ns;
    g_autoptr(GArray) stacks = stacks_take(rig);
    rig_end(rig);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, "^stalled;"), >=, length_ns);
    assert_share(stacks, PMON_BLOCKED, "^stalled;[^[]+;wants_lock;.*;k:[^;]*futex", "^stalled;",
                 100, 0);
    assert_share(stacks, PMON_BLOCKED, "^two_callers[^;]*;_start;.*;main;stall;.*read",
                 "^two_callers", 100, 0);
}

static void test_asleep_from_the_start(Rig *rig)
{
    assert_stall_is_found(rig, "exec \"$BUILT/../workloads/two_callers\" stall 100");
    assert_stall_is_found(rig, "exec \"$BUILT/../workloads/two_callers_fp\" stall 100");
}

static void test_user_mode_only(Rig *rig)
{
    bent = *pmon_kernel_real();
    bent.open = open_in_user_mode;
    rig->host->kernel = &bent;
    g_autoptr(GArray) stacks = profile(rig, PMON_TARGET_COMMAND, RUN("waits 800"));
    g_assert_true(rig_sampling(rig).no_wait_stacks.unlockable);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, "^two_callers;"), >, 750 * MS);
    g_assert_cmpfloat(stacks_weight(stacks, PMON_BLOCKED, ";long_wait;"), >, 0);
    assert_share(stacks, PMON_BLOCKED, "long_wait;.*poll|short_wait;.*sleep", "", 0, 0);
}

/* Threads that do not exist, so /proc has nothing to add. */
#define PID (G_MAXINT - 10)

typedef struct {
    int wake;
    PmonLoader *loader;
    PmonOutbox *outbox;
    PmonModules *modules;
    PmonProcesses *processes;
    PmonTarget target;
    PmonWaits *waits;
} Fixture;

static void note(Fixture *fixture, PmonRecordKind kind, int thread, gint64 time_ns)
{
    PmonRecord record = {.kind = kind, .pid = PID, .tid = PID + thread, .time_ns = time_ns};
    pmon_waits_apply(fixture->waits, &record, 0);
}

static void set_up(Fixture *fixture, gconstpointer data)
{
    fixture->wake = eventfd(0, EFD_CLOEXEC);
    fixture->loader = pmon_loader_new(NULL, NULL, fixture->wake, &(PmonVerdict){0});
    fixture->outbox = pmon_outbox_new(1, PMON_MAX_OUTBOX_ENTRIES);
    fixture->modules = pmon_modules_new(fixture->loader, fixture->outbox);
    fixture->processes = pmon_processes_new(fixture->modules, fixture->outbox);
    fixture->target = (PmonTarget){.kind = PMON_TARGET_CPUS};
    fixture->waits = pmon_waits_new(fixture->processes, NULL, &fixture->target);
    note(fixture, PMON_RECORD_RESUME, 0, 1);
}

static void tear_down(Fixture *fixture, gconstpointer data)
{
    pmon_waits_free(fixture->waits);
    pmon_processes_free(fixture->processes);
    pmon_modules_free(fixture->modules);
    pmon_loader_free(fixture->loader);
    pmon_outbox_free(fixture->outbox);
    close(fixture->wake);
}

/* What has been passed on since the last time, with all that goes on at @until_ns. */
static PmonSample total_until(Fixture *fixture, gint64 until_ns, PmonThreadState state)
{
    g_assert_true(pmon_waits_advance(fixture->waits, until_ns, 0, TRUE));
    g_autoptr(PmonSampleBatch) batch = pmon_outbox_take(fixture->outbox, &(gint64){0});
    PmonSample total = {0};
    for (guint i = 0; i < batch->samples->len; i++) {
        const PmonSample *sample = &g_array_index(batch->samples, PmonSample, i);
        g_assert_cmpint(sample->state, ==, state);
        g_assert_cmpint(sample->stack_end, ==, PMON_CUT_WAIT_UNSEEN);
        pmon_sample_merge(&total, sample);
    }
    return total;
}

static void test_pieces(Fixture *fixture, gconstpointer data)
{
    note(fixture, PMON_RECORD_PREEMPT, 0, 10 * MS);
    PmonSample first = total_until(fixture, 50 * MS, PMON_PREEMPTED);
    g_assert_cmpfloat(first.weight, ==, 40 * MS);
    g_assert_cmpuint(first.count, ==, 1);
    note(fixture, PMON_RECORD_SWITCH_IN, 0, 50 * MS + 7);
    PmonSample last = total_until(fixture, 90 * MS, PMON_PREEMPTED);
    g_assert_cmpfloat(last.weight, ==, 7);
    g_assert_cmpuint(last.count, ==, 0);
}

static void test_brief_waits_add_up(Fixture *fixture, gconstpointer data)
{
    for (int i = 1; i <= 10000; i++) {
        note(fixture, PMON_RECORD_BLOCK, i % 3, i * MS);
        note(fixture, PMON_RECORD_SWITCH_IN, i % 3, i * MS + 30000);
    }
    PmonSample total = total_until(fixture, 20000 * MS, PMON_BLOCKED);
    g_assert_cmpfloat(total.weight, ==, 300 * MS);
    g_assert_cmpuint(total.count, ==, 300);
}

static void test_flood(Fixture *fixture, gconstpointer data)
{
    for (int i = 1; i <= 10000; i++) {
        PmonRecord sample = {
            .kind = PMON_RECORD_WAIT_SAMPLE, .pid = PID, .tid = PID, .time_ns = i * MS};
        PmonRecord block = sample;
        block.kind = PMON_RECORD_BLOCK;
        block.switches_per_stack = 10;
        if (i % 10 == 0) {
            sample.sample.capture = pmon_capture_new(0, 0);
            pmon_waits_apply(fixture->waits, &sample, 0);
        }
        pmon_waits_apply(fixture->waits, &block, 0);
        note(fixture, PMON_RECORD_SWITCH_IN, 0, i * MS + 300000);
    }
    g_autoptr(PmonSampleBatch) batch = pmon_outbox_take(fixture->outbox, &(gint64){0});
    g_assert_cmpuint(batch->samples->len, ==, 1000);
    for (guint i = 0; i < batch->samples->len; i++) {
        const PmonSample *sample = &g_array_index(batch->samples, PmonSample, i);
        g_assert_cmpfloat(sample->weight, ==, 3 * MS);
        g_assert_cmpint(sample->stack_end, ==, PMON_STACK_WHOLE);
    }
}

static void test_last_switch_is_no_wait(Fixture *fixture, gconstpointer data)
{
    note(fixture, PMON_RECORD_EXIT, 1, 10 * MS);
    note(fixture, PMON_RECORD_BLOCK, 1, 11 * MS);
    g_assert_cmpfloat(total_until(fixture, 50 * MS, PMON_BLOCKED).weight, ==, 0);
    note(fixture, PMON_RECORD_FORK, 1, 60 * MS);
    note(fixture, PMON_RECORD_BLOCK, 1, 70 * MS);
    g_assert_cmpfloat(total_until(fixture, 75 * MS, PMON_BLOCKED).weight, ==, 5 * MS);
}

static void test_pause(Fixture *fixture, gconstpointer data)
{
    note(fixture, PMON_RECORD_BLOCK, 0, 10 * MS);
    note(fixture, PMON_RECORD_PAUSE, 0, 20 * MS);
    g_assert_cmpfloat(total_until(fixture, 50 * MS, PMON_BLOCKED).weight, ==, 10 * MS);
    note(fixture, PMON_RECORD_RESUME, 0, 100 * MS);
    g_assert_cmpfloat(total_until(fixture, 105 * MS, PMON_BLOCKED).weight, ==, 5 * MS);
}

/* The first thread is seen to wake after the loss, and the second to have been awake. */
static void test_loss(Fixture *fixture, gconstpointer data)
{
    for (int thread = 0; thread < 3; thread++)
        note(fixture, PMON_RECORD_BLOCK, thread, 10 * MS);
    PmonRecord loss = {.kind = PMON_RECORD_LOSS, .time_ns = 20 * MS, .missing.end_ns = 100 * MS};
    pmon_waits_apply(fixture->waits, &loss, 0);
    note(fixture, PMON_RECORD_SWITCH_IN, 0, 104 * MS);
    note(fixture, PMON_RECORD_BLOCK, 1, 198 * MS);
    g_assert_cmpfloat(total_until(fixture, 200 * MS, PMON_BLOCKED).weight, ==, (30 + 4 + 2) * MS);
    g_assert_cmpfloat(total_until(fixture, 300 * MS, PMON_BLOCKED).weight, ==, 100 * MS);
}

static void test_too_many(Fixture *fixture, gconstpointer data)
{
    for (int i = 0; i <= PMON_MAX_WAITS; i++)
        note(fixture, PMON_RECORD_PREEMPT, -i, MS);
    g_assert_false(pmon_waits_advance(fixture->waits, MS, 0, FALSE));
}

static void add(const char *path, void (*test)(Fixture *fixture, gconstpointer data))
{
    g_test_add(path, Fixture, NULL, set_up, test, tear_down);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    rig_add("/waits/command", test_command);
    rig_add("/waits/cpus", test_cpus);
    rig_add("/waits/preempted", test_preempted);
    rig_add("/waits/asleep-from-the-start", test_asleep_from_the_start);
    rig_add("/waits/user-mode-only", test_user_mode_only);
    add("/waits/pieces", test_pieces);
    add("/waits/brief-waits-add-up", test_brief_waits_add_up);
    add("/waits/last-switch-is-no-wait", test_last_switch_is_no_wait);
    add("/waits/flood", test_flood);
    add("/waits/pause", test_pause);
    add("/waits/loss", test_loss);
    add("/waits/too-many", test_too_many);
    return g_test_run();
}
