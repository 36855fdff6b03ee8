/* What the kernel's records say of processes that lost their events. */
#include <unistd.h>

#include "host/escapes.h"

/* Above any that the kernel gives out. */
#define ENDED_PID (1 << 23)

static gboolean ran(const PmonEscapes *escapes, gint64 from_ns, gint64 to_ns)
{
    return pmon_escapes_during(escapes, from_ns, to_ns).reason != NULL;
}

static void escape(PmonEscapes *escapes, pid_t pid, gint64 time_ns)
{
    pmon_escapes_note_exec(escapes, pid, "sudo", time_ns);
    pmon_escapes_note_exit(escapes, pid);
}

static void test_lasts_from_the_exec_until_the_end_is_seen(void)
{
    PmonEscapes *escapes = pmon_escapes_new();
    escape(escapes, ENDED_PID, 10);
    escape(escapes, getpid(), 50);
    pmon_escapes_check_ends(escapes, 20);
    g_assert_false(ran(escapes, 0, 10));
    g_assert_cmpstr(pmon_escapes_during(escapes, 15, 16).reason->arguments[0], ==, "sudo");
    g_assert_false(ran(escapes, 20, 50));
    g_assert_true(ran(escapes, 1000, 2000));
    pmon_escapes_free(escapes);
}

static void test_needs_whole_records_without_a_mapping(void)
{
    PmonEscapes *escapes = pmon_escapes_new();
    pmon_escapes_note_exec(escapes, ENDED_PID, "true", 1);
    pmon_escapes_note_mapping(escapes, ENDED_PID);
    pmon_escapes_note_exit(escapes, ENDED_PID);
    pmon_escapes_note_exec(escapes, ENDED_PID, "true", 2);
    pmon_escapes_note_loss(escapes, 30);
    pmon_escapes_note_exit(escapes, ENDED_PID);
    escape(escapes, ENDED_PID, 20);
    g_assert_false(ran(escapes, 0, 100));
    escape(escapes, ENDED_PID, 40);
    g_assert_true(ran(escapes, 0, 100));
    pmon_escapes_free(escapes);
}

static void test_none_is_forgotten(void)
{
    PmonEscapes *escapes = pmon_escapes_new();
    for (gint64 time_ns = 10; time_ns < 30000; time_ns += 10) {
        escape(escapes, ENDED_PID, time_ns);
        pmon_escapes_check_ends(escapes, time_ns + 5);
    }
    g_assert_true(ran(escapes, 10, 11));
    g_assert_false(ran(escapes, 29985, 29990));
    pmon_escapes_free(escapes);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/escapes/period", test_lasts_from_the_exec_until_the_end_is_seen);
    g_test_add_func("/escapes/records", test_needs_whole_records_without_a_mapping);
    g_test_add_func("/escapes/many", test_none_is_forgotten);
    return g_test_run();
}
