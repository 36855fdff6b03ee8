#include "remote/connection.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <unistd.h>

#include "host/own_threads.h"

#define READ_BYTES 65536
#define MAX_LENGTH_BYTES 4

struct PmonConnection {
    int input, output;
    GSourceOnceFunc on_input, on_room;
    gpointer data;
    guint input_watch, output_watch;
    GString *received, *unsent;
    gsize n_taken, n_sent; /* at the start of those two */

    struct {
        GThread *thread; /* or NULL */
        GString *bytes;
        gint64 interval_us;
        GMutex lock; /* on the output, and on what follows */
        GCond ending;
        gint64 last_us; /* of a write */
        gboolean is_in_message, must_end;
    } keeper;
};

static gboolean on_readable(int fd, GIOCondition condition, gpointer data)
{
    PmonConnection *connection = data;
    connection->on_input(connection->data);
    return G_SOURCE_CONTINUE;
}

PmonConnection *pmon_connection_new(int input, int output, GSourceOnceFunc on_input,
                                    GSourceOnceFunc on_room, gpointer data)
{
    PmonConnection *connection = g_new(PmonConnection, 1);
    *connection = (PmonConnection){
        .input = input,
        .output = output,
        .on_input = on_input,
        .on_room = on_room,
        .data = data,
        .input_watch = g_unix_fd_add(input, G_IO_IN, on_readable, connection),
        .received = g_string_new(NULL),
        .unsent = g_string_new(NULL),
    };
    g_mutex_init(&connection->keeper.lock);
    g_cond_init(&connection->keeper.ending);
    g_unix_set_fd_nonblocking(input, TRUE, NULL);
    g_unix_set_fd_nonblocking(output, TRUE, NULL);
    return connection;
}

static void append_framed(GString *bytes, const PmonCoder *message)
{
    pmon_wire_put(bytes, message->bytes->len);
    g_string_append_len(bytes, message->bytes->str, (gssize)message->bytes->len);
}

static gpointer keep_alive(gpointer data)
{
    PmonConnection *connection = data;
    typeof(connection->keeper) *keeper = &connection->keeper;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&keeper->lock);
    for (gint64 seen_us = keeper->last_us; !keeper->must_end; seen_us = keeper->last_us) {
        g_cond_wait_until(&keeper->ending, &keeper->lock,
                          g_get_monotonic_time() + keeper->interval_us);
        /* A pipe takes so few bytes whole, or not at all. */
        if (seen_us == keeper->last_us && !keeper->is_in_message && !keeper->must_end &&
            write(connection->output, keeper->bytes->str, keeper->bytes->len) > 0)
            keeper->last_us = g_get_monotonic_time();
    }
    return NULL;
}

void pmon_connection_keep_alive(PmonConnection *connection, const PmonCoder *message,
                                gint64 interval_us)
{
    connection->keeper.bytes = g_string_new(NULL);
    append_framed(connection->keeper.bytes, message);
    connection->keeper.interval_us = interval_us;
    connection->keeper.thread =
        pmon_thread_start("pmon-link", keep_alive, connection, &(PmonVerdict){0});
}

static void end_keeper(PmonConnection *connection)
{
    typeof(connection->keeper) *keeper = &connection->keeper;
    g_mutex_lock(&keeper->lock);
    keeper->must_end = TRUE;
    g_cond_signal(&keeper->ending);
    g_mutex_unlock(&keeper->lock);
    if (keeper->thread)
        g_thread_join(keeper->thread);
    if (keeper->bytes)
        g_string_free(keeper->bytes, TRUE);
    g_cond_clear(&keeper->ending);
    g_mutex_clear(&keeper->lock);
}

void pmon_connection_free(PmonConnection *connection)
{
    end_keeper(connection);
    g_source_remove(connection->input_watch);
    g_clear_handle_id(&connection->output_watch, g_source_remove);
    close(connection->input);
    close(connection->output);
    g_string_free(connection->received, TRUE);
    g_string_free(connection->unsent, TRUE);
    g_free(connection);
}

void pmon_connection_send(PmonConnection *connection, const PmonCoder *message)
{
    append_framed(connection->unsent, message);
}

gsize pmon_connection_backlog(const PmonConnection *connection)
{
    return connection->unsent->len - connection->n_sent;
}

/* Where the reader is gone, the input ends too, so a failure only drops the bytes. */
static void write_some(PmonConnection *connection)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connection->keeper.lock);
    gsize backlog = pmon_connection_backlog(connection);
    gssize written =
        backlog ? write(connection->output, connection->unsent->str + connection->n_sent, backlog)
                : 0;
    connection->n_sent += written >= 0                        ? (gsize)written
                          : errno == EAGAIN || errno == EINTR ? 0
                                                              : backlog;
    connection->keeper.last_us = g_get_monotonic_time();
    connection->keeper.is_in_message = pmon_connection_backlog(connection) > 0;
    if (2 * connection->n_sent < connection->unsent->len)
        return;
    g_string_erase(connection->unsent, 0, (gssize)connection->n_sent);
    connection->n_sent = 0;
}

static gboolean on_writable(int fd, GIOCondition condition, gpointer data)
{
    PmonConnection *connection = data;
    write_some(connection);
    if (pmon_connection_backlog(connection))
        return G_SOURCE_CONTINUE;
    connection->output_watch = 0;
    if (connection->on_room)
        connection->on_room(connection->data);
    return G_SOURCE_REMOVE;
}

void pmon_connection_flush(PmonConnection *connection)
{
    write_some(connection);
    if (pmon_connection_backlog(connection) && !connection->output_watch)
        connection->output_watch =
            g_unix_fd_add(connection->output, G_IO_OUT, on_writable, connection);
}

gssize pmon_connection_read(PmonConnection *connection)
{
    GString *received = g_string_erase(connection->received, 0, (gssize)connection->n_taken);
    gsize length = received->len;
    connection->n_taken = 0;
    g_string_set_size(received, length + READ_BYTES);
    gssize got = read(connection->input, received->str + length, READ_BYTES);
    gboolean must_wait = got < 0 && (errno == EAGAIN || errno == EINTR);
    g_string_truncate(received, length + MAX(got, 0));
    return must_wait ? 0 : got > 0 ? got : -1;
}

PmonNext pmon_connection_next(PmonConnection *connection, PmonWire *message)
{
    const GString *received = connection->received;
    gsize left = received->len - connection->n_taken;
    PmonWire wire = pmon_wire_of(received->str + connection->n_taken, left);
    gsize size = pmon_wire_get(&wire, PMON_MAX_MESSAGE_BYTES);
    if (wire.has_fault)
        return left < MAX_LENGTH_BYTES ? PMON_NEXT_NOTHING : PMON_NEXT_GARBAGE;
    if (size > (gsize)(wire.end - wire.at))
        return PMON_NEXT_NOTHING;
    *message = pmon_wire_of(wire.at, size);
    connection->n_taken = (const char *)message->end - received->str;
    return PMON_NEXT_MESSAGE;
}

gboolean pmon_connection_wait(PmonConnection *connection, int timeout_ms)
{
    struct pollfd fds[] = {
        {.fd = connection->input, .events = POLLIN},
        {.fd = pmon_connection_backlog(connection) ? connection->output : -1, .events = POLLOUT}};
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);
    if (fds[1].revents)
        write_some(connection);
    return fds[0].revents != 0;
}
