/* The threads that a program consists of at this moment. */
#pragma once

#include "model/request.h"

/* The present moment, as a PmonTarget's children_since. */
guint64 pmon_process_clock(void);
/* Both are arrays of pid_t: the target with the descendants that belong to it, and their threads.
 */
GArray *pmon_target_processes(const PmonTarget *target);
GArray *pmon_target_threads(const PmonTarget *target);
