#include "host/program.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/placement.h"
#include "host/signals.h"
#include "host/threads.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/reason.h"

#define STATUS_NOT_FOUND 127
#define STATUS_NOT_RUNNABLE 126
#define STATUS_SIGNAL_BASE 128
/* Before Linux 6.9, nothing tells of a thread's end. */
#define LOOK_FOR_END_MS 100

struct PmonProgram {
    pid_t pid;
    char *name;
    GArray *tasks; /* of PmonTask; NULL for one process */
    int pidfd;     /* -1 with tasks */
    int gate;      /* to the child that waits; -1 once it is released */
    gboolean is_unreaped;
    int status;
    guint64 chosen_at;
    gboolean has_all_children;
    guint end_watch;
    GSourceOnceFunc on_end;
    gpointer on_end_data;
};

static GStrv initial_environment;

void pmon_program_remember_start(void)
{
    initial_environment = g_get_environ();
}

G_GNUC_NORETURN static void run_child(char *const *argv, int gate)
{
    pmon_signals_restore();
    pmon_placement_restore();
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(STATUS_NOT_RUNNABLE);
    execvpe(argv[0], argv, initial_environment ? initial_environment : environ);
    int error = errno;
    send(gate, &error, sizeof error, MSG_NOSIGNAL);
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE);
}

static gboolean refuse_process(pid_t pid, GError **error)
{
    pid_t owner = pmon_process_of_thread(pid);
    if (owner && owner != pid)
        return pmon_fail(error,
                         _("There is no process %d. That is a thread of process %d: use -t."), pid,
                         owner);
    return pmon_fail(error, _("There is no process %d."), pid);
}

/* Takes @name. */
static PmonProgram *program_new(pid_t pid, char *name, int gate, GError **error)
{
    g_autoptr(PmonProgram) program = g_new(PmonProgram, 1);
    *program = (PmonProgram){.pid = pid,
                             .name = name,
                             .pidfd = syscall(SYS_pidfd_open, pid, 0),
                             .gate = gate,
                             .is_unreaped = gate >= 0,
                             .chosen_at = pmon_process_clock()};
    if (program->pidfd >= 0)
        return g_steal_pointer(&program);
    if (errno == ESRCH || errno == EINVAL || errno == ENOENT)
        refuse_process(pid, error);
    else
        pmon_fail(error, _("Cannot follow process %d: %s."), pid, g_strerror(errno));
    return NULL;
}

