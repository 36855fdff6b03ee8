/* What each process runs and has mapped, kept up to date from records. Not thread-safe. */
#pragma once

#include "profile/modules.h"
#include "profile/records.h"

#define PMON_MAX_PROCESSES 32768
#define PMON_MAX_MAPPINGS (1 << 18)
#define PMON_MAX_MAPPINGS_PER_PROCESS 4096

typedef struct PmonProcesses PmonProcesses;

PmonProcesses *pmon_processes_new(PmonModules *modules);
void pmon_processes_free(PmonProcesses *processes);

/* Learns from /proc about a process that is already running, or about all. */
void pmon_processes_scan(PmonProcesses *processes, pid_t pid);
void pmon_processes_scan_all(PmonProcesses *processes);
/* Drops the mappings that the scan found for @pid: they are of a program that it began later. */
void pmon_processes_distrust(PmonProcesses *processes, pid_t pid);

/* Takes any record but a sample, in the order of time. @wall_us is the record's time. */
void pmon_processes_apply(PmonProcesses *processes, const PmonRecord *record, gint64 wall_us);
/* Finds a sample's process and its @location, which may be NULL. Both last until the next call. */
PmonOutboxThread *pmon_processes_locate(PmonProcesses *processes, const PmonRecord *record,
                                        PmonOutboxLocation **location);

/* Stands for the tasks that ended before a sample was due. */
PmonOutboxThread *pmon_processes_unsampled(PmonProcesses *processes);

/* Has the JIT maps of running processes read again where they have grown. */
void pmon_processes_refresh(PmonProcesses *processes);
/* Forgets the processes that are gone. */
void pmon_processes_sweep(PmonProcesses *processes);
