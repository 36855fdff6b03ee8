#include "host/unlock_agent.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/prctl.h>

static void die_with_parent(gpointer unused)
{
    prctl(PR_SET_PDEATHSIG, (long)SIGTERM);
}

GSubprocess *pmon_unlock_agent_start(void)
{
    int ready[2];
    if (!g_unix_open_pipe(ready, FD_CLOEXEC, NULL))
        return NULL;
    GSubprocessLauncher *launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE |
                                                              G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_subprocess_launcher_take_fd(launcher, ready[1], 3);
    g_subprocess_launcher_set_child_setup(launcher, die_with_parent, NULL, NULL);
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    GSubprocess *agent = g_subprocess_launcher_spawn(launcher, NULL, "pkttyagent", "--process", pid,
                                                     "--notify-fd", "3", NULL);
    g_object_unref(launcher);
    /* The agent closes its end once it has registered, or failed to. */
    if (agent)
        pmon_unlock_wait_for_input(ready[0], NULL, NULL);
    close(ready[0]);
    return agent;
}

void pmon_unlock_agent_stop(GSubprocess *agent)
{
    /* SIGTERM lets it turn the terminal's echo back on. */
    g_subprocess_send_signal(agent, SIGTERM);
    g_object_unref(agent);
}

gboolean pmon_unlock_wait_for_input(int fd, GCancellable *cancellable, GError **error)
{
    GPollFD inputs[2] = {{fd, G_IO_IN}};
    gboolean can_cancel = g_cancellable_make_pollfd(cancellable, &inputs[1]);
    while (g_poll(inputs, can_cancel ? 2 : 1, -1) < 0 && errno == EINTR)
        continue;
    if (can_cancel)
        g_cancellable_release_fd(cancellable);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}
