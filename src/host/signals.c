#include "host/signals.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "model/error.h"

static const int ending_signals[] = {SIGHUP,    SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                                     SIGPIPE,   SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ,
                                     SIGVTALRM, SIGPROF, SIGIO,   SIGPWR,
#ifdef SIGSTKFLT
                                     SIGSTKFLT
#endif
};

static gboolean was_ignored[NSIG];
static sigset_t initial_mask;
static PmonSignalFunc *catcher;

static struct {
    int fd;
    GSourceOnceFunc func;
} relay;

void pmon_signals_start(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        was_ignored[number] = !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* While it is ignored, children leave no status. While it is blocked, GLib may miss them. */
    signal(SIGCHLD, SIG_DFL);
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    pthread_sigmask(SIG_UNBLOCK, &child, &initial_mask);
}

void pmon_signals_restore(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, was_ignored[number] ? SIG_IGN : SIG_DFL);
    pthread_sigmask(SIG_SETMASK, &initial_mask, NULL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    /* The kernel sends these two in our own name, and the write reports its failure anyway. */
    if ((number != SIGPIPE && number != SIGXFSZ) || info->si_pid != getpid())
        catcher(info);
    errno = saved;
}

static void catch_one(int number)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (!was_ignored[number] || number == SIGINT || number == SIGTERM)
        sigaction(number, &action, NULL);
}

void pmon_signals_catch(PmonSignalFunc *func)
{
    catcher = func;
    for (guint i = 0; i < G_N_ELEMENTS(ending_signals); i++)
        catch_one(ending_signals[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        catch_one(number);
}

static void wake_main_loop(const siginfo_t *info)
{
    eventfd_write(relay.fd, 1);
}

static gboolean on_woken(int fd, GIOCondition condition, gpointer data)
{
    eventfd_t count;
    if (eventfd_read(fd, &count) == 0)
        relay.func(data);
    return G_SOURCE_CONTINUE;
}

guint pmon_signals_add(GSourceOnceFunc func, gpointer data, GError **error)
{
    relay.func = func;
    relay.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (relay.fd < 0)
        return pmon_fail(error, _("Cannot wait for signals: %s."), g_strerror(errno));
    pmon_signals_catch(wake_main_loop);
    return g_unix_fd_add(relay.fd, G_IO_IN, on_woken, data);
}
