/* Which line of /proc/stat is a CPU's. In a container, lxcfs numbers them afresh from 0. */
#pragma once

#include "host/os_table.h"

typedef struct PmonCpuLines PmonCpuLines;

/* @stat has just been read, and is borrowed. */
PmonCpuLines *pmon_cpu_lines_new(const PmonHost *host, const PmonOsTable *stat);
void pmon_cpu_lines_free(PmonCpuLines *lines);
/* The first word of @cpu's line, or NULL if there is no telling. Sets @absence to the reason for a
 * time when there is no such line. */
char *pmon_cpu_lines_key(const PmonCpuLines *lines, int cpu, PmonVerdict *absence);
/* Whether the lines, read again, still stand for the same CPUs. */
gboolean pmon_cpu_lines_hold(const PmonCpuLines *lines);
