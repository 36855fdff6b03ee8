#include "host/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/resources.h"

static int spawn(pid_t *pid, const char *name, int socket)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn(pid, "/proc/self/exe", &files, &attributes,
                            (char *[]){(char *)name, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

PmonVerdict pmon_worker_start(PmonWorker *worker, const char *name)
{
    int ends[2] = {-1, -1};
    int error = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)
                    ? errno
                    : spawn(&worker->pid, name, ends[1]);
    close(ends[1]);
    worker->socket = ends[0];
    if (!error)
        return PMON_VERDICT_OK;
    close(ends[0]);
    worker->pid = 0;
    PmonVerdict shortage =
        error == EAGAIN ? pmon_verdict(PMON_REASON_THREAD_LIMIT) : pmon_resources_explain(error);
    return shortage.reason ? shortage : pmon_verdict(PMON_REASON_NO_WORKER, g_strerror(error));
}

void pmon_worker_stop(PmonWorker *worker)
{
    if (!worker->pid)
        return;
    kill(worker->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
    close(worker->socket);
    worker->pid = 0;
}

gint64 pmon_worker_cpu_us(const PmonWorker *worker)
{
    clockid_t clock;
    struct timespec time = {0};
    if (!clock_getcpuclockid(worker->pid, &clock))
        clock_gettime(clock, &time);
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

/* What RLIMIT_DATA already counts, which under a sanitizer is terabytes. */
static rlim_t data_bytes(void)
{
    static const char key[] = "\nVmData:";
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/self/status", &text, NULL, NULL);
    const char *line = text ? strstr(text, key) : NULL;
    return line ? g_ascii_strtoull(line + strlen(key), NULL, 10) << 10 : 0;
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(limit.rlim_cur, value);
    setrlimit(resource, &limit);
}

gboolean pmon_worker_enter(char **argv, const char *name, gsize max_bytes)
{
    if (g_strcmp0(argv[0], name) != 0)
        return FALSE;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, name);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_DATA, data_bytes() + max_bytes);
    return TRUE;
}
