/* What /proc tells about a real child. */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/install.h"
#include "host/process.h"
#include "host/threads.h"

#define ODD_NAME "a) b (\xff"

/* Returns once the child, which is this program again, has its name. */
static pid_t start_child(const char *argument)
{
    g_autofree char *program = pmon_own_executable();
    const char *argv[] = {program, "child", argument, NULL};
    GPid pid;
    int output;
    g_assert_true(g_spawn_async_with_pipes(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                           NULL, NULL, &pid, NULL, &output, NULL, NULL));
    char byte;
    g_assert_cmpint(read(output, &byte, 1), ==, 1);
    close(output);
    return pid;
}

static int be_child(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, ODD_NAME);
    return write(STDOUT_FILENO, "\n", 1) != 1 || pause();
}

static void end_child(pid_t pid)
{
    kill(pid, SIGKILL);
    g_assert_cmpint(waitpid(pid, NULL, 0), ==, pid);
}

static const PmonListedProcess *find(const GArray *processes, pid_t pid)
{
    for (guint i = 0; i < processes->len; i++) {
        if (g_array_index(processes, PmonListedProcess, i).pid == pid)
            return &g_array_index(processes, PmonListedProcess, i);
    }
    return NULL;
}

static void test_facts(void)
{
    guint64 before = pmon_process_clock();
    pid_t pid = start_child(NULL);
    PmonProcessFacts facts;
    g_assert_true(pmon_process_facts(pid, &facts));
    g_assert_cmpstr(facts.name, ==, ODD_NAME);
    g_assert_cmpint(facts.parent, ==, getpid());
    g_assert_cmpuint(facts.started, >=, before);
    g_assert_cmpuint(facts.started, <=, pmon_process_clock());
    end_child(pid);
    g_assert_false(pmon_process_facts(pid, &facts));
}

static void test_list(void)
{
    g_autofree char *filler = g_strnfill(1000, 'x');
    g_autofree char *argument = g_strconcat("two\nlines\xff", filler, NULL);
    pid_t pid = start_child(argument);
    g_autoptr(GArray) processes = pmon_list_processes();
    end_child(pid);
    const PmonListedProcess *child = find(processes, pid);
    g_assert_nonnull(child);
    g_assert_cmpstr(child->name, ==, "a) b (\uFFFD");
    g_assert_nonnull(strstr(child->command, " child two lines\uFFFDx"));
    g_assert_cmpuint(g_utf8_strlen(child->command, -1), <=, 300);
    g_assert_null(find(processes, getpid()));
}

int main(int argc, char **argv)
{
    if (!g_strcmp0(argv[1], "child"))
        return be_child();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/facts", test_facts);
    g_test_add_func("/process/list", test_list);
    return g_test_run();
}
