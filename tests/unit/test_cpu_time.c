/* Busy time when the kernel's ticks misjudge the work, and its idle clock does not. */
#include <math.h>

#include "model/request.h"
#include "source/cpu_time.h"

#define ROWS 100
#define ROW_NS (100 * PMON_NS_PER_MS)

/* Ticks in each row of ten. */
typedef struct {
    double user, system, idle, steal;
} Load;

typedef struct {
    PmonCpuTime time;
    double ticks[PMON_CPU_FIELDS];
    gint64 now_ns;
    guint64 value;
} Cpu;

static Cpu cpu_new(guint fields)
{
    Cpu cpu = {0};
    pmon_cpu_time_start(&cpu.time, fields, &(PmonCpuSample){0});
    return cpu;
}

/* The row's ticks. The reader is held up for @delay_ns after the line was written. */
static guint64 run_row(Cpu *cpu, Load load, gint64 delay_ns)
{
    cpu->ticks[PMON_CPU_USER] += load.user;
    cpu->ticks[PMON_CPU_SYSTEM] += load.system;
    cpu->ticks[PMON_CPU_IDLE] += load.idle;
    cpu->ticks[PMON_CPU_STEAL] += load.steal;
    cpu->now_ns += ROW_NS;
    PmonCpuSample sample = {.before_ns = cpu->now_ns, .after_ns = cpu->now_ns + delay_ns};
    for (guint field = 0; field < PMON_CPU_FIELDS; field++)
        sample.ticks[field] = floor(cpu->ticks[field]);
    guint64 before = cpu->value;
    cpu->value = pmon_cpu_time_advance(&cpu->time, &sample);
    g_assert_cmpuint(cpu->value, >=, before);
    return cpu->value - before;
}

static void assert_share(guint fields, Load load, double percent)
{
    Cpu cpu = cpu_new(fields);
    for (guint row = 0; row < ROWS; row++)
        run_row(&cpu, load, 0);
    g_assert_cmpfloat_with_epsilon(cpu.value * 10.0 / ROWS, percent, 0.35);
}

static void test_work_in_step_with_the_ticks(void)
{
    Load between_ticks = {.idle = 7.5}, on_ticks = {.user = 7.5, .system = 2.5, .idle = 6.8};
    assert_share(PMON_CPU_BUSY, between_ticks, 25);
    assert_share(PMON_CPU_ALL, between_ticks, 100);
    assert_share(PMON_CPU_BUSY, on_ticks, 32);
    assert_share(PMON_CPU_IN_PROGRAMS, on_ticks, 24);
    assert_share(PMON_CPU_IN_KERNEL, on_ticks, 8);
    assert_share(PMON_CPU_ALL, on_ticks, 100);
}

static void test_what_is_no_error(void)
{
    assert_share(PMON_CPU_BUSY, (Load){.user = 2, .idle = 8, .steal = 1}, 20);
    assert_share(PMON_CPU_BUSY, (Load){.user = 7, .steal = 3}, 70);
    assert_share(PMON_CPU_ALL, (Load){0}, 0);
    Cpu cpu = cpu_new(PMON_CPU_BUSY);
    for (guint row = 0; row < ROWS; row++)
        g_assert_cmpuint(run_row(&cpu, (Load){.idle = 10}, row % 2 * ROW_NS * 9 / 10), ==, 0);
}

static void test_no_error_moves_to_later_rows(void)
{
    Cpu cpu = cpu_new(PMON_CPU_BUSY);
    g_assert_cmpuint(run_row(&cpu, (Load){.idle = 500}, 0), ==, 0);
    g_assert_cmpuint(run_row(&cpu, (Load){.user = 10}, 0), ==, 10);
    g_assert_cmpuint(run_row(&cpu, (Load){.idle = 1}, 0), >=, 5);
    g_assert_cmpuint(run_row(&cpu, (Load){.idle = 10}, 0), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/in-step", test_work_in_step_with_the_ticks);
    g_test_add_func("/no-error", test_what_is_no_error);
    g_test_add_func("/own-rows", test_no_error_moves_to_later_rows);
    return g_test_run();
}
