/* Tells which new threads have inherited the events that were opened on an old one.
 *
 * The kernel has no call for that. So one marker is opened before the events and one after them,
 * and each thread that has a marker reports it as soon as it first runs. */
#pragma once

#include "host/host.h"

typedef struct PmonHeirs PmonHeirs;

typedef enum {
    PMON_INHERITED_NOTHING, /* if it has run */
    PMON_INHERITED_SOME,    /* maybe: it was born while the events were opened */
    PMON_INHERITED_ALL,
} PmonInheritance;

/* NULL where markers cannot be had for so many threads. */
PmonHeirs *pmon_heirs_new(const PmonHost *host, guint n_threads);
void pmon_heirs_free(PmonHeirs *heirs);

/* Call these around the opening of events on @thread. 0 or -errno. */
int pmon_heirs_begin(PmonHeirs *heirs, pid_t thread);
int pmon_heirs_end(PmonHeirs *heirs, pid_t thread);
/* For when those events have been closed. */
void pmon_heirs_forget(PmonHeirs *heirs, pid_t thread);

/* Takes in the reports so far. FALSE if any were ever lost. */
gboolean pmon_heirs_listen(PmonHeirs *heirs);
/* With PMON_INHERITED_SOME, sets @ancestor to the thread on which the events were opened. */
PmonInheritance pmon_heirs_judge(const PmonHeirs *heirs, pid_t thread, pid_t *ancestor);
