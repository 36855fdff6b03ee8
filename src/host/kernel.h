/* The system calls behind counters and time. Tests put a scripted kernel here. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>
#include <sys/types.h>

#include "model/cpus.h"

typedef struct PmonKernel PmonKernel;

/* Failures come back as -errno. Any thread may call. */
struct PmonKernel {
    int (*open)(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                int group);
    gssize (*read)(PmonKernel *kernel, int fd, void *buffer, gsize size);
    int (*ioctl)(PmonKernel *kernel, int fd, unsigned long request, unsigned long argument);
    void (*close)(PmonKernel *kernel, int fd);
    /* A shared, writable mapping that munmap() releases, or NULL with errno set. */
    void *(*map)(PmonKernel *kernel, int fd, gsize size);
    gint64 (*now_ns)(PmonKernel *kernel);
    gint64 (*asleep_ns)(PmonKernel *kernel);
    /* Returns at the deadline, when signalled, or earlier. */
    void (*wait_until)(PmonKernel *kernel, GCond *cond, GMutex *mutex, gint64 deadline_ns);
    /* The CPUs on which a thread may run; 0 is the caller. Empty if it has ended. */
    PmonCpus *(*affinity)(PmonKernel *kernel, pid_t thread);
    /* The caller is on one of @cpus when this returns 0. The real kernel's is NULL until
     * pmon_placement_allow_moving(), so that the library cannot move its caller. */
    int (*set_affinity)(PmonKernel *kernel, const PmonCpus *cpus);
    int (*present_cpu)(PmonKernel *kernel);
    /* As open(), for the cgroup whose folder is open as @cgroup. */
    int (*open_in_cgroup)(PmonKernel *kernel, const struct perf_event_attr *attr, int cgroup,
                          int cpu, int group);
};

PmonKernel *pmon_kernel_real(void);

/* Now, on the clock of frames and samples, which runs on while the machine is suspended. */
static inline gint64 pmon_kernel_frame_time_ns(PmonKernel *kernel)
{
    return kernel->now_ns(kernel) + kernel->asleep_ns(kernel);
}
