/* What each process runs and has mapped, kept up to date from records. Not thread-safe. */
#pragma once

#include "profile/modules.h"
#include "profile/records.h"
#include "profile/unwinder.h"

#define PMON_MAX_PROCESSES 32768

typedef struct PmonProcesses PmonProcesses;

/* Both are borrowed. */
PmonProcesses *pmon_processes_new(PmonModules *modules, PmonOutbox *outbox);
void pmon_processes_free(PmonProcesses *processes);

/* Learns from /proc about a process that is already running, or about all. */
void pmon_processes_scan(PmonProcesses *processes, pid_t pid);
void pmon_processes_scan_all(PmonProcesses *processes);
/* Drops the mappings that the scan found for @pid: they are of a program that it began later. */
void pmon_processes_distrust(PmonProcesses *processes, pid_t pid);

/* Takes any record but a sample, in the order of time. @wall_us is the record's time. */
void pmon_processes_apply(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us);

/* Makes @stack that of a sample, or of its one address if it has no capture. */
void pmon_processes_unwind(PmonProcesses *processes, const PmonRecord *record, PmonStack *stack);

/* A sample before its thread and its addresses have names. */
typedef struct {
    PmonSample value;
    pid_t pid, tid;
    const guint64 *addresses; /* as in a PmonStack */
    guint n_kernel, n_frames;
    const char *kernel_function; /* within all of them, and known only by name; or NULL */
} PmonRawSample;

/* Puts it in the outbox. */
void pmon_processes_add_sample(PmonProcesses *processes, const PmonRawSample *sample);
/* Likewise, for the tasks that ended before a sample was due. */
void pmon_processes_add_unsampled(PmonProcesses *processes, PmonSample sample);

/* Has the JIT maps of running processes read again where they have grown. */
void pmon_processes_refresh(PmonProcesses *processes);
/* Forgets the processes that are gone. */
void pmon_processes_sweep(PmonProcesses *processes);
