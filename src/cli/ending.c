#include "cli/ending.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/signals.h"
#include "model/error.h"

#define TICKS_PER_S 10
#define PATIENCE_TICKS (PMON_OUTPUT_PATIENCE_S * TICKS_PER_S)

typedef struct {
    int fd;
    int stalled_ticks; /* atomic */
} Stream;

static pid_t command_pid;
static int stop_fd = -1;
static int last_signal, was_asked; /* atomic */
static Stream output = {.fd = -1}, messages = {.fd = STDERR_FILENO};

/* The command's pending change among @states; its si_pid is 0 for none. FALSE once it is reaped,
 * when its number may be another process's. */
static gboolean peek_at_command(int states, siginfo_t *change)
{
    change->si_pid = 0;
    return command_pid && waitid(P_PID, command_pid, change, states | WNOHANG | WNOWAIT) == 0;
}

static gboolean command_lives(void)
{
    siginfo_t end;
    return peek_at_command(WEXITED, &end) && !end.si_pid;
}

/* The write that waits starts again after this signal, and finds a descriptor that takes none. */
static void give_up(int fd)
{
    int dead_end = open("/", O_PATH | O_CLOEXEC);
    dup3(dead_end, fd, O_CLOEXEC);
    close(dead_end);
}

static void check_stream(Stream *stream)
{
    if (stream->fd < 0 || g_atomic_int_get(&stream->stalled_ticks) >= PATIENCE_TICKS)
        return;
    if (poll(&(struct pollfd){.fd = stream->fd, .events = POLLOUT}, 1, 0) > 0)
        g_atomic_int_set(&stream->stalled_ticks, 0);
    else if (g_atomic_int_add(&stream->stalled_ticks, 1) + 1 == PATIENCE_TICKS)
        give_up(stream->fd);
}

static void on_tick(int number)
{
    int saved = errno;
    if (!command_lives()) {
        check_stream(&output);
        check_stream(&messages);
    }
    errno = saved;
}

/* The main thread may be stuck in a write, and no other may be left to start. */
static void start_ticking(void)
{
    const struct timeval tick = {.tv_usec = G_USEC_PER_SEC / TICKS_PER_S};
    struct itimerval timer;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    if (getitimer(ITIMER_REAL, &timer) || timer.it_interval.tv_usec != tick.tv_usec)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_interval = tick, .it_value = tick}, NULL);
}

/* A terminal signals its foreground group, but tells only the session's leader that it closes. */
static gboolean has_reached_command(const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL)
        return info->si_pid == command_pid;
    gboolean is_for_group = info->si_signo == SIGINT || info->si_signo == SIGQUIT ||
                            (info->si_signo == SIGHUP && getsid(0) != getpid());
    return is_for_group && getpgid(command_pid) == getpgrp();
}

/* Programs give these a meaning of their own. */
static gboolean is_message(int number)
{
    return number == SIGUSR1 || number == SIGUSR2 || number >= SIGRTMIN;
}

static void on_signal(const siginfo_t *info)
{
    if (command_lives()) {
        if (!has_reached_command(info))
            kill(command_pid, info->si_signo);
        if (is_message(info->si_signo))
            return;
        /* A stopped command would keep the signal for later. */
        siginfo_t stop;
        if (peek_at_command(WSTOPPED, &stop) && stop.si_pid)
            kill(command_pid, SIGCONT);
    } else {
        g_atomic_int_set(&last_signal, info->si_signo);
        eventfd_write(stop_fd, 1);
    }
    g_atomic_int_set(&was_asked, TRUE);
    start_ticking();
}

/* Until the ticks start, an alarm that was inherited as blocked still has no effect. */
static void unblock_alarm(void)
{
    sigset_t signals;
    pthread_sigmask(SIG_BLOCK, NULL, &signals);
    if (!sigismember(&signals, SIGALRM))
        return;
    signal(SIGALRM, SIG_IGN);
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

int pmon_ending_start(pid_t command, GError **error)
{
    command_pid = command;
    if (stop_fd >= 0)
        return stop_fd;
    stop_fd = eventfd(0, EFD_CLOEXEC);
    if (stop_fd < 0) {
        pmon_fail(error, _("Cannot wait for signals: %s."), g_strerror(errno));
        return -1;
    }
    pmon_signals_catch(on_signal);
    unblock_alarm();
    return stop_fd;
}

int pmon_ending_signal(void)
{
    return g_atomic_int_get(&last_signal);
}

gboolean pmon_ending_was_asked(void)
{
    return g_atomic_int_get(&was_asked);
}

void pmon_ending_watch_output(int fd)
{
    output.fd = fd;
}

gboolean pmon_ending_gave_up_output(void)
{
    return g_atomic_int_get(&output.stalled_ticks) >= PATIENCE_TICKS;
}
