/* Function names for real processes, in each way that their code can be hard to find. */
#include <glib/gstdio.h>

#include "rig.h"

#define SPLIT_DEBUG_FILE                                                                           \
    "mkdir .debug; objcopy --only-keep-debug program .debug/program.debug; "                       \
    "objcopy --strip-all --add-gnu-debuglink=.debug/program.debug program; "

static const GPtrArray *profile(Rig *rig, const char *script)
{
    g_assert_true(rig_profile(rig, PMON_TARGET_PROCESS, script));
    return rig->ranking->functions;
}

/* For files that go when the process does: ranks while it stands at its second "wait". */
static const GPtrArray *profile_alive(Rig *rig, const char *script)
{
    rig_start(rig, script);
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    rig_rank_all(rig);
    rig_end(rig);
    return rig_rank_all(rig)->functions;
}

static gboolean has_namespaces(Rig *rig)
{
    if (rig_shell(rig, "unshare -Urmpf mount -t tmpfs none /tmp"))
        return TRUE;
    g_test_skip("This user cannot make namespaces.");
    return FALSE;
}

static void test_running_program(Rig *rig)
{
    const GPtrArray *functions = profile(
        rig, "exec \"$BUILT/profiled\" wait work method vdso library \"$BUILT/libprofiled.so\"");
    assert_ran(functions, "plain_work", "profiled");
    assert_ran(functions, "shapes::Circle::draw(int)", "profiled");
    assert_ran(functions, "library_work", "libprofiled.so");
    assert_ran(functions, "*", "[vdso]");
}

static void test_threads(Rig *rig)
{
    const GPtrArray *functions =
        profile(rig, "exec \"$BUILT/profiled\" thread wait work thread method");
    assert_ran(functions, "plain_work", "profiled");
    assert_ran(functions, "shapes::*", "profiled");
    g_assert_cmpuint(rig->ranking->processes->len, ==, 1);
}

static void test_kernel(Rig *rig)
{
    const GPtrArray *functions = profile(rig, "exec \"$BUILT/profiled\" wait kernel");
    assert_ran(functions, "*", "[kernel]");
    if (rig_shell(rig, "grep -qv '^00000000' /proc/kallsyms"))
        g_assert_cmpuint(rig_samples(functions, "[kernel]", "*"), <, rig->ranking->samples / 2);
}

static void test_fork_and_exec(Rig *rig)
{
    profile(rig, "exec \"$BUILT/profiled_one\" wait fork work \"$BUILT/profiled_two\" work");
    const PmonRankedGroup *before = rig_process(rig, 0, "profiled_one");
    const PmonRankedGroup *after = rig_process(rig, before->pid, "profiled_two");
    g_assert_cmpint(before->pid, !=, rig->pid);
    assert_ran(before->functions, "first_work", "profiled_one");
    assert_absent(before->functions, "other_work");
    assert_ran(after->functions, "other_work", "profiled_two");
    assert_absent(after->functions, "first_work");
}

static void test_reused_pid(Rig *rig)
{
    if (!rig_profile(rig, PMON_TARGET_PROCESS,
                     "exec \"$BUILT/profiled_one\" wait reuse \"$BUILT/profiled_two\"")) {
        g_test_skip("This user cannot choose a process ID.");
        return;
    }
    const PmonRankedGroup *second = rig_process(rig, 0, "profiled_two");
    assert_ran(second->functions, "other_work", "profiled_two");
    assert_absent(second->functions, "first_work");
    assert_ran(rig_process(rig, second->pid, "profiled_one")->functions, "first_work", "*");
}

static void test_debug_link(Rig *rig)
{
    assert_ran(profile(rig, "cp \"$BUILT/profiled\" program; " SPLIT_DEBUG_FILE
                            "exec ./program wait work"),
               "plain_work", "program");
}

static void test_debug_link_by_checksum(Rig *rig)
{
    g_assert_true(rig_shell(rig, "cp \"$BUILT/profiled_no_id\" program; " SPLIT_DEBUG_FILE));
    assert_ran(profile(rig, "exec ./program wait work"), "plain_work", "program");
    assert_absent(profile(rig, "echo >> .debug/program.debug; exec ./program wait work"),
                  "plain_work");
}

static void test_wrong_debug_file(Rig *rig)
{
    const GPtrArray *functions =
        profile(rig, "cp \"$BUILT/profiled_one\" program; " SPLIT_DEBUG_FILE
                     "cp \"$BUILT/profiled_two\" .debug/program.debug; exec ./program wait work");
    assert_ran(functions, "program+0x*", "program");
    assert_absent(functions, "*_work");
}

static void test_debug_file_by_build_id(Rig *rig)
{
    if (!has_namespaces(rig))
        return;
    if (!g_file_test("/usr/lib/debug", G_FILE_TEST_IS_DIR)) {
        g_test_skip("There is no /usr/lib/debug to mount over.");
        return;
    }
    assert_ran(profile_alive(
                   rig,
                   "objcopy --strip-all \"$BUILT/profiled\" program; "
                   "id=$(readelf -n program | sed -n 's|.*Build ID: \\(..\\)|\\1/|p'); "
                   "mkdir -p \"debug/.build-id/${id%/*}\"; "
                   "objcopy --only-keep-debug \"$BUILT/profiled\" \"debug/.build-id/$id.debug\"; "
                   "exec unshare -Urm sh -ec "
                   "'mount --bind debug /usr/lib/debug; exec ./program wait work wait'"),
               "plain_work", "program");
}

