#include "host/perf.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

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
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

static gboolean raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= limit.rlim_max)
        return FALSE;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

int pmon_perf_open(const PmonHost *host, const struct perf_event_attr *attr, pid_t pid, int cpu,
                   int group)
{
    PmonOpener *opener = g_atomic_pointer_get(&host->opener);
    int fd;
    do {
        fd = host->kernel->open(host->kernel, attr, pid, cpu, group);
        if (opener && (fd == -EACCES || fd == -EPERM))
            fd = opener->open(opener, attr, pid, cpu, group);
    } while (fd == -EMFILE && !host->keeps_limits && raise_descriptor_limit());
    return fd;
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

static PmonVerdict explain_denial(const PmonHost *host, pid_t pid, int error)
{
    if (pid > 0 && kill(pid, 0) && errno == EPERM)
        return pmon_verdict(PMON_STATUS_DENIED, _("Process %d belongs to another user."), pid);
    int paranoid = pmon_perf_paranoid(host);
    /* Root was refused too, or a seccomp filter that the helper would inherit said no. */
    gboolean is_root = host->kernel == pmon_kernel_real() && geteuid() == 0;
    if (is_root || host->opener || error == EPERM || paranoid <= 0)
        return pmon_verdict(PMON_STATUS_DENIED,
                            _("A container or a security policy forbids this counter."));
    PmonVerdict verdict = pmon_verdict(
        PMON_STATUS_DENIED,
        _("The kernel keeps this counter for administrators (kernel.perf_event_paranoid is %d)."),
        paranoid);
    verdict.unlockable = TRUE;
    return verdict;
}

static gboolean has_core_pmu(const PmonMachine *machine)
{
    const PmonCoreType *type = machine->types->pdata[0];
    return type->pmu != NULL;
}

PmonVerdict pmon_perf_explain(const PmonMachine *machine, const PmonCode *code, pid_t pid, int cpu,
                              int error)
{
    const PmonHost *host = machine->host;
    if (error == EMFILE || error == ENFILE) {
        struct rlimit limit = {0};
        getrlimit(RLIMIT_NOFILE, &limit);
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("The limit of %lu open files is reached. Raise it (ulimit -n), or "
                              "watch fewer events or CPUs."),
                            (unsigned long)limit.rlim_cur);
    }
    /* The kernel checks permission first, but no permission conjures up a PMU. */
    if (code->pmu_class == PMON_PMU_CORE && !has_core_pmu(machine))
        return pmon_verdict(
            PMON_STATUS_UNSUPPORTED,
            _("The kernel found no hardware counters, as in most virtual machines."));
    if (cpu >= 0 && !pmon_host_read_number(host, 1, "/sys/devices/system/cpu/cpu%d/online", cpu))
        return pmon_verdict(PMON_STATUS_OFFLINE, _("Logical CPU %d is offline."), cpu);
    switch (error) {
    case EACCES:
    case EPERM:
        return explain_denial(host, pid, error);
    case EPIPE:
        return (PmonVerdict){PMON_STATUS_DENIED, TRUE,
                             _("The helper that opens counters has stopped.")};
    case ESRCH:
        return pmon_verdict(PMON_STATUS_OFFLINE, _("Process %d has ended."), pid);
    case ENOSYS:
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("This kernel was built without perf events."));
    case EBUSY:
    case ENOSPC:
        return pmon_verdict(PMON_STATUS_NO_COUNTER,
                            _("No counter is free: another program holds them."));
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("This processor or kernel cannot count this event."));
    default:
        return pmon_verdict(PMON_STATUS_UNSUPPORTED, _("The kernel refused this event: %s."),
                            g_strerror(error));
    }
}
