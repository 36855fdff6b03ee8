/* Finding the very file that a process mapped, and not one that has its name by now. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* An executable mapping, as the kernel described it. */
typedef struct {
    guint64 start, end, offset;
    dev_t device;
    guint64 inode;
    gint64 wall_us; /* a moment at which it existed */
    char *path;     /* as the process sees it */
} PmonMapping;

/* These return a descriptor, or -1. */

/* Never opens a device or a pipe, whose opening could block or have effects. */
int pmon_open_regular(const char *path);
int pmon_open_mapped(pid_t pid, const PmonMapping *mapping, struct stat *status);
/* The perf-PID.map of a process that belongs to @owner and started at @started_us. */
int pmon_open_jit_map(pid_t pid, uid_t owner, gint64 started_us);
