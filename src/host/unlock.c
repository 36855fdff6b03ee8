/* The conversation with a running helper. */
#include "host/unlock.h"

#include <glib-unix.h>
#include <poll.h>

#include "helper/message.h"
#include "helper/protocol.h"

#define PATIENCE_MS 5000
#define SLICE_MS 250

struct PmonUnlock {
    PmonOpener opener;
    int socket;
    GMutex mutex; /* one request at a time */
    gboolean is_gone;
    GSource *exit_source;
    void (*on_exit)(gpointer);
    gpointer on_exit_data;
};

const char *pmon_unlock_kind_name(PmonUnlockKind kind)
{
    static const char *const names[] = {[PMON_UNLOCK_COUNTING] = PMON_HELPER_COUNTING,
                                        [PMON_UNLOCK_CGROUPS] = PMON_HELPER_CGROUPS,
                                        [PMON_UNLOCK_SAMPLING] = PMON_HELPER_SAMPLING,
                                        [PMON_UNLOCK_STACKS] = PMON_HELPER_STACKS};
    return names[kind];
}

/* Waits in slices, so that time spent stopped (Ctrl+Z) is not held against the helper. */
static gboolean wait_for_reply(int socket)
{
    struct pollfd input = {socket, POLLIN};
    for (gint64 waited_us = 0; waited_us < PATIENCE_MS * G_TIME_SPAN_MILLISECOND;) {
        gint64 start = g_get_monotonic_time();
        if (poll(&input, 1, SLICE_MS) > 0)
            return TRUE;
        gint64 elapsed = g_get_monotonic_time() - start;
        waited_us += MIN(elapsed, SLICE_MS * G_TIME_SPAN_MILLISECOND);
    }
    return FALSE;
}

static gboolean receive(int socket, PmonHelperReply *reply, int *fd)
{
    return wait_for_reply(socket) &&
           pmon_message_receive(socket, reply, sizeof *reply, fd) == sizeof *reply;
}

/* Returns a descriptor or -errno; -EPIPE if the helper broke the protocol. */
static int receive_counter(int socket)
{
    PmonHelperReply reply;
    int counter = -1, stray = -1, result = -EPIPE;
    if (receive(socket, &reply, &counter)) {
        if (reply.kind == PMON_HELPER_DONE && reply.value > 0)
            result = -reply.value;
        else if (reply.kind == PMON_HELPER_COUNTER && counter != -1 &&
                 receive(socket, &reply, &stray) && reply.kind == PMON_HELPER_DONE)
            result = counter;
    }
    if (counter >= 0 && counter != result)
        close(counter);
    if (stray >= 0)
        close(stray);
    return result;
}

/* Returns 0 or -errno. */
static int announce_cgroup(int socket, int cgroup)
{
    const uint32_t kind = PMON_HELPER_IN_CGROUP;
    PmonHelperReply reply;
    int stray = -1, result = pmon_message_send(socket, &kind, sizeof kind, cgroup, MSG_DONTWAIT);
    if (result == 0)
        result =
            receive(socket, &reply, &stray) && reply.kind == PMON_HELPER_DONE && reply.value >= 0
                ? -reply.value
                : -EPIPE;
    if (stray >= 0)
        close(stray);
    return result;
}

/* @cgroup is -1 for none. */
static int ask(PmonUnlock *unlock, const PmonHelperRequest *request, int cgroup, int group)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&unlock->mutex);
    if (unlock->is_gone)
        return -EPIPE;
    int result = cgroup < 0 ? 0 : announce_cgroup(unlock->socket, cgroup);
    if (result == 0)
        result = pmon_message_send(unlock->socket, request, sizeof *request, group, MSG_DONTWAIT);
    if (result == 0)
        result = receive_counter(unlock->socket);
    if (result != -EPIPE && result != -ECONNRESET && result != -ENOTCONN)
        return result;
    /* A late reply must not answer the next request. This also wakes the exit source. */
    unlock->is_gone = TRUE;
    shutdown(unlock->socket, SHUT_RDWR);
    return -EPIPE;
}

static int open_counter(PmonOpener *opener, const struct perf_event_attr *attr, pid_t pid, int cpu,
                        int group)
{
    PmonHelperRequest request = {pid ? pid : gettid(), cpu, *attr};
    return ask((PmonUnlock *)opener, &request, -1, group);
}

static int open_in_cgroup(PmonOpener *opener, const struct perf_event_attr *attr, int cgroup,
                          int cpu, int group)
{
    PmonHelperRequest request = {.pid = -1, .cpu = cpu, .attr = *attr};
    return ask((PmonUnlock *)opener, &request, cgroup, group);
}

PmonUnlock *pmon_unlock_new(int socket)
{
    PmonUnlock *unlock = g_new0(PmonUnlock, 1);
    unlock->opener = (PmonOpener){.open = open_counter, .open_in_cgroup = open_in_cgroup};
    unlock->socket = socket;
    g_mutex_init(&unlock->mutex);
    return unlock;
}

PmonOpener *pmon_unlock_opener(PmonUnlock *unlock)
{
    return &unlock->opener;
}

static void stop_watching(PmonUnlock *unlock)
{
    if (unlock->exit_source)
        g_source_destroy(unlock->exit_source);
    g_clear_pointer(&unlock->exit_source, g_source_unref);
}

static gboolean on_hangup(int socket, GIOCondition condition, gpointer data)
{
    PmonUnlock *unlock = data;
    unlock->on_exit(unlock->on_exit_data);
    return G_SOURCE_REMOVE;
}

void pmon_unlock_on_exit(PmonUnlock *unlock, void (*callback)(gpointer), gpointer data)
{
    stop_watching(unlock);
    unlock->on_exit = callback;
    unlock->on_exit_data = data;
    unlock->exit_source = g_unix_fd_source_new(unlock->socket, G_IO_HUP | G_IO_ERR);
    g_source_set_callback(unlock->exit_source, G_SOURCE_FUNC(on_hangup), unlock, NULL);
    g_source_attach(unlock->exit_source, g_main_context_get_thread_default());
}

void pmon_unlock_free(PmonUnlock *unlock)
{
    if (!unlock)
        return;
    stop_watching(unlock);
    /* A forked child that has yet to exec would keep a merely closed socket alive. */
    shutdown(unlock->socket, SHUT_RDWR);
    close(unlock->socket);
    g_mutex_clear(&unlock->mutex);
    g_free(unlock);
}
