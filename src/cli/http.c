#include "cli/http.h"

#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <microhttpd.h>

#include "host/late.h"
#include "model/error.h"

#define LIBRARY "libmicrohttpd.so.12"
#define BACKLOG 128
#define PLAIN_TEXT "text/plain; charset=utf-8"

struct PmonHttp {
    struct MHD_Daemon *daemon;
    GSource *source;
    const char *content_type;
    PmonPageFunc page;
    gpointer data;
    char *address;
    gboolean is_loopback, has_closed;
};

typedef struct {
    int socket;
    guint timer;
} Deadline;

static struct {
    typeof(MHD_add_response_header) *add_response_header;
    typeof(MHD_create_response_from_buffer) *create_response_from_buffer;
    typeof(MHD_destroy_response) *destroy_response;
    typeof(MHD_get_connection_info) *get_connection_info;
    typeof(MHD_get_daemon_info) *get_daemon_info;
    typeof(MHD_get_timeout) *get_timeout;
    typeof(MHD_queue_response) *queue_response;
    typeof(MHD_run) *run;
    typeof(MHD_start_daemon) *start_daemon;
    typeof(MHD_stop_daemon) *stop_daemon;
} mhd;

#define LOAD(name) (mhd.name = pmon_late_function(LIBRARY, "MHD_" #name))

static gboolean load_library(GError **error)
{
    return (LOAD(add_response_header) && LOAD(create_response_from_buffer) &&
            LOAD(destroy_response) && LOAD(get_connection_info) && LOAD(get_daemon_info) &&
            LOAD(get_timeout) && LOAD(queue_response) && LOAD(run) && LOAD(start_daemon) &&
            LOAD(stop_daemon)) ||
           pmon_fail(error, _("Serving needs %s, which cannot be loaded. Install libmicrohttpd."),
                     LIBRARY);
}

static enum MHD_Result answer(struct MHD_Connection *connection, guint status, const char *type,
                              const char *text, gsize size)
{
    struct MHD_Response *response =
        mhd.create_response_from_buffer(size, (void *)text, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    mhd.add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    mhd.add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        mhd.add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    enum MHD_Result result = mhd.queue_response(connection, status, response);
    mhd.destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **state)
{
    static const char hint[] = "PerfMonitor's counters are at /metrics.\n";
    PmonHttp *http = data;
    if (!g_str_equal(method, MHD_HTTP_METHOD_GET) && !g_str_equal(method, MHD_HTTP_METHOD_HEAD))
        return answer(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN_TEXT, hint, strlen(hint));
    if (!g_str_equal(url, "/metrics"))
        return answer(connection, g_str_equal(url, "/") ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                      PLAIN_TEXT, hint, strlen(hint));
    const GString *page = http->page(http->data);
    return answer(connection, MHD_HTTP_OK, http->content_type, page->str, page->len);
}

static void on_deadline(gpointer data)
{
    Deadline *deadline = data;
    deadline->timer = 0;
    shutdown(deadline->socket, SHUT_RDWR);
}

/* The library's own timeout starts anew with every byte, so a trickle would keep a place for good.
 */
static void on_connection(void *data, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode what)
{
    Deadline *deadline = *state;
    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        deadline = *state = g_new(Deadline, 1);
        deadline->socket =
            mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        deadline->timer = g_timeout_add_once(PMON_HTTP_DEADLINE_S * 1000, on_deadline, deadline);
    } else if (deadline) {
        ((PmonHttp *)data)->has_closed = TRUE;
        g_clear_handle_id(&deadline->timer, g_source_remove);
        g_free(deadline);
    }
}

static gboolean on_ready(GSource *source, GSourceFunc unused, gpointer data)
{
    PmonHttp *http = data;
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    /* At its cap the library stops listening, and starts again only in the round after a close. */
    do {
        http->has_closed = FALSE;
        mhd.run(http->daemon);
    } while (http->has_closed);
    g_source_set_ready_time(source, mhd.get_timeout(http->daemon, &timeout_ms) == MHD_YES
                                        ? g_get_monotonic_time() + (gint64)timeout_ms * 1000
                                        : -1);
    return G_SOURCE_CONTINUE;
}

