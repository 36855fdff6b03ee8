/* Shares and periods, on programs whose profile is known. */
#include <sched.h>

#include "rig.h"

#define RUN(arguments)                                                                             \
    "exec \"$BUILT/profiled\" wait \"$BUILT/../workloads/two_functions\" " arguments

static const PmonCode page_faults = {
    "software", PMON_PMU_SOFTWARE, PERF_TYPE_SOFTWARE, {PERF_COUNT_SW_PAGE_FAULTS}};

static const PmonRankedFunction *function_at(const GPtrArray *functions, guint place)
{
    g_assert_cmpuint(functions->len, >, place);
    return functions->pdata[place];
}

static void assert_three_to_one(const GPtrArray *functions, double whole)
{
    g_assert_cmpstr(function_at(functions, 0)->name, ==, "major_work");
    g_assert_cmpstr(function_at(functions, 0)->module, ==, "two_functions");
    g_assert_cmpstr(function_at(functions, 1)->name, ==, "minor_work");
    g_assert_cmpfloat_with_epsilon(100 * function_at(functions, 0)->share / whole, 75, 3);
    g_assert_cmpfloat_with_epsilon(100 * function_at(functions, 1)->share / whole, 25, 3);
}

static void test_command(Rig *rig)
{
    g_assert_true(rig_profile(rig, PMON_TARGET_COMMAND,
                              "exec \"$BUILT/profiled\" wait work "
                              "\"$BUILT/../workloads/two_functions\" 1500"));
    assert_three_to_one(rig->ranking->functions, 100);
    assert_absent(rig->ranking->functions, "plain_work");
    g_assert_cmpuint(rig->ranking->processes->len, ==, 1);
    g_assert_cmpuint(rig_process(rig, rig->pid, "two_functions")->samples, ==,
                     rig->ranking->samples);
    g_assert_true(rig->ranking->by_cpu_time);
    g_assert_cmpfloat_with_epsilon(rig->ranking->weight / rig->ranking->samples, 1e6, 1e4);
    g_assert_cmpstr(rig->ranking->caveat, ==, NULL);
}

static void test_cpus(Rig *rig)
{
    g_assert_true(rig_profile(rig, PMON_TARGET_CPUS, RUN("1500")));
    const PmonRankedGroup *process = rig_process(rig, rig->pid, "two_functions");
    assert_three_to_one(process->functions, process->share);
    assert_absent(rig->ranking->functions, "*safe_halt");
}

static void test_only_watched_cpus(Rig *rig)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int cpus[2], n_cpus = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && n_cpus < 2; cpu++) {
        if (CPU_ISSET(cpu, &allowed))
            cpus[n_cpus++] = cpu;
    }
    if (n_cpus < 2) {
        g_test_skip("This needs two CPUs.");
        return;
    }
    g_autoptr(PmonCpus) watched = pmon_cpus_new();
    pmon_cpus_add(watched, cpus[0]);
    PmonVerdict refusal;
    rig->profiler = pmon_profiler_new(rig->machine, &(PmonTarget){PMON_TARGET_CPUS, watched}, NULL,
                                      PMON_SAMPLE_FLAT, &refusal);
    rig_rank_all(rig);

    /* The program is loaded on the other CPU, and only then comes over. */
    g_autofree char *script =
        g_strdup_printf("exec taskset -c %d \"$BUILT/profiled\" method wait work", cpus[1]);
    rig_start(rig, script);
    CPU_ZERO(&allowed);
    CPU_SET(cpus[0], &allowed);
    g_assert_no_errno(sched_setaffinity(rig->pid, sizeof allowed, &allowed));
    rig_end(rig);
    rig_rank_all(rig);
    assert_ran(rig_process(rig, rig->pid, "profiled")->functions, "plain_work", "profiled");
    assert_absent(rig_process(rig, rig->pid, "profiled")->functions, "shapes::*");
}

