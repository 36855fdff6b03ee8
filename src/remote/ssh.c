#include "remote/ssh.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "host/install.h"
#include "host/placement.h"
#include "host/signals.h"
#include "model/error.h"
#include "remote/greeting.h"
#include "remote/protocol.h"
#include "remote/ssh_failure.h"

#define READ_BYTES 4096
#define KEPT_MESSAGE_BYTES 4096
/* For a login that nobody has to answer. */
#define GREETING_PATIENCE_S 40

struct PmonSsh {
    char *host;
    PmonSshListener listener;
    GPid pid;                  /* 0 once it has ended */
    int input, output, errors; /* -1 once they are closed or handed on */
    guint input_watch, errors_watch, child_watch, deadline;
    GString *noise, *messages;
    gboolean is_settled;
};

/* As read(). */
static gssize read_into(GString *text, int fd)
{
    char bytes[READ_BYTES];
    gssize got = TEMP_FAILURE_RETRY(read(fd, bytes, sizeof bytes));
    g_string_append_len(text, bytes, MAX(got, 0));
    return got;
}

/* FALSE at their end. A flood is read on in the next round. */
static gboolean read_messages(PmonSsh *ssh)
{
    gssize got = READ_BYTES;
    for (gsize total = 0; got > 0 && total < PMON_MAX_NOISE_BYTES; total += READ_BYTES)
        got = read_into(ssh->messages, ssh->errors);
    gboolean goes_on = got > 0 || (got < 0 && errno == EAGAIN);
    if (ssh->messages->len > KEPT_MESSAGE_BYTES)
        g_string_erase(ssh->messages, 0, (gssize)(ssh->messages->len - KEPT_MESSAGE_BYTES));
    return goes_on;
}

static gboolean on_messages(int fd, GIOCondition condition, gpointer data)
{
    PmonSsh *ssh = data;
    if (read_messages(ssh))
        return G_SOURCE_CONTINUE;
    ssh->errors_watch = 0;
    return G_SOURCE_REMOVE;
}

static void settle(PmonSsh *ssh)
{
    ssh->is_settled = TRUE;
    g_clear_handle_id(&ssh->input_watch, g_source_remove);
    g_clear_handle_id(&ssh->deadline, g_source_remove);
}

static void fail(PmonSsh *ssh, PmonSshOutcome outcome)
{
    settle(ssh);
    read_messages(ssh);
    outcome.noise = ssh->noise;
    outcome.messages = ssh->messages;
    g_autoptr(GError) error = pmon_ssh_explain(ssh->host, &outcome);
    ssh->listener.failed(error, ssh->listener.data);
}

static gboolean on_input(int fd, GIOCondition condition, gpointer data)
{
    PmonSsh *ssh = data;
    gssize got = read_into(ssh->noise, fd);
    int protocol = pmon_greeting_find(ssh->noise->str, ssh->noise->len);
    if (protocol == PMON_PROTOCOL) {
        int output = ssh->output;
        settle(ssh);
        read_messages(ssh);
        g_string_truncate(ssh->messages, 0);
        ssh->input = ssh->output = -1;
        ssh->listener.greeted(fd, output, ssh->listener.data);
    } else if (protocol >= 0) {
        fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_OTHER_PROTOCOL, .number = protocol});
    } else if (ssh->noise->len > PMON_MAX_NOISE_BYTES + READ_BYTES) {
        fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_TOO_NOISY});
    } else if (got == 0 || (got < 0 && errno != EAGAIN)) {
        g_clear_handle_id(&ssh->input_watch, g_source_remove);
    }
    return G_SOURCE_CONTINUE;
}

static void on_exit_of_ssh(GPid pid, int status, gpointer data)
{
    PmonSsh *ssh = data;
    ssh->pid = 0;
    ssh->child_watch = 0;
    if (ssh->is_settled)
        return;
    while (ssh->noise->len < PMON_MAX_NOISE_BYTES && read_into(ssh->noise, ssh->input) > 0)
        continue;
    int protocol = pmon_greeting_find(ssh->noise->str, ssh->noise->len);
    if (protocol >= 0 && protocol != PMON_PROTOCOL)
        fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_OTHER_PROTOCOL, .number = protocol});
    else if (WIFSIGNALED(status))
        fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_KILLED, .number = WTERMSIG(status)});
    else
        fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_EXITED, .number = WEXITSTATUS(status)});
}

static gboolean on_deadline(gpointer ssh)
{
    fail(ssh, (PmonSshOutcome){.kind = PMON_SSH_SILENT, .number = GREETING_PATIENCE_S});
    return G_SOURCE_REMOVE;
}

