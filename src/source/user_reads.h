/* Reading a group of the caller's own hardware counters without a system call. */
#pragma once

#include <linux/perf_event.h>

#include "model/code.h"
#include "model/reading.h"

typedef struct PmonUserReads PmonUserReads;

/* Asks for the permission, where a processor's driver wants that. */
void pmon_user_reads_request(const PmonCode *code, struct perf_event_attr *attr);
/* For events that count the calling thread. NULL if the kernel does not allow it for all.
 * They must be off: the page of a running event that was read starts a register's range too low. */
PmonUserReads *pmon_user_reads_new(const int *fds, const PmonCode *codes, guint count,
                                   gboolean is_hybrid);
void pmon_user_reads_free(PmonUserReads *reads);
/* Fills in the counts and their times. FALSE if it takes read(): on another thread, in a forked
 * child, or while the group is not on the counters. */
gboolean pmon_user_reads_take(const PmonUserReads *reads, PmonReading *reading);
