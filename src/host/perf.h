/* Opening counters. */
#pragma once

#include "host/attach.h"
#include "model/code.h"
#include "model/reason.h"

#define PMON_UNKNOWN_SETTING G_MININT

/* An attr that counts @code, with timestamps on CLOCK_MONOTONIC. */
struct perf_event_attr pmon_perf_attr(const PmonCode *code);

/* Returns a close-on-exec descriptor or -errno. What the kernel denies goes to the host's opener,
 * and a nearly full descriptor table raises the soft limit, or gives -EMFILE. Of a process it opens
 * one thread, the first.
 */
int pmon_perf_open(const PmonHost *host, const struct perf_event_attr *attr, PmonAttachPoint at,
                   int group);

/* The same in two steps, for events that must all be of one cgroup although it may be made anew.
 * The first gives the descriptor of its folder. -ESRCH means that it is not there. */
int pmon_perf_open_cgroup(const PmonHost *host, const char *cgroup);
int pmon_perf_open_in_cgroup(const PmonHost *host, const struct perf_event_attr *attr, int folder,
                             int cpu, int group);

/* Whether the kernel would take @codes as one group on the stand-in for @at: 0 or -errno. It judges
 * as if every counter were free. Nothing starts, so nobody is disturbed. */
int pmon_perf_validate(const PmonHost *host, const PmonCode *codes, guint count,
                       PmonAttachPoint at);

/* kernel.perf_event_paranoid and kernel.nmi_watchdog, or PMON_UNKNOWN_SETTING. */
int pmon_perf_paranoid(const PmonHost *host);
int pmon_perf_watchdog(const PmonHost *host);

/* The folder of tracepoints under the host's root, or NULL with the reason in @verdict. */
const char *pmon_perf_find_tracefs(const PmonHost *host, PmonVerdict *verdict);
