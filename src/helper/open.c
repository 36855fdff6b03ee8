#include "helper/open.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Reads the start of a file into @text. */
static bool read_text(int folder, const char *name, char *text, size_t size)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    if (length < 0)
        return false;
    text[length] = '\0';
    return true;
}

HelperPmu helper_lookup_pmu(uint32_t type)
{
    HelperPmu pmu = HELPER_PMU_REFUSED;
    DIR *folder = opendir("/sys/bus/event_source/devices");
    if (!folder)
        return pmu;
    for (struct dirent *entry; pmu == HELPER_PMU_REFUSED && (entry = readdir(folder));) {
        char path[NAME_MAX + sizeof "/type"], text[16];
        snprintf(path, sizeof path, "%s/type", entry->d_name);
        if (read_text(dirfd(folder), path, text, sizeof text) && strtoul(text, NULL, 10) == type)
            pmu = helper_pmu_from_name(entry->d_name);
    }
    closedir(folder);
    return pmu;
}

/* The thread behind the /proc folder @task must have the caller's user ID throughout, and be
 * dumpable: one that gained privilege, or guards secrets, is not, and its files belong to root. */
static int check_owner(int task, uid_t caller)
{
    char status[4096], memory[8], ids[64];
    struct stat file;
    /* statm starts with 0 once the thread has given up its memory, when its files become root's. */
    if (fstatat(task, "status", &file, 0) || !read_text(task, "status", status, sizeof status) ||
        !read_text(task, "statm", memory, sizeof memory))
        return -ESRCH;
    /* The process's name comes earlier in the file, but with its line breaks escaped. */
    snprintf(ids, sizeof ids, "\nUid:\t%u\t%u\t%u\t%u\n", caller, caller, caller, caller);
    if (!strstr(status, ids))
        return -EACCES;
    if (memory[0] == '0')
        return -ESRCH;
    return file.st_uid == caller ? 0 : -EACCES;
}

/* @whom is the request's pid, or with PERF_FLAG_PID_CGROUP in @flags a cgroup's descriptor. */
static int open_for(const PmonHelperRequest *request, int whom, int group, unsigned long flags)
{
    /* The kernel writes to the attr when it finds it too long. */
    struct perf_event_attr attr = request->attr;
    int fd = (int)syscall(SYS_perf_event_open, &attr, whom, request->cpu, group,
                          PERF_FLAG_FD_CLOEXEC | flags);
    if (fd < 0)
        return -errno;
    /* With a filter of their own, the holder could guess a tracepoint's arguments, other users'
     * strings among them, from whether it counts. An event takes one filter in its life, so it gets
     * one here that lets everything pass. */
    if (attr.type == PERF_TYPE_TRACEPOINT &&
        ioctl(fd, PERF_EVENT_IOC_SET_FILTER, "common_pid >= 0")) {
        int error = errno;
        close(fd);
        return -error;
    }
    return fd;
}

static int open_counter(const PmonHelperRequest *request, int group)
{
    return open_for(request, request->pid, group, 0);
}

bool helper_is_cgroup(int fd)
{
    struct statfs system;
    struct stat file;
    return fstatfs(fd, &system) == 0 && fstat(fd, &file) == 0 && S_ISDIR(file.st_mode) &&
           (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC);
}

/* Owning a cgroup proves nothing, since setuid programs stay in it. So it gets what a whole CPU
 * gets, whose pid is -1. */
int helper_open_in_cgroup(const PmonHelperRequest *request, int cgroup, int group)
{
    return request->pid == -1 ? open_for(request, cgroup, group, PERF_FLAG_PID_CGROUP) : -EPERM;
}

/* A thread with capabilities may hold what its user may not read, or become another user. Those in
 * a user namespace of its own are no privilege, and logins get the one that sets alarms. */
static bool has_capabilities(int task)
{
    struct stat ours, theirs;
    if (stat("/proc/self/ns/user", &ours) == 0 && fstatat(task, "ns/user", &theirs, 0) == 0 &&
        ours.st_ino != theirs.st_ino)
        return false;
    char status[16384];
    const char *line =
        read_text(task, "status", status, sizeof status) ? strstr(status, "\nCapPrm:\t") : NULL;
    return !line || strtoull(line + strlen("\nCapPrm:\t"), NULL, 16) & ~(1ULL << CAP_WAKE_ALARM);
}

/* With this debugging setting, the kernel leaves counters on a thread that runs a setuid program.
 */
static bool setuid_keeps_counters(void)
{
    char setting[8];
    return !read_text(AT_FDCWD, "/proc/sys/fs/suid_dumpable", setting, sizeof setting) ||
           setting[0] == '1';
}

static int open_marker(pid_t pid, int group)
{
    PmonHelperRequest marker = {
        .pid = pid,
        .cpu = -1,
        .attr = {.size = sizeof marker.attr,
                 .type = PERF_TYPE_SOFTWARE,
                 .config = PERF_COUNT_SW_DUMMY,
                 .disabled = 1},
    };
    return open_counter(&marker, group);
}

/* Closes @fd if there is a @refusal, which is then the result. */
static int unless_refused(int fd, int refusal)
{
    if (!refusal)
        return fd;
    close(fd);
    return refusal;
}

/* A thread could run a setuid program and be the caller's again before the next check, leaving a
 * privileged child with the event. That detaches an earlier marker, whose group nothing can join.
 */
static int open_memory_sampler(const PmonHelperRequest *request, int group, int task, uid_t caller)
{
    int marker = open_marker(request->pid, -1);
    if (marker < 0)
        return marker;
    int refusal = check_owner(task, caller);
    if (!refusal && (has_capabilities(task) || setuid_keeps_counters()))
        refusal = -EACCES;
    int fd = refusal ? refusal : open_counter(request, group);
    if (fd >= 0) {
        int member = open_marker(request->pid, marker);
        if (member >= 0)
            close(member);
        else
            fd = unless_refused(fd, member == -EINVAL || member == -ENODEV ? -EACCES : member);
    }
    close(marker);
    return fd;
}

/* In the /proc of an outer PID namespace, a number's folder is another process's. */
static bool proc_has_our_numbers(void)
{
    char status[4096];
    if (!read_text(AT_FDCWD, "/proc/self/status", status, sizeof status))
        return false;
    const char *ids = strstr(status, "\nNSpid:\t");
    if (!ids)
        return true;
    ids += strlen("\nNSpid:\t");
    return ids[strspn(ids, "0123456789")] == '\n';
}

int helper_open(const PmonHelperRequest *request, int group, uid_t caller)
{
    if (request->pid == -1)
        return open_counter(request, group);

    if (!proc_has_our_numbers())
        return -EPERM;

    /* An open /proc folder stays with its thread, not with the number. If it passes before and
     * after, the number was not reused in between, and no setuid program took over. Later on, the
     * kernel itself detaches counters from a thread that runs one. */
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", request->pid);
    int task = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (task < 0)
        return errno == ENOENT ? -ESRCH : -errno;
    int fd = check_owner(task, caller);
    if (fd == 0)
        fd = helper_copies_memory(&request->attr)
                 ? open_memory_sampler(request, group, task, caller)
                 : open_counter(request, group);
    if (fd >= 0)
        fd = unless_refused(fd, check_owner(task, caller));
    close(task);
    return fd;
}
