/* Counters that run together and cost one read. A group grows, is verified, and is then started. */
#pragma once

#include "model/request.h"
#include "source/source.h"

typedef struct PmonPerfGroup PmonPerfGroup;

/* A group for a process or a cgroup grows on its stand-in, and moves there when it is started. */
PmonPerfGroup *pmon_perf_group_new(const PmonHost *host, PmonAttachPoint at, gboolean is_pinned);
void pmon_perf_group_free(PmonPerfGroup *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonPerfGroup, pmon_perf_group_free)

/* For a new group that counts the calling thread: it is read in user mode where that is allowed. */
void pmon_perf_group_count_caller(PmonPerfGroup *group, gboolean is_hybrid);
/* The counter's slot, or -errno. An event that needs the top-down slots leader brings it along. */
int pmon_perf_group_add(PmonPerfGroup *group, const PmonCode *code);
/* Turns the group on, and tells by reading it whether it got its counters. */
gboolean pmon_perf_group_runs(PmonPerfGroup *group);
/* Whether its thread has run since it was turned on, without which the answer above says nothing.
 */
gboolean pmon_perf_group_was_tried(const PmonPerfGroup *group);
/* Turns it off until it is tried or started. */
void pmon_perf_group_rest(PmonPerfGroup *group);
/* An array of PmonCode, by slot. */
const GArray *pmon_perf_group_codes(const PmonPerfGroup *group);
/* An unpinned group of the same counters on one @thread, for trying them there; 0 is the caller.
 * NULL if it does not open. */
PmonPerfGroup *pmon_perf_group_copy(const PmonPerfGroup *group, pid_t thread);
/* Drops all but the first @size counters. */
void pmon_perf_group_truncate(PmonPerfGroup *group, guint size);
/* Starts counting. @target is the one that gave the attach point. Returns 0 or -errno. */
int pmon_perf_group_start(PmonPerfGroup *group, const PmonTarget *target);
/* Whether its process started threads too fast to be sure that each has the group. */
gboolean pmon_perf_group_may_lack_threads(const PmonPerfGroup *group);
/* The descriptor of which one read() from n_read on is a whole reading, or -1 if there is none. */
int pmon_perf_group_lone_fd(const PmonSource *source);
/* The same object as a source; freeing either frees both. */
PmonSource *pmon_perf_group_source(PmonPerfGroup *group);
