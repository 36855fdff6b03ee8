/* The files that name running code: the very file that a process mapped, and not one that has its
 * name by now; a JIT compiler's map; the kernel's symbols. Always this machine's own. */
#pragma once

#include <sys/stat.h>

#include "host/process.h"

/* These return a descriptor, or -1. */

/* Never opens a device or a pipe, whose opening could block or have effects. */
int pmon_open_regular(const char *path);
/* The same for an absolute @path under @root, a descriptor from pmon_open_process_root(). */
int pmon_open_regular_under(int root, const char *path);
/* It stays good after the process has ended. */
int pmon_open_process_root(pid_t pid);
int pmon_open_mapped(pid_t pid, const PmonMapping *mapping, struct stat *status);
/* The perf-PID.map of a process that belongs to @owner and started at @started_us. */
int pmon_open_jit_map(pid_t pid, uid_t owner, gint64 started_us);
/* A regular file, by a @path as that process would give it. */
int pmon_open_as_process(pid_t pid, const char *path);
int pmon_open_kernel_symbols(void);

/* Whether that file gives this user no addresses. */
gboolean pmon_kernel_symbols_are_hidden(void);

/* A copy of this process's vDSO, or NULL. */
char *pmon_copy_vdso(gsize *size);

/* Where the open file is by now, or NULL. */
char *pmon_folder_of_file(int fd);
/* A hash of the names and addresses of the loaded kernel modules. */
guint pmon_kernel_layout(void);