/* ssh needs the terminal for its prompts, but Ctrl+C there is for us and for the command. */
static void prepare_child(gpointer unused)
{
    pmon_signals_restore();
    pmon_placement_restore();
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, (long)SIGTERM);
}

/* The far command is constant, since ssh hands it to a shell of any kind. Nothing here weakens the
 * check of host keys. */
static GStrv command_for(const char *host, PmonPrompting prompting)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "ssh", "-T", "-x", "-a", "-o", "ClearAllForwardings=yes", "-o",
                            "RemoteCommand=none", "-o", "ConnectTimeout=10", "-o",
                            "ServerAliveInterval=5", "-o", "ServerAliveCountMax=3", NULL);
    if (prompting == PMON_PROMPT_NEVER)
        g_strv_builder_add_many(words, "-o", "BatchMode=yes", NULL);
    g_strv_builder_add_many(words, "--", host, "exec pmon agent", NULL);
    return g_strv_builder_end(words);
}

static GStrv environment_for(const char *host, PmonPrompting prompting)
{
    GStrv environment = g_get_environ();
    g_autofree char *own = prompting == PMON_PROMPT_IN_DIALOG ? pmon_own_executable() : NULL;
    /* BatchMode does not reach the ssh that goes to a jump host. */
    if (prompting == PMON_PROMPT_NEVER || own) {
        environment = g_environ_setenv(environment, "SSH_ASKPASS", own ? own : "false", TRUE);
        environment = g_environ_setenv(environment, "SSH_ASKPASS_REQUIRE", "force", TRUE);
    }
    return own ? g_environ_setenv(environment, PMON_ASKPASS_VARIABLE, host, TRUE) : environment;
}

PmonSsh *pmon_ssh_start(const char *host, PmonPrompting prompting, const PmonSshListener *listener,
                        GError **error)
{
    g_auto(GStrv) argv = command_for(host, prompting);
    g_auto(GStrv) environment = environment_for(host, prompting);
    g_autoptr(GError) failure = NULL;
    PmonSsh started = {.listener = *listener};
    if (!g_spawn_async_with_pipes(
            NULL, argv, environment,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child,
            NULL, &started.pid, &started.output, &started.input, &started.errors, &failure)) {
        if (g_error_matches(failure, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT))
            pmon_fail(error,
                      _("Reaching %s needs ssh, which is not installed. Install openssh-client."),
                      host);
        else
            pmon_fail(error, _("Cannot run %s. %s"), "ssh", failure->message);
        return NULL;
    }
    PmonSsh *ssh = g_memdup2(&started, sizeof started);
    ssh->host = g_strdup(host);
    ssh->noise = g_string_new(NULL);
    ssh->messages = g_string_new(NULL);
    g_unix_set_fd_nonblocking(ssh->input, TRUE, NULL);
    g_unix_set_fd_nonblocking(ssh->errors, TRUE, NULL);
    ssh->input_watch = g_unix_fd_add(ssh->input, G_IO_IN, on_input, ssh);
    ssh->errors_watch = g_unix_fd_add(ssh->errors, G_IO_IN, on_messages, ssh);
    ssh->child_watch = g_child_watch_add(ssh->pid, on_exit_of_ssh, ssh);
    if (prompting == PMON_PROMPT_NEVER)
        ssh->deadline = g_timeout_add_seconds(GREETING_PATIENCE_S, on_deadline, ssh);
    return ssh;
}

static void on_reaped(GPid pid, int status, gpointer data)
{
    g_spawn_close_pid(pid);
}

void pmon_ssh_free(PmonSsh *ssh)
{
    settle(ssh);
    g_clear_handle_id(&ssh->errors_watch, g_source_remove);
    g_clear_handle_id(&ssh->child_watch, g_source_remove);
    if (ssh->pid && waitpid(ssh->pid, NULL, WNOHANG) == 0) {
        kill(ssh->pid, SIGTERM);
        g_child_watch_add(ssh->pid, on_reaped, NULL);
    }
    int fds[] = {ssh->input, ssh->output, ssh->errors};
    for (guint i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
    g_string_free(ssh->noise, TRUE);
    g_string_free(ssh->messages, TRUE);
    g_free(ssh->host);
    g_free(ssh);
}

char *pmon_ssh_last_words(PmonSsh *ssh)
{
    read_messages(ssh);
    return pmon_last_lines(ssh->messages, 1);
}
