/* The threads that a program consists of at this moment. */
#pragma once

#include "host/process.h"
#include "model/request.h"

/* As a PmonTarget's children_since: every child, however old. */
#define PMON_ALL_CHILDREN 1

/* The present moment, as a PmonTarget's children_since. */
guint64 pmon_process_clock(void);
/* An array of pid_t: the target, and the descendants that belong to it. */
GArray *pmon_target_processes(const PmonTarget *target);
/* For single threads, their processes; else a copy. Release it with pmon_target_clear(). */
PmonTarget pmon_target_widen(const PmonTarget *target);
/* An array of PmonThread: theirs, or the single ones that still run. */
GArray *pmon_target_threads(const PmonTarget *target);
/* How many running descendants are too old to belong to it. */
guint pmon_target_count_left_out(const PmonTarget *target);