PmonProgram *pmon_program_prepare(char *const *argv, GError **error)
{
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
    if (pid == 0) {
        close(ends[0]);
        run_child(argv, ends[1]);
    }
    if (pid < 0) {
        if (errno == EAGAIN)
            pmon_fail(error, _("Cannot run %s. %s"), argv[0],
                      pmon_reason_text(pmon_verdict(PMON_REASON_THREAD_LIMIT).reason));
        else
            pmon_fail(error, _("Cannot run %s: %s."), argv[0], g_strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    return pid < 0 ? NULL : program_new(pid, g_filename_display_basename(argv[0]), ends[0], error);
}

static gboolean read_facts(PmonTask task, PmonProcessFacts *facts)
{
    return task.tid ? pmon_thread_facts(pmon_process_thread(task.pid, task.tid), facts)
                    : pmon_process_facts(task.pid, facts);
}

/* One that began after @chosen_at has only the same number. */
static gboolean runs(PmonTask task, guint64 chosen_at)
{
    PmonProcessFacts facts = {0};
    read_facts(task, &facts);
    if (facts.started > chosen_at)
        return FALSE;
    return task.tid ? pmon_process_has_thread(task.pid, task.tid) && !facts.has_ended
                    : !pmon_process_has_ended(task.pid);
}

static GArray *find_tasks(const PmonProgramChoice *choice, guint64 chosen_at, GError **error)
{
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(PmonTask));
    for (guint i = 0; i < choice->ids->len; i++) {
        pid_t id = g_array_index(choice->ids, pid_t, i);
        PmonTask task = {.pid = id};
        if (choice->are_threads)
            task = (PmonTask){.pid = pmon_process_of_thread(id), .tid = id};
        if (task.pid && runs(task, chosen_at)) {
            g_array_append_val(tasks, task);
        } else if (!choice->chosen_at || (i + 1 == choice->ids->len && !tasks->len)) {
            choice->are_threads ? pmon_fail(error, _("There is no thread %d."), id)
                                : refuse_process(id, error);
            return NULL;
        }
    }
    return g_steal_pointer(&tasks);
}

PmonProgram *pmon_program_new(const PmonProgramChoice *choice, GError **error)
{
    if (choice->command)
        return pmon_program_prepare(choice->command, error);
    guint64 chosen_at = choice->chosen_at ? choice->chosen_at : pmon_process_clock();
    gboolean is_lone = choice->ids->len == 1 && !choice->are_threads && !choice->chosen_at;
    GArray *tasks = is_lone ? NULL : find_tasks(choice, chosen_at, error);
    if (!is_lone && !tasks)
        return NULL;
    PmonTask first = tasks ? g_array_index(tasks, PmonTask, 0)
                           : (PmonTask){.pid = g_array_index(choice->ids, pid_t, 0)};
    PmonProcessFacts facts = {0};
    read_facts(first, &facts);
    PmonProgram listed = {.pid = first.pid,
                          .name = pmon_printable(facts.name),
                          .tasks = tasks,
                          .pidfd = -1,
                          .gate = -1};
    PmonProgram *program =
        tasks ? g_memdup2(&listed, sizeof listed) : program_new(first.pid, listed.name, -1, error);
    if (program) {
        program->chosen_at = chosen_at;
        program->has_all_children = choice->with_children;
    }
    return program;
}

static void on_reaped(GPid pid, int status, gpointer data)
{
    g_spawn_close_pid(pid);
}

void pmon_program_free(PmonProgram *program)
{
    g_clear_handle_id(&program->end_watch, g_source_remove);
    g_clear_pointer(&program->tasks, g_array_unref);
    if (program->gate >= 0) {
        shutdown(program->gate, SHUT_RDWR);
        close(program->gate);
        pmon_program_wait(program);
    } else if (program->is_unreaped) {
        g_child_watch_add(program->pid, on_reaped, NULL);
    }
    if (program->pidfd >= 0)
        close(program->pidfd);
    g_free(program->name);
    g_free(program);
}

gboolean pmon_program_release(PmonProgram *program, GError **error)
{
    if (program->gate < 0)
        return TRUE;
    int failure = 0;
    send(program->gate, "", 1, MSG_NOSIGNAL);
    /* A successful exec closes the other end. */
    gboolean failed = TEMP_FAILURE_RETRY(read(program->gate, &failure, sizeof failure)) > 0;
    close(program->gate);
    program->gate = -1;
    return !failed || pmon_fail(error, _("Cannot run %s: %s."), program->name, g_strerror(failure));
}

PmonTarget pmon_program_target(const PmonProgram *program)
{
    return (PmonTarget){
        program->gate >= 0 ? PMON_TARGET_COMMAND : PMON_TARGET_PROCESS, .pid = program->pid,
        .children_since = program->has_all_children ? PMON_ALL_CHILDREN : program->chosen_at,
        .tasks = program->tasks};
}

char *pmon_program_describe_left_out(const PmonProgram *program)
{
    PmonTarget target = pmon_program_target(program);
    guint count = pmon_target_count_left_out(&target);
    if (!count)
        return NULL;
    return g_strdup_printf(
        g_dngettext(
            GETTEXT_PACKAGE,
            "%u child process that already runs is left out. Add --children to include it.",
            "%u child processes that already run are left out. Add --children to include them.",
            count),
        count);
}

guint64 pmon_program_chosen_at(const PmonProgram *program)
{
    return program->chosen_at;
}

const char *pmon_program_name(const PmonProgram *program)
{
    return program->name;
}

gboolean pmon_program_has_ended(const PmonProgram *program)
{
    if (!program->tasks)
        return poll(&(struct pollfd){.fd = program->pidfd, .events = POLLIN}, 1, 0) > 0;
    for (guint i = 0; i < program->tasks->len; i++) {
        if (runs(g_array_index(program->tasks, PmonTask, i), program->chosen_at))
            return FALSE;
    }
    return TRUE;
}

static gboolean look_for_end(gpointer data)
{
    PmonProgram *program = data;
    if (!pmon_program_has_ended(program))
        return G_SOURCE_CONTINUE;
    program->end_watch = 0;
    program->on_end(program->on_end_data);
    return G_SOURCE_REMOVE;
}

static gboolean on_pidfd(int fd, GIOCondition condition, gpointer program)
{
    return look_for_end(program);
}

void pmon_program_on_end(PmonProgram *program, GSourceOnceFunc func, gpointer data)
{
    program->on_end = func;
    program->on_end_data = data;
    program->end_watch = program->tasks ? g_timeout_add(LOOK_FOR_END_MS, look_for_end, program)
                                        : g_unix_fd_add(program->pidfd, G_IO_IN, on_pidfd, program);
}

void pmon_program_signal(PmonProgram *program, int number)
{
    if (!program->is_unreaped)
        return;
    kill(program->pid, number);
    kill(program->pid, SIGCONT);
}

int pmon_program_wait(PmonProgram *program)
{
    int status;
    if (program->is_unreaped && TEMP_FAILURE_RETRY(waitpid(program->pid, &status, 0)) > 0)
        program->status =
            WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    program->is_unreaped = FALSE;
    return program->status;
}
