#include "host/refusal.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/perf.h"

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

PmonVerdict pmon_counters_contended(void)
{
    return (PmonVerdict){PMON_STATUS_NO_COUNTER,
                         .reason = _("No counter is free: another program holds them."),
                         .is_contended = TRUE};
}

static PmonVerdict cannot_count(void)
{
    return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                        _("This processor or kernel cannot count this event."));
}

static gboolean opens(const PmonHost *host, PmonCode code, int cpu)
{
    return pmon_perf_validate(host, &code, 1, cpu) == 0;
}

/* Drivers give EINVAL for all that they dislike, so find the part without which it opens. */
static PmonVerdict explain_invalid(const PmonHost *host, const PmonCode *code, int cpu)
{
    if (opens(host, *code, cpu))
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("The kernel can count this event, but not in the way asked for."));
    PmonCode simpler = *code;
    simpler.exclude_user = simpler.exclude_kernel = FALSE;
    if ((code->exclude_user || code->exclude_kernel) && opens(host, simpler, cpu))
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("%s cannot tell user mode from kernel mode."), code->pmu);
    if (code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE)
        return cannot_count();
    for (guint i = 1; i < G_N_ELEMENTS(code->config); i++) {
        simpler = *code;
        simpler.config[i] = 0;
        if (code->config[i] && opens(host, simpler, cpu))
            return pmon_verdict(
                PMON_STATUS_UNSUPPORTED,
                _("The kernel's %s driver does not accept config%u=0x%llx with this "
                  "event: it has bits that this processor lacks."),
                code->pmu, i, (unsigned long long)code->config[i]);
    }
    if (code->needs_slots && (code->config[0] > G_MAXUINT16 || code->config[1]))
        return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                            _("Top-down's own events take no counter mask or other modifier."));
    return pmon_verdict(PMON_STATUS_UNSUPPORTED,
                        _("The kernel's %s driver has no event with the code 0x%llx."), code->pmu,
                        (unsigned long long)code->config[0]);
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
        return pmon_counters_contended();
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return cannot_count();
    case EINVAL:
        return explain_invalid(host, code, cpu);
    default:
        return pmon_verdict(PMON_STATUS_UNSUPPORTED, _("The kernel refused this event: %s."),
                            g_strerror(error));
    }
}
