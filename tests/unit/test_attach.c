#include <errno.h>

#include "host/perf.h"

static pid_t asked_pid;
static int asked_cpu;

static int note_open(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                     int group)
{
    asked_pid = pid;
    asked_cpu = cpu;
    return -ENOENT;
}

/* Such as "1:0 5:0": each CPU with its entity. On this machine, CPUs N and N + 4 share a core. */
static void assert_entities(const char *list, PmonSplit split, const char *expected)
{
    g_autoptr(PmonHost) host =
        pmon_host_new(g_test_get_filename(G_TEST_BUILT, "machines", "skylake", NULL), NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse(list);
    g_autoptr(GArray) points = pmon_target_attach_points(
        &(PmonTarget){.kind = PMON_TARGET_CPUS, .cpus = cpus}, machine, split);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < points->len; i++) {
        PmonAttachPoint point = g_array_index(points, PmonAttachPoint, i);
        g_assert_cmpint(point.kind, ==, PMON_ATTACH_CPU);
        g_string_append_printf(text, "%s%d:%u", i ? " " : "", point.cpu, point.entity);
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_cpus_are_shared_out_among_entities(void)
{
    assert_entities("1,3,4,5", PMON_SPLIT_NONE, "1:0 3:0 4:0 5:0");
    assert_entities("1,3,4,5", PMON_SPLIT_PER_CPU, "1:0 3:1 4:2 5:3");
    assert_entities("1,3,4,5", PMON_SPLIT_PER_CORE, "1:0 3:1 4:2 5:0");
}

static void test_a_program_is_one_point(void)
{
    const struct {
        PmonTarget target;
        PmonAttachPoint expected;
    } cases[] = {
        {{.kind = PMON_TARGET_THREAD}, PMON_AT_THREAD(0)},
        {{.kind = PMON_TARGET_PROCESS, .pid = 42}, PMON_AT_PROCESS(42)},
        {{.kind = PMON_TARGET_COMMAND, .pid = 42}, PMON_AT_PROCESS(42)},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) points =
            pmon_target_attach_points(&cases[i].target, NULL, PMON_SPLIT_PER_CPU);
        g_assert_cmpuint(points->len, ==, 1);
        g_assert_true(
            pmon_attach_same_place(g_array_index(points, PmonAttachPoint, 0), cases[i].expected));
    }
}

static void test_what_the_kernel_is_asked(void)
{
    const struct {
        PmonAttachPoint at;
        pid_t pid, stand_in_pid;
        int cpu;
    } cases[] = {
        {PMON_AT_CPU(0), -1, -1, 0},
        {PMON_AT_UNCORE(3), -1, -1, 3},
        {PMON_AT_PROCESS(42), 42, 0, -1},
        {PMON_AT_THREAD(0), 0, 0, -1},
        {PMON_AT_THREAD_ON_CPU(42, 0), 42, 0, 0},
    };
    PmonKernel kernel = {.open = note_open};
    g_autoptr(PmonHost) host = pmon_host_new(NULL, &kernel);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_cmpint(pmon_perf_open(host, &(struct perf_event_attr){0}, cases[i].at, -1), ==,
                        -ENOENT);
        g_assert_cmpint(asked_pid, ==, cases[i].pid);
        g_assert_cmpint(asked_cpu, ==, cases[i].cpu);
        g_assert_cmpint(pmon_perf_validate(host, &(PmonCode){0}, 1, cases[i].at), ==, -ENOENT);
        g_assert_cmpint(asked_pid, ==, cases[i].stand_in_pid);
        g_assert_cmpint(asked_cpu, ==, cases[i].cpu);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/attach/cpus", test_cpus_are_shared_out_among_entities);
    g_test_add_func("/attach/program", test_a_program_is_one_point);
    g_test_add_func("/attach/kernel", test_what_the_kernel_is_asked);
    return g_test_run();
}
