/* Starting the helper through pkexec, and the true cause when that fails. */
#include "host/unlock.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/un.h>

#include "config.h"
#include "helper/message.h"
#include "helper/protocol.h"
#include "host/install.h"
#include "host/own_threads.h"
#include "host/resources.h"
#include "host/unlock_agent.h"
#include "model/error.h"
#include "model/printable.h"

#define PKEXEC_DISMISSED 126
#define PKEXEC_FAILED 127
#define SERVICE_PATIENCE_MS 30000

#define SPAWNING_THREADS 2 /* GLib's that reaps children, and pkexec */
#define TASK_THREADS 3     /* a pool's two, and one to spare */

static const PmonNeeds spawning_needs = {.descriptors = 8};

G_DEFINE_QUARK(pmon_unlock_error, pmon_unlock_error)

static char *helper_path(void)
{
    g_autofree char *build = pmon_uninstalled_dir();
    return build ? g_build_filename(build, "helper", PMON_HELPER_NAME, NULL)
                 : g_build_filename(PMON_LIBEXECDIR, PMON_HELPER_NAME, NULL);
}

gboolean pmon_unlock_is_possible(GError **error)
{
    g_autofree char *pkexec = g_find_program_in_path("pkexec");
    g_autofree char *helper = helper_path();
    if (prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) == 1)
        g_set_error_literal(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NO_SETUID,
                            _("This program runs in a sandbox that forbids gaining privileges. "
                              "Start it outside the sandbox to unlock."));
    else if (!pkexec)
        g_set_error_literal(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NO_PKEXEC,
                            _("Unlocking needs pkexec, which is not installed. Install the "
                              "pkexec or polkit package."));
    else if (!g_file_test(helper, G_FILE_TEST_IS_EXECUTABLE))
        g_set_error(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NO_HELPER,
                    _("Unlocking needs %s, which is missing. Install PerfMonitor again."), helper);
    else
        return TRUE;
    return FALSE;
}

static GError *system_error(void)
{
    return g_error_new(PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_FAILED,
                       _("The helper that opens counters could not start: %s."), g_strerror(errno));
}

/* pkexec has one status for all of these, and does not translate what it prints. */
static GError *explain_pkexec(const char *complaint, gboolean in_terminal)
{
    if (strstr(complaint, "Not authorized"))
        return g_error_new_literal(PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NOT_AUTHORISED,
                                   _("You are not authorised to unlock the counters. Check the "
                                     "password, or ask an administrator."));
    if (strstr(complaint, "authentication agent"))
        return g_error_new_literal(
            PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NO_AGENT,
            in_terminal ? _("There is no terminal or authentication agent to ask for the "
                            "password. Run the command in a terminal.")
                        : _("No authentication agent is running to ask for the password. Start "
                            "your desktop's polkit agent, then try again."));
    return g_error_new(PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_FAILED,
                       _("pkexec could not start the helper that opens counters. It said: %s"),
                       complaint);
}

static GError *explain_exit(GSubprocess *process, int messages, gboolean in_terminal)
{
    int signal_number =
        g_subprocess_get_if_signaled(process) ? g_subprocess_get_term_sig(process) : 0;
    if (signal_number && signal_number != SIGINT)
        return g_error_new(PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_HELPER_DIED,
                           _("The helper that opens counters was ended by signal %d. Try again."),
                           signal_number);
    /* In a terminal, Ctrl+C is how one cancels. */
    int status = signal_number ? PKEXEC_DISMISSED : g_subprocess_get_exit_status(process);
    if (status == PKEXEC_DISMISSED)
        return g_error_new_literal(
            PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_DISMISSED,
            _("The password prompt was cancelled, so nothing was unlocked."));
    if (status != PKEXEC_FAILED)
        return g_error_new(PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_HELPER_DIED,
                           _("The helper that opens counters stopped with status %d. Try again."),
                           status);
    char text[2048];
    gssize length = pread(messages, text, sizeof text, 0);
    g_autofree char *complaint = pmon_printable_field(text, MAX(length, 0));
    return explain_pkexec(g_strstrip(complaint), in_terminal);
}

/* Takes over @socket. GLib reaps the process, whether or not we keep the object. */
static GSubprocess *spawn(PmonUnlockKind kind, int socket, int messages, GError **error)
{
    g_autofree char *helper = helper_path();
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_take_stdin_fd(launcher, socket);
    g_subprocess_launcher_take_stderr_fd(launcher, fcntl(messages, F_DUPFD_CLOEXEC, 3));
    /* pkexec turns away a user whose shell is not in /etc/shells, though it runs none here. */
    g_subprocess_launcher_unsetenv(launcher, "SHELL");
    return g_subprocess_launcher_spawn(launcher, error, "pkexec", "--disable-internal-agent",
                                       helper, pmon_unlock_kind_name(kind), NULL);
}