static void test_missing_symbol(Rig *rig)
{
    const GPtrArray *functions = profile(
        rig, "objcopy -N plain_work \"$BUILT/profiled\" program; exec ./program wait work method");
    assert_ran(functions, "program+0x*", "program");
    assert_ran(functions, "shapes::*", "program");
}

static void test_replaced_before_sampling(Rig *rig)
{
    rig_start(rig, "cp \"$BUILT/profiled_one\" program; exec ./program wait work wait");
    g_assert_true(rig_shell(rig, "rm program; cp \"$BUILT/profiled_two\" program"));
    rig_watch(rig, PMON_TARGET_PROCESS, NULL);
    rig_step(rig);
    assert_ran(rig_rank_all(rig)->functions, "first_work", "program");
    assert_absent(rig->ranking->functions, "other_work");
    rig_end(rig);
}

static void test_overwritten_between_runs(Rig *rig)
{
    rig_start(rig, "cp \"$BUILT/profiled_one\" program; ./program wait work wait; "
                   "cp \"$BUILT/profiled_two\" program; ./program work wait; rm program");
    rig_watch(rig, PMON_TARGET_CPUS, NULL);
    for (int run = 0; run < 2; run++) {
        rig_step(rig);
        rig_rank_all(rig);
    }
    rig_end(rig);
    assert_ran(rig_rank_all(rig)->functions, "first_work", "program");
    assert_ran(rig->ranking->functions, "other_work", "program");
}

static void test_mount_namespace(Rig *rig)
{
    if (!has_namespaces(rig))
        return;
    const GPtrArray *functions = profile_alive(
        rig, "mkdir bin; cp \"$BUILT/profiled_two\" bin/program; exec unshare -Urm sh -ec '"
             "mount -t tmpfs none bin; cp \"$BUILT/profiled_one\" bin/program; "
             "cp \"$BUILT/libprofiled.so\" bin; "
             "exec bin/program wait work library bin/libprofiled.so wait'");
    assert_ran(functions, "first_work", "program");
    assert_ran(functions, "library_work", "libprofiled.so");
    assert_absent(functions, "other_work");
}

static void test_jit(Rig *rig)
{
    profile_alive(rig, "exec \"$BUILT/profiled\" wait jit 'LazyCompile:*fib app.js:1' wait");
    g_autofree char *map = g_strdup_printf("/tmp/perf-%d.map", rig->pid);
    g_assert_no_errno(g_unlink(map));
    assert_ran(rig_rank_all(rig)->functions, "fib", "[jit]");
}

static void test_stale_jit_map(Rig *rig)
{
    const GPtrArray *functions =
        profile(rig, "echo '1 7fffffffffffffff stale' > /tmp/perf-$$.map; "
                     "touch -d yesterday /tmp/perf-$$.map; exec \"$BUILT/profiled\" wait jit ''");
    g_autofree char *map = g_strdup_printf("/tmp/perf-%d.map", rig->pid);
    g_assert_no_errno(g_unlink(map));
    assert_ran(functions, "[jit]+0x*", "[jit]");
    assert_absent(functions, "stale");
}

static void test_jit_in_container(Rig *rig)
{
    if (!has_namespaces(rig))
        return;
    assert_ran(profile_alive(rig,
                             "cp \"$BUILT/profiled\" .; \"$BUILT/profiled\" wait; "
                             "exec unshare -Urmpf sh -ec "
                             "'mount -n -c -t tmpfs none /tmp; exec ./profiled jit inner wait'"),
               "inner", "[jit]");
}

static void test_untrusted_names(Rig *rig)
{
    profile(rig, "name=$(printf 'a\\033[2J\\377'); cp \"$BUILT/profiled\" \"$name\"; "
                 "exec \"./$name\" wait work rename \"b$name\" method");
    g_assert_cmpuint(rig->ranking->processes->len, ==, 1);
    assert_ran(rig_process(rig, rig->pid, "ba\uFFFD[2J\uFFFD")->functions, "plain_work",
               "a\uFFFD[2J\uFFFD");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    rig_add("/names/running-program", test_running_program);
    rig_add("/names/threads", test_threads);
    rig_add("/names/kernel", test_kernel);
    rig_add("/names/fork-and-exec", test_fork_and_exec);
    rig_add("/names/reused-pid", test_reused_pid);
    rig_add("/names/debug-link", test_debug_link);
    rig_add("/names/debug-link-by-checksum", test_debug_link_by_checksum);
    rig_add("/names/wrong-debug-file", test_wrong_debug_file);
    rig_add("/names/debug-file-by-build-id", test_debug_file_by_build_id);
    rig_add("/names/missing-symbol", test_missing_symbol);
    rig_add("/names/replaced-before-sampling", test_replaced_before_sampling);
    rig_add("/names/overwritten-between-runs", test_overwritten_between_runs);
    rig_add("/names/mount-namespace", test_mount_namespace);
    rig_add("/names/jit", test_jit);
    rig_add("/names/stale-jit-map", test_stale_jit_map);
    rig_add("/names/jit-in-container", test_jit_in_container);
    rig_add("/names/untrusted-names", test_untrusted_names);
    return g_test_run();
}