static GSocketAddress *parse_address(const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *host = colon ? g_strndup(text, colon - text) : g_strdup("");
    gboolean is_bracketed = *host == '[' && g_str_has_suffix(host, "]");
    g_autofree char *bare = is_bracketed
                                ? g_strndup(host + 1, strlen(host) - 2)
                                : g_strdup(g_str_equal(host, "localhost") ? "127.0.0.1" : host);
    guint64 port;
    GSocketAddress *address =
        colon && is_bracketed == (strchr(bare, ':') != NULL) &&
                g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT16, &port, NULL)
            ? g_inet_socket_address_new_from_string(bare, port)
            : NULL;
    if (!address)
        pmon_fail_usage(error,
                        _("--listen takes ADDRESS:PORT, such as 127.0.0.1:9739, 0.0.0.0:9739 or "
                          "[::1]:9739, not “%s”."),
                        text);
    return address;
}

/* Returns a descriptor, or -1. */
static int listen_at(PmonHttp *http, const char *text, GError **error)
{
    g_autoptr(GSocketAddress) address = parse_address(text, error);
    if (!address)
        return -1;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GSocket) socket =
        g_socket_new(g_socket_address_get_family(address), G_SOCKET_TYPE_STREAM,
                     G_SOCKET_PROTOCOL_DEFAULT, &failure);
    if (socket)
        g_socket_set_listen_backlog(socket, BACKLOG);
    g_autoptr(GSocketAddress) bound = socket && g_socket_bind(socket, address, TRUE, &failure) &&
                                              g_socket_listen(socket, &failure)
                                          ? g_socket_get_local_address(socket, &failure)
                                          : NULL;
    if (!bound) {
        pmon_fail(error, _("Cannot listen on %s. Choose another address with --listen. %s"), text,
                  failure->message);
        return -1;
    }
    http->address = g_socket_connectable_to_string(G_SOCKET_CONNECTABLE(bound));
    http->is_loopback = g_inet_address_get_is_loopback(
        g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(bound)));
    return fcntl(g_socket_get_fd(socket), F_DUPFD_CLOEXEC, 0);
}

PmonHttp *pmon_http_new(const char *address, const char *content_type, PmonPageFunc page,
                        gpointer data, GError **error)
{
    static GSourceFuncs funcs = {.dispatch = on_ready};
    g_autoptr(PmonHttp) http = g_new(PmonHttp, 1);
    *http = (PmonHttp){.content_type = content_type, .page = page, .data = data};
    int socket = load_library(error) ? listen_at(http, address, error) : -1;
    if (socket < 0)
        return NULL;
    http->daemon =
        mhd.start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET,
                         socket, MHD_OPTION_CONNECTION_LIMIT, (guint)PMON_HTTP_MAX_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, (guint)PMON_HTTP_DEADLINE_S,
                         MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
    if (!http->daemon) {
        pmon_fail(error, _("libmicrohttpd could not start."));
        return NULL;
    }
    http->source = g_source_new(&funcs, sizeof(GSource));
    g_source_set_callback(http->source, NULL, http, NULL);
    g_source_add_unix_fd(http->source,
                         mhd.get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
                         G_IO_IN);
    g_source_set_ready_time(http->source, 0);
    g_source_attach(http->source, NULL);
    return g_steal_pointer(&http);
}

void pmon_http_free(PmonHttp *http)
{
    if (http->daemon) {
        g_source_destroy(http->source);
        g_source_unref(http->source);
        mhd.stop_daemon(http->daemon);
    }
    g_free(http->address);
    g_free(http);
}

const char *pmon_http_address(const PmonHttp *http)
{
    return http->address;
}

gboolean pmon_http_is_loopback(const PmonHttp *http)
{
    return http->is_loopback;
}
