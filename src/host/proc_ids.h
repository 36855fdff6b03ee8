/* /proc numbers its folders in the PID namespace of whoever mounted it, which need not be ours.
 * An ID is a task's number for us and the system calls, and a folder its number in /proc. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* FALSE if /proc is missing, or is that of a namespace that does not hold this process. */
gboolean pmon_proc_shows_us(void);

/* These give 0 for a task that has no such number. */
pid_t pmon_proc_folder_of(pid_t process);
/* Of a thread of one of our processes. */
pid_t pmon_proc_thread_id(pid_t folder);
/* Of any process that /proc lists. */
pid_t pmon_proc_process_id(pid_t folder);
/* The number by which a process knows itself. */
pid_t pmon_proc_innermost_id(pid_t folder);
