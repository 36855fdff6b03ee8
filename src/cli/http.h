/* Serves one page at /metrics, from the default main loop. */
#pragma once

#include <glib.h>

#define PMON_HTTP_MAX_CONNECTIONS 32
/* From the accepting of a connection to the end of its one answer. */
#define PMON_HTTP_DEADLINE_S 10

typedef struct PmonHttp PmonHttp;

/* The page, borrowed for the moment. */
typedef const GString *(*PmonPageFunc)(gpointer data);

/* @address is "127.0.0.1:9739" or "[::1]:9739". Port 0 is any that is free. */
PmonHttp *pmon_http_new(const char *address, const char *content_type, PmonPageFunc page,
                        gpointer data, GError **error);
void pmon_http_free(PmonHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonHttp, pmon_http_free)

/* With the port that it has got. */
const char *pmon_http_address(const PmonHttp *http);
gboolean pmon_http_is_loopback(const PmonHttp *http);