static void test_every_cpu(Rig *rig)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    const PmonCpus *online = rig->machine->online;
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    /* At most about eight of them, the last included. */
    for (int i = online->len - 1; i >= 0; i -= 1 + online->len / 8) {
        int cpu = pmon_cpus_at(online, i);
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        g_autofree char *script =
            g_strdup_printf("exec taskset -c %d \"$BUILT/profiled\" wait work", cpu);
        rig_start(rig, script);
        rig_end(rig);
        rig_rank_all(rig);
        assert_ran(rig_process(rig, rig->pid, "profiled")->functions, "plain_work", "profiled");
    }
    if (!rig->pid)
        g_test_skip("This process may run on none of the CPUs that were tried.");
}

static void check_phases(Rig *rig, const PmonCode *code, const char *script)
{
    rig_start(rig, script);
    rig_watch(rig, PMON_TARGET_CPUS, code);
    g_autofree char *output = rig_finish(rig);
    g_auto(GStrv) times = g_strsplit(output, "\n", -1);
    const char *names[] = {"major_work", "minor_work"};
    for (int phase = 0; phase < 2; phase++) {
        rig_rank(rig, g_ascii_strtoll(times[phase], NULL, 10),
                 g_ascii_strtoll(times[phase + 1], NULL, 10));
        const PmonRankedGroup *process = rig_process(rig, rig->pid, "two_functions");
        g_assert_cmpstr(function_at(process->functions, 0)->name, ==, names[phase]);
        g_assert_cmpfloat(function_at(process->functions, 0)->share, >, 0.9 * process->share);
    }
}

static void test_phases(Rig *rig)
{
    check_phases(rig, NULL, RUN("-p 400"));
}

static void test_fault_phases(Rig *rig)
{
    check_phases(rig, &page_faults, RUN("-p -f 20000"));
}

static void test_faults(Rig *rig)
{
    rig_start(rig, RUN("-f 40000"));
    rig_watch(rig, PMON_TARGET_COMMAND, &page_faults);
    rig_end(rig);
    assert_three_to_one(rig_rank_all(rig)->functions, 100);
    g_assert_false(rig->ranking->by_cpu_time);
    g_assert_cmpfloat_with_epsilon(rig->ranking->weight, 40000, 400);
}

static void test_burst_after_quiet(Rig *rig)
{
    rig_start(rig, "cp \"$BUILT/../workloads/two_functions\" small; \"$BUILT/profiled\" wait; "
                   "\"$BUILT/../workloads/two_functions\" -f 30000; sleep 0.3; "
                   "exec ./small -f 8000");
    rig_watch(rig, PMON_TARGET_PROCESS, &page_faults);
    rig_end(rig);
    rig_rank_all(rig);
    const PmonRankedGroup *small = rig_process(rig, rig->pid, "small");
    double faults_per_point = rig->ranking->weight / 100;
    g_assert_cmpstr(function_at(small->functions, 0)->name, ==, "major_work");
    g_assert_cmpfloat_with_epsilon(function_at(small->functions, 0)->share * faults_per_point, 6000,
                                   400);
    g_assert_cmpfloat_with_epsilon(function_at(small->functions, 1)->share * faults_per_point, 2000,
                                   400);
}

static void test_pause(Rig *rig)
{
    rig_start(rig, "exec \"$BUILT/profiled\" wait fork work wait method wait vdso");
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    pmon_profiler_pause(rig->profiler);
    g_assert_true(rig_sampling(rig).paused);
    g_assert_false(rig_rank_all(rig)->incomplete);
    rig_step(rig);
    pmon_profiler_resume(rig->profiler);
    gint64 resumed_ns = rig_now(rig);
    rig_end(rig);

    g_assert_true(rig_rank_all(rig)->incomplete);
    assert_ran(rig->ranking->functions, "plain_work", "profiled");
    assert_absent(rig->ranking->functions, "shapes::*");
    assert_ran(rig->ranking->functions, "*", "[vdso]");
    g_assert_false(rig_rank(rig, resumed_ns, PMON_SAMPLES_END)->incomplete);
    g_assert_true(rig_rank(rig, 1, 2)->incomplete);
    g_assert_cmpuint(rig->ranking->samples, ==, 0);
}

static void keep_result(GObject *source, GAsyncResult *result, gpointer kept)
{
    *(GAsyncResult **)kept = g_object_ref(result);
}

static void await(GAsyncResult **result)
{
    while (!*result)
        g_main_context_iteration(NULL, TRUE);
}