static gboolean receive_hello(int socket, gssize *size)
{
    PmonHelperReply hello;
    *size = recv(socket, &hello, sizeof hello, MSG_TRUNC);
    return *size == sizeof hello && hello.kind == PMON_HELPER_HELLO &&
           hello.value == PMON_HELPER_VERSION;
}

static gboolean wait_for_hello(GSubprocess *process, int socket, int messages, gboolean in_terminal,
                               GCancellable *cancellable, GError **error)
{
    if (!pmon_unlock_wait_for_input(socket, cancellable, error))
        return FALSE;
    gssize size;
    if (receive_hello(socket, &size))
        return TRUE;
    if (size > 0)
        g_set_error_literal(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_FAILED,
                            _("The helper that opens counters is from another version of "
                              "PerfMonitor. Start this program again."));
    else if (g_subprocess_wait(process, cancellable, error))
        g_propagate_error(error, explain_exit(process, messages, in_terminal));
    return FALSE;
}

/* pkexec dies with the thread that spawned it, so that thread stays here until the helper, which
 * cuts the tie, has said hello. */
static PmonUnlock *run_pkexec(PmonUnlockKind kind, gboolean in_terminal, GCancellable *cancellable,
                              GError **error)
{
    if (g_cancellable_set_error_if_cancelled(cancellable, error) || !pmon_unlock_is_possible(error))
        return NULL;
    if (!pmon_resources_check(spawning_needs, error) ||
        !pmon_threads_check(SPAWNING_THREADS, error))
        return NULL;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets)) {
        g_propagate_error(error, system_error());
        return NULL;
    }
    g_autoptr(PmonUnlock) unlock = pmon_unlock_new(sockets[0]);
    /* Unlike a pipe, this needs no reader and never fills. */
    int messages = memfd_create("pkexec-messages", MFD_CLOEXEC);
    if (messages < 0) {
        g_propagate_error(error, system_error());
        close(sockets[1]);
        return NULL;
    }
    g_autoptr(GSubprocess) process = spawn(kind, sockets[1], messages, error);
    gboolean started =
        process && wait_for_hello(process, sockets[0], messages, in_terminal, cancellable, error);
    close(messages);
    /* This takes the prompt down. Once root, the process ends by the closed socket instead. */
    if (process && !started)
        g_subprocess_force_exit(process);
    return started ? g_steal_pointer(&unlock) : NULL;
}

/* A desktop's agent comes first. pkttyagent --fallback would say the same, but polkit ignores such
 * an agent outside a login session. */
PmonUnlock *pmon_unlock_start(PmonUnlockKind kind, GError **error)
{
    GError *failure = NULL;
    PmonUnlock *unlock = run_pkexec(kind, TRUE, NULL, &failure);
    if (g_error_matches(failure, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NO_AGENT)) {
        g_clear_error(&failure);
        GSubprocess *agent = pmon_unlock_agent_start();
        unlock = run_pkexec(kind, TRUE, NULL, &failure);
        g_clear_pointer(&agent, pmon_unlock_agent_stop);
    }
    if (failure)
        g_propagate_error(error, failure);
    return unlock;
}

PmonUnlock *pmon_unlock_start_unattended(PmonUnlockKind kind, GError **error)
{
    return run_pkexec(kind, FALSE, NULL, error);
}

PmonUnlock *pmon_unlock_connect(const char *path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    errno = ENAMETOOLONG;
    int fd = g_strlcpy(address.sun_path, path, sizeof address.sun_path) < sizeof address.sun_path
                 ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)
                 : -1;
    g_autoptr(PmonUnlock) unlock = fd < 0 ? NULL : pmon_unlock_new(fd);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address)) {
        pmon_fail(error, _("Cannot reach the helper that opens counters at %s: %s."), path,
                  g_strerror(errno));
        return NULL;
    }
    if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, SERVICE_PATIENCE_MS) <= 0 ||
        !receive_hello(fd, &(gssize){0})) {
        pmon_fail(error, _("What listens at %s is not this version's helper that opens counters."),
                  path);
        return NULL;
    }
    return g_steal_pointer(&unlock);
}

static void start_in_thread(GTask *task, gpointer source, gpointer kind, GCancellable *cancellable)
{
    GError *error = NULL;
    PmonUnlock *unlock = run_pkexec(GPOINTER_TO_INT(kind), FALSE, cancellable, &error);
    if (unlock)
        g_task_return_pointer(task, unlock, (GDestroyNotify)pmon_unlock_free);
    else
        g_task_return_error(task, error);
}

void pmon_unlock_start_async(PmonUnlockKind kind, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer data)
{
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, callback, data);
    g_task_set_task_data(task, GINT_TO_POINTER(kind), NULL);
    GError *error = NULL;
    if (pmon_threads_check(TASK_THREADS, &error))
        g_task_run_in_thread(task, start_in_thread);
    else
        g_task_return_error(task, error);
}

PmonUnlock *pmon_unlock_start_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
