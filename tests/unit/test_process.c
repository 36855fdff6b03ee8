/* What /proc tells about a real child. */
#include <pthread.h>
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

static gpointer outlive_first_thread(gpointer first)
{
    pthread_join(*(pthread_t *)first, NULL);
    _exit(be_child());
}

static void test_list_has_a_process_without_its_first_thread(void)
{
#ifdef __SANITIZE_THREAD__
    g_test_skip("ThreadSanitizer cannot join a process's first thread");
    return;
#endif
    pid_t pid = start_child("headless");
    g_autoptr(GArray) processes = pmon_list_processes();
    gboolean has_ended = pmon_process_has_ended(pid);
    end_child(pid);
    g_assert_false(has_ended);
    g_assert_nonnull(find(processes, pid));
    g_assert_true(g_str_has_suffix(find(processes, pid)->command, " child headless"));
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[2], "headless")) {
        static pthread_t first;
        first = pthread_self();
        pthread_create(&(pthread_t){0}, NULL, outlive_first_thread, &first);
        pthread_exit(NULL);
    }
    if (!g_strcmp0(argv[1], "child"))
        return be_child();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/process/facts", test_facts);
    g_test_add_func("/process/list", test_list);
    g_test_add_func("/process/headless", test_list_has_a_process_without_its_first_thread);
    return g_test_run();
}