static void test_async(Rig *rig)
{
    rig_start(rig, "exec \"$BUILT/profiled\" wait work wait");
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    g_autoptr(GAsyncResult) first = NULL;
    g_autoptr(GAsyncResult) second = NULL;
    pmon_profiler_settle_async(rig->profiler, NULL, keep_result, &first);
    pmon_profiler_settle_async(rig->profiler, NULL, keep_result, &second);
    await(&second);
    g_assert_true(pmon_profiler_settle_finish(first, NULL));
    g_assert_true(pmon_profiler_settle_finish(second, NULL));
    pmon_profiler_take(rig->profiler, pmon_samples_sink(rig->samples));
    g_autoptr(PmonRanking) ranking =
        pmon_samples_rank(rig->samples, PMON_SAMPLES_START, PMON_SAMPLES_END);
    assert_ran(ranking->functions, "plain_work", "profiled");
    rig_end(rig);
}

static void test_async_beside_blocking(Rig *rig)
{
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    g_autoptr(GAsyncResult) result = NULL;
    pmon_profiler_settle_async(rig->profiler, NULL, keep_result, &result);
    pmon_profiler_settle(rig->profiler);
    await(&result);
    g_assert_true(pmon_profiler_settle_finish(result, NULL));
}

static void test_freed_while_settling(Rig *rig)
{
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    g_autoptr(GAsyncResult) result = NULL;
    pmon_profiler_settle_async(rig->profiler, NULL, keep_result, &result);
    g_clear_pointer(&rig->profiler, pmon_profiler_free);
    await(&result);
    g_autoptr(GError) error = NULL;
    g_assert_false(pmon_profiler_settle_finish(result, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void test_after_the_profiler(Rig *rig)
{
    rig_start(rig, "cp \"$BUILT/profiled\" program; exec ./program wait work wait method");
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    gint64 between_ns = rig_now(rig);
    rig_end(rig);
    guint64 samples = rig_rank_all(rig)->samples;
    g_clear_pointer(&rig->profiler, pmon_profiler_free);
    g_assert_true(rig_shell(rig, "rm program"));

    g_assert_cmpuint(rig_rank_all(rig)->samples, ==, samples);
    assert_ran(rig_rank(rig, PMON_SAMPLES_START, between_ns)->functions, "plain_work", "program");
    assert_absent(rig->ranking->functions, "shapes::*");
    assert_ran(rig_rank(rig, between_ns, PMON_SAMPLES_END)->functions, "shapes::*", "program");
    g_assert_cmpstr(rig->ranking->caveat, ==, NULL);
}

static void test_sink_that_joins_late(Rig *rig)
{
    rig_start(rig, "exec \"$BUILT/profiled\" wait work wait work");
    gint64 early_ns = rig_now(rig);
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    rig_rank_all(rig);
    g_autoptr(PmonSamples) late = rig->samples = pmon_samples_new();
    rig_end(rig);
    g_assert_cmpstr(rig_rank_all(rig)->caveat, ==, NULL);
    assert_ran(rig_process(rig, rig->pid, "profiled")->functions, "plain_work", "profiled");
    g_assert_true(rig_rank(rig, early_ns, PMON_SAMPLES_END)->incomplete);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    rig_add("/shares/command", test_command);
    rig_add("/shares/cpus", test_cpus);
    rig_add("/shares/only-watched-cpus", test_only_watched_cpus);
    rig_add("/shares/every-cpu", test_every_cpu);
    rig_add("/shares/phases", test_phases);
    rig_add("/shares/fault-phases", test_fault_phases);
    rig_add("/shares/faults", test_faults);
    rig_add("/shares/burst-after-quiet", test_burst_after_quiet);
    rig_add("/shares/pause", test_pause);
    rig_add("/shares/async", test_async);
    rig_add("/shares/async-beside-blocking", test_async_beside_blocking);
    rig_add("/shares/freed-while-settling", test_freed_while_settling);
    rig_add("/shares/after-the-profiler", test_after_the_profiler);
    rig_add("/shares/sink-that-joins-late", test_sink_that_joins_late);
    return g_test_run();
}
