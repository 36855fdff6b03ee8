#include "host/perf.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "host/cgroup.h"
#include "host/resources.h"

struct perf_event_attr pmon_perf_attr(const PmonCode *code)
{
    return (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER5,
        .type = code->type,
        .config = code->config[0],
        .config1 = code->config[1],
        .config2 = code->config[2],
        .exclude_user = code->exclude_user,
        .exclude_kernel = code->exclude_kernel,
        .exclude_hv = code->exclude_user || code->exclude_kernel,
        /* Apple's PMUs cannot count a guest, and refuse an event that would. */
        .exclude_guest = code->pmu && g_str_has_prefix(code->pmu, "apple_"),
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

/* Only the real kernel's descriptors count towards the limit. */
static int spare_reserve(const PmonHost *host, int fd)
{
    while (host->kernel == pmon_kernel_real() && pmon_descriptor_is_reserved(fd)) {
        if (!pmon_raise_descriptor_limit()) {
            close(fd);
            return -EMFILE;
        }
    }
    return fd;
}

/* @whom is a cgroup's descriptor with @in_cgroup, and else a task's ID or -1. */
static int open_for(const PmonHost *host, const struct perf_event_attr *attr, gboolean in_cgroup,
                    int whom, int cpu, int group)
{
    PmonKernel *kernel = host->kernel;
    PmonOpener *opener = g_atomic_pointer_get(&host->opener);
    int fd;
    do {
        fd = (in_cgroup ? kernel->open_in_cgroup : kernel->open)(kernel, attr, whom, cpu, group);
        if (opener && (fd == -EACCES || fd == -EPERM))
            fd =
                (in_cgroup ? opener->open_in_cgroup : opener->open)(opener, attr, whom, cpu, group);
    } while (fd == -EMFILE && pmon_raise_descriptor_limit());
    return spare_reserve(host, fd);
}

int pmon_perf_open_in_cgroup(const PmonHost *host, const struct perf_event_attr *attr, int folder,
                             int cpu, int group)
{
    int fd = open_for(host, attr, TRUE, folder, cpu, group);
    return fd == -ENOENT && pmon_cgroup_is_removed(folder) ? -ESRCH : fd;
}

int pmon_perf_open_cgroup(const PmonHost *host, const char *cgroup)
{
    int folder;
    do
        folder = pmon_cgroup_open(host, cgroup);
    while (folder == -EMFILE && pmon_raise_descriptor_limit());
    return folder;
}

int pmon_perf_open(const PmonHost *host, const struct perf_event_attr *attr, PmonAttachPoint at,
                   int group)
{
    /* To the kernel, -1 is any task, or any CPU. */
    if (at.kind != PMON_ATTACH_CGROUP_ON_CPU)
        return open_for(host, attr, FALSE, pmon_attach_follows_program(at) ? at.pid : -1,
                        pmon_attach_has_cpu(at) ? at.cpu : -1, group);
    int folder = pmon_perf_open_cgroup(host, at.cgroup);
    if (folder < 0)
        return folder;
    int fd = pmon_perf_open_in_cgroup(host, attr, folder, at.cpu, group);
    close(folder);
    return fd;
}

int pmon_perf_validate(const PmonHost *host, const PmonCode *codes, guint count, PmonAttachPoint at)
{
    if (codes->needs_slots && codes->config[0] != PMON_TOPDOWN_SLOTS_CONFIG) {
        g_autofree PmonCode *led = g_new(PmonCode, count + 1);
        memcpy(led + 1, codes, count * sizeof *codes);
        led[0] = pmon_code_slots_leader(codes);
        return pmon_perf_validate(host, led, count + 1, at);
    }
    g_autofree int *fds = g_new(int, count);
    guint opened = 0;
    int result = 0;
    for (; opened < count; opened++) {
        struct perf_event_attr attr = pmon_perf_attr(&codes[opened]);
        /* Arm's driver leaves a disabled leader out of its check, unless an exec would start it. */
        attr.disabled = attr.enable_on_exec = !opened;
        result = pmon_perf_open(host, &attr, pmon_attach_stand_in(at), opened ? fds[0] : -1);
        if (result < 0)
            break;
        fds[opened] = result;
    }
    while (opened)
        host->kernel->close(host->kernel, fds[--opened]);
    return MIN(result, 0);
}

int pmon_perf_paranoid(const PmonHost *host)
{
    return pmon_host_read_number(host, PMON_UNKNOWN_SETTING,
                                 "/proc/sys/kernel/perf_event_paranoid");
}

int pmon_perf_watchdog(const PmonHost *host)
{
    return pmon_host_read_number(host, PMON_UNKNOWN_SETTING, "/proc/sys/kernel/nmi_watchdog");
}

const char *pmon_perf_find_tracefs(const PmonHost *host, PmonVerdict *verdict)
{
    static const char *const folders[] = {"/sys/kernel/tracing/events",
                                          "/sys/kernel/debug/tracing/events"};
    gboolean forbidden = FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = pmon_host_path(host, "%s", folders[i]);
        if (access(path, R_OK | X_OK) == 0)
            return folders[i];
        forbidden |= errno == EACCES;
    }
    *verdict =
        forbidden ? pmon_verdict(PMON_REASON_TRACEFS_DENIED) : pmon_verdict(PMON_REASON_NO_TRACEFS);
    return NULL;
}
