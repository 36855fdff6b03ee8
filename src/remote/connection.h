/* Messages over a pair of descriptors, in the default main loop. Sending never waits. */
#pragma once

#include "remote/coder.h"

typedef struct PmonConnection PmonConnection;

/* Takes both descriptors. @on_input is called when there is something to read, and @on_room, which
 * may be NULL, when all that had to wait is sent. Either may free the connection. */
PmonConnection *pmon_connection_new(int input, int output, GSourceOnceFunc on_input,
                                    GSourceOnceFunc on_room, gpointer data);
void pmon_connection_free(PmonConnection *connection);

/* From now on a thread sends @message, which must be short, whenever nothing has gone out for
 * @interval_us: the main loop may be blocked for long, as by a pager. */
void pmon_connection_keep_alive(PmonConnection *connection, const PmonCoder *message,
                                gint64 interval_us);
/* It goes out with the next flush. */
void pmon_connection_send(PmonConnection *connection, const PmonCoder *message);
void pmon_connection_flush(PmonConnection *connection);
/* The bytes that are yet to be sent. */
gsize pmon_connection_backlog(const PmonConnection *connection);

/* Reads what has arrived, and returns how much. -1 at the end of the input. */
gssize pmon_connection_read(PmonConnection *connection);
typedef enum { PMON_NEXT_MESSAGE, PMON_NEXT_NOTHING, PMON_NEXT_GARBAGE } PmonNext;
/* Sets @message, which lasts until the next read. */
PmonNext pmon_connection_next(PmonConnection *connection, PmonWire *message);
/* Outside the main loop: goes on sending, and returns whether there is something to read. */
gboolean pmon_connection_wait(PmonConnection *connection, int timeout_ms);
