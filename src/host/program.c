#include "host/program.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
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

struct PmonProgram {
    pid_t pid;
    char *name;
    int pidfd;
    int gate; /* to the child that waits; -1 once it is released */
    gboolean is_unreaped;
    int status;
    guint64 watched_since;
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

/* Takes @name. */
static PmonProgram *program_new(pid_t pid, char *name, int gate, GError **error)
{
    g_autoptr(PmonProgram) program = g_new(PmonProgram, 1);
    *program = (PmonProgram){pid,
                             name,
                             syscall(SYS_pidfd_open, pid, 0),
                             gate,
                             .is_unreaped = gate >= 0,
                             .watched_since = pmon_process_clock()};
    if (program->pidfd >= 0)
        return g_steal_pointer(&program);
    if (errno == ESRCH || errno == EINVAL || errno == ENOENT)
        pmon_fail(error, _("There is no process %d."), pid);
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

PmonProgram *pmon_program_attach(pid_t pid, gboolean with_children, GError **error)
{
    PmonProcessFacts facts = {0};
    pmon_process_facts(pid, &facts);
    PmonProgram *program = program_new(pid, pmon_printable(facts.name), -1, error);
    if (program && with_children)
        program->watched_since = PMON_ALL_CHILDREN;
    return program;
}

static void on_reaped(GPid pid, int status, gpointer data)
{
    g_spawn_close_pid(pid);
}

void pmon_program_free(PmonProgram *program)
{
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
    return (PmonTarget){program->gate >= 0 ? PMON_TARGET_COMMAND : PMON_TARGET_PROCESS,
                        .pid = program->pid, .children_since = program->watched_since};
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

gboolean pmon_program_has_all_children(const PmonProgram *program)
{
    return program->watched_since == PMON_ALL_CHILDREN;
}

const char *pmon_program_name(const PmonProgram *program)
{
    return program->name;
}

int pmon_program_fd(const PmonProgram *program)
{
    return program->pidfd;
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
