/* Finds a counted program's escapes (see escapes.h): by the kernel's records, or where those cannot
 * be had or were lost, by what /proc shows of the processes that are still there. */
#pragma once

#include "host/host.h"
#include "model/reason.h"
#include "model/request.h"

typedef struct PmonExecWatch PmonExecWatch;

/* For a process or a command. */
PmonExecWatch *pmon_exec_watch_new(const PmonHost *host, const PmonTarget *target);
void pmon_exec_watch_free(PmonExecWatch *watch);

/* Takes in the records. With none, and no escape under way, it makes no system call. */
void pmon_exec_watch_drain(PmonExecWatch *watch);
/* Also searches /proc if need be: now with @is_last, and else for a small share of the time. */
void pmon_exec_watch_look(PmonExecWatch *watch, gboolean is_last);
/* Has the default main loop do both in time, until the watch is freed. */
void pmon_exec_watch_attach(PmonExecWatch *watch);
/* As pmon_escapes_during(), as of the last look. */
PmonVerdict pmon_exec_watch_verdict(const PmonExecWatch *watch, gint64 from_ns, gint64 to_ns);
