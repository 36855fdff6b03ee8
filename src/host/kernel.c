#include "host/kernel.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "model/request.h"

static long or_errno(long result)
{
    return result < 0 ? -errno : result;
}

static int real_open(PmonKernel *kernel, const struct perf_event_attr *attr, pid_t pid, int cpu,
                     int group)
{
    return or_errno(syscall(SYS_perf_event_open, attr, pid, cpu, group, PERF_FLAG_FD_CLOEXEC));
}

static int real_open_in_cgroup(PmonKernel *kernel, const struct perf_event_attr *attr, int cgroup,
                               int cpu, int group)
{
    return or_errno(syscall(SYS_perf_event_open, attr, cgroup, cpu, group,
                            PERF_FLAG_FD_CLOEXEC | PERF_FLAG_PID_CGROUP));
}

static gssize real_read(PmonKernel *kernel, int fd, void *buffer, gsize size)
{
    return or_errno(read(fd, buffer, size));
}

static int real_ioctl(PmonKernel *kernel, int fd, unsigned long request, unsigned long argument)
{
    return or_errno(ioctl(fd, request, argument));
}

static void real_close(PmonKernel *kernel, int fd)
{
    close(fd);
}

static void *real_map(PmonKernel *kernel, int fd, gsize size)
{
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return address == MAP_FAILED ? NULL : address;
}

static gint64 read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * PMON_NS_PER_S + time.tv_nsec;
}

static gint64 real_now(PmonKernel *kernel)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* Boot time is read first, so a preemption between the two can only make the result too small. */
static gint64 real_asleep(PmonKernel *kernel)
{
    gint64 boot = read_clock(CLOCK_BOOTTIME);
    return boot - read_clock(CLOCK_MONOTONIC);
}

static void real_wait_until(PmonKernel *kernel, GCond *cond, GMutex *mutex, gint64 deadline_ns)
{
    g_cond_wait_until(cond, mutex, deadline_ns / 1000 + 1);
}

static PmonCpus *real_affinity(PmonKernel *kernel, pid_t thread)
{
    cpu_set_t mask[PMON_MAX_CPUS / CPU_SETSIZE] = {0};
    PmonCpus *cpus = pmon_cpus_new();
    sched_getaffinity(thread, sizeof mask, mask);
    for (int cpu = 0, left = CPU_COUNT_S(sizeof mask, mask); left; cpu++) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask)) {
            pmon_cpus_add(cpus, cpu);
            left--;
        }
    }
    return cpus;
}

static int real_present_cpu(PmonKernel *kernel)
{
    return sched_getcpu();
}

PmonKernel *pmon_kernel_real(void)
{
    static PmonKernel real = {
        .open = real_open,
        .open_in_cgroup = real_open_in_cgroup,
        .read = real_read,
        .ioctl = real_ioctl,
        .close = real_close,
        .map = real_map,
        .now_ns = real_now,
        .asleep_ns = real_asleep,
        .wait_until = real_wait_until,
        .affinity = real_affinity,
        .present_cpu = real_present_cpu,
    };
    return &real;
}
