/* Snapshots on a kernel whose clock can be put to sleep. */
#include "feed/context.h"
#include "monitor/meter.h"

static gint64 asleep_ns;

static gint64 scripted_asleep(PmonKernel *kernel)
{
    return asleep_ns;
}

static void take_later(const PmonMeter *meter, PmonSnapshot *snapshot)
{
    g_usleep(1);
    pmon_meter_take_snapshot(meter, snapshot);
}

static void test_suspend(void)
{
    PmonKernel kernel = *pmon_kernel_real();
    kernel.asleep_ns = scripted_asleep;
    g_autoptr(PmonContext) context =
        pmon_context_new(&(PmonContextOptions){.kernel = &kernel}, NULL);
    const char *specs[] = {"os.paging.major-faults", NULL};
    g_autoptr(PmonMeter) meter =
        pmon_meter_new(context->catalog, &(PmonRequest){specs, {PMON_TARGET_THREAD}});
    g_autofree PmonSnapshot *first = pmon_meter_new_snapshot(meter);
    g_autofree PmonSnapshot *second = pmon_meter_new_snapshot(meter);
    take_later(meter, first);
    take_later(meter, second);
    g_assert_cmpfloat(pmon_meter_cell(meter, 0, 0, first, second).value, >=, 0);

    asleep_ns += PMON_NS_PER_S;
    take_later(meter, second);
    PmonCell cell = pmon_meter_cell(meter, 0, 0, first, second);
    g_assert_true(isnan(cell.value));
    g_assert_cmpstr(pmon_reason_text(cell.verdict.reason), ==, "The machine was suspended.");

    take_later(meter, first);
    g_assert_cmpfloat(pmon_meter_cell(meter, 0, 0, second, first).value, >=, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/snapshot/suspend", test_suspend);
    return g_test_run();
}
