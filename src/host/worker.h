/* This program once more, as a child process, for work that may crash, hang or swell. It is run
 * from /proc, so it is there wherever the program is, and of the same version after an upgrade. */
#pragma once

#include "model/reason.h"

typedef struct {
    pid_t pid;  /* 0 while there is none */
    int socket; /* keeps the bounds of messages */
} PmonWorker;

/* The child has only its end of the socket, as standard input. It is deaf to signals, also those
 * from the terminal, and ends with the calling thread. */
PmonVerdict pmon_worker_start(PmonWorker *worker, const char *name);
/* Kills and reaps it, if there is one. */
void pmon_worker_stop(PmonWorker *worker);
gint64 pmon_worker_cpu_us(const PmonWorker *worker);

/* Whether this process is the worker @name. If so, it can from now on allocate only @max_bytes. */
gboolean pmon_worker_enter(char **argv, const char *name, gsize max_bytes);
