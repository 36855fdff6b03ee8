/* Opening counters, and the true cause when that fails. */
#pragma once

#include "host/machine.h"
#include "model/code.h"
#include "model/status.h"

#define PMON_UNKNOWN_SETTING G_MININT

/* An attr that counts @code, with timestamps on CLOCK_MONOTONIC. */
struct perf_event_attr pmon_perf_attr(const PmonCode *code);

/* Returns a close-on-exec descriptor or -errno. What the kernel denies goes to the host's opener,
 * and a full descriptor table raises the soft limit. */
int pmon_perf_open(const PmonHost *host, const struct perf_event_attr *attr, pid_t pid, int cpu,
                   int group);

/* Explains the positive errno that opening @code on @pid and @cpu gave. */
PmonVerdict pmon_perf_explain(const PmonMachine *machine, const PmonCode *code, pid_t pid, int cpu,
                              int error);

/* kernel.perf_event_paranoid and kernel.nmi_watchdog, or PMON_UNKNOWN_SETTING. */
int pmon_perf_paranoid(const PmonHost *host);
int pmon_perf_watchdog(const PmonHost *host);
