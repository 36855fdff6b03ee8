#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/threads.h"

static pid_t start_child(void)
{
    pid_t pid = fork();
    g_assert_cmpint(pid, >=, 0);
    if (pid == 0)
        _exit(pause());
    return pid;
}

static void end_child(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static gboolean holds(const GArray *threads, pid_t thread)
{
    gboolean found = FALSE;
    for (guint i = 0; i < threads->len; i++)
        found |= g_array_index(threads, PmonThread, i).id == thread;
    return found;
}

static void test_later_children_belong_to_a_program(void)
{
    pid_t earlier = start_child();
    guint64 since = pmon_process_clock() + 1;
    while (pmon_process_clock() < since)
        g_usleep(1000);
    pid_t later = start_child();

    PmonTarget target = {PMON_TARGET_PROCESS, .pid = getpid()};
    g_autoptr(GArray) alone = pmon_target_threads(&target);
    target.children_since = since;
    g_autoptr(GArray) family = pmon_target_threads(&target);
    end_child(earlier);
    end_child(later);
    g_assert_true(holds(alone, getpid()) && holds(family, getpid()));
    g_assert_false(holds(alone, later));
    g_assert_true(holds(family, later));
    g_assert_false(holds(family, earlier));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/threads/later-children", test_later_children_belong_to_a_program);
    return g_test_run();
}
