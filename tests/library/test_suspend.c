/* Snapshots on a kernel whose clock can be put to sleep. */
#include "monitor/snapshot.h"

static gint64 asleep_ns;

static gint64 scripted_asleep(PmonKernel *kernel)
{
    return asleep_ns;
}

static void take_later(const PmonPlan *plan, PmonSnapshot *snapshot)
{
    g_usleep(1);
    pmon_plan_take_snapshot(plan, snapshot);
}

static void test_suspend(void)
{
    PmonKernel kernel = *pmon_kernel_real();
    kernel.asleep_ns = scripted_asleep;
    g_autoptr(PmonHost) host = pmon_host_new(NULL, &kernel);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    g_autoptr(PmonCatalog) catalog = pmon_catalog_new(machine, NULL);
    const char *specs[] = {"os.paging.major-faults", NULL};
    g_autoptr(PmonPlan) plan = pmon_plan_new(catalog, &(PmonRequest){specs, {PMON_TARGET_THREAD}});
    pmon_plan_allocate(plan, G_MAXUINT);
    g_autofree PmonSnapshot *first = pmon_plan_new_snapshot(plan);
    g_autofree PmonSnapshot *second = pmon_plan_new_snapshot(plan);
    take_later(plan, first);
    take_later(plan, second);
    g_assert_cmpfloat(pmon_plan_cell_between(plan, 0, first, second).value, >=, 0);

    asleep_ns += PMON_NS_PER_S;
    take_later(plan, second);
    PmonCell cell = pmon_plan_cell_between(plan, 0, first, second);
    g_assert_true(isnan(cell.value));
    g_assert_cmpstr(pmon_reason_text(cell.verdict.reason), ==, "The machine was suspended.");

    take_later(plan, first);
    g_assert_cmpfloat(pmon_plan_cell_between(plan, 0, second, first).value, >=, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/snapshot/suspend", test_suspend);
    return g_test_run();
}
