#include "host/placement.h"

static void test_only_a_program_of_ours_can_move(void)
{
    PmonKernel *kernel = pmon_kernel_real();
    g_assert_null(kernel->set_affinity);
    pmon_placement_allow_moving();
    g_autoptr(PmonCpus) allowed = kernel->affinity(kernel, 0);
    g_assert_cmpuint(allowed->len, >, 0);
    for (guint i = 0; i < allowed->len; i++) {
        g_autoptr(PmonCpus) one = pmon_cpus_new();
        pmon_cpus_add(one, pmon_cpus_at(allowed, i));
        g_assert_cmpint(kernel->set_affinity(kernel, one), ==, 0);
        g_assert_cmpint(kernel->present_cpu(kernel), ==, pmon_cpus_at(allowed, i));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/placement/moving", test_only_a_program_of_ours_can_move);
    return g_test_run();
}
