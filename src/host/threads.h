/* The threads that a program consists of at this moment. */
#pragma once

#include "model/request.h"

/* The present moment, as a PmonTarget's children_since. */
guint64 pmon_process_clock(void);
/* Both are arrays of pid_t: the target with the descendants that belong to it, and their threads.
 */
GArray *pmon_target_processes(const PmonTarget *target);
GArray *pmon_target_threads(const PmonTarget *target);

typedef struct {
    pid_t thread;
    int cpu;             /* where it last ran */
    gboolean is_running; /* or is waiting for that CPU */
} PmonWhereabouts;

/* FALSE if the thread has ended. */
gboolean pmon_thread_whereabouts(pid_t thread, PmonWhereabouts *whereabouts);
