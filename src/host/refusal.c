#include "host/refusal.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <unistd.h>

#include "host/perf.h"
#include "host/proc_ids.h"
#include "host/process.h"
#include "host/resources.h"

static PmonVerdict explain_denial(const PmonHost *host, PmonAttachPoint at, int error)
{
    if (pmon_attach_follows_program(at) && at.pid && kill(at.pid, 0) && errno == EPERM)
        return pmon_verdict(PMON_REASON_OTHER_USERS_PROCESS, PMON_DECIMAL(at.pid));
    PmonProcessFacts facts;
    if (pmon_attach_follows_program(at) && at.pid &&
        pmon_process_access(at.pid, &(uid_t){0}) == PMON_ACCESS_DENIED &&
        pmon_process_facts(at.pid, &facts))
        return pmon_verdict(PMON_REASON_PROCESS_PROTECTED, facts.name);
    int paranoid = pmon_perf_paranoid(host);
    /* Root was refused too, or a seccomp filter that the helper would inherit said no. */
    gboolean is_root = host->kernel == pmon_kernel_real() && geteuid() == 0;
    if (is_root || host->opener || error == EPERM || paranoid <= 0)
        return pmon_verdict(PMON_REASON_POLICY_FORBIDS);
    return pmon_verdict(PMON_REASON_PARANOID, PMON_DECIMAL(paranoid));
}

/* No thread was found, which may be the fault of /proc. */
static PmonVerdict explain_no_thread(pid_t pid)
{
    if (pmon_process_facts(pid, &(PmonProcessFacts){0}) || pmon_process_has_ended(pid))
        return pmon_verdict(PMON_REASON_PROCESS_ENDED, PMON_DECIMAL(pid));
    if (!pmon_proc_shows_us())
        return pmon_verdict(PMON_REASON_FOREIGN_PROC, PMON_DECIMAL(pid));
    /* It is mounted with hidepid. */
    return pmon_verdict(kill(pid, 0) ? PMON_REASON_OTHER_USERS_PROCESS
                                     : PMON_REASON_PROCESS_PROTECTED,
                        PMON_DECIMAL(pid));
}

static gboolean has_core_pmu(const PmonMachine *machine)
{
    const PmonCoreType *type = machine->types->pdata[0];
    return type->pmu != NULL;
}

static gboolean opens(const PmonHost *host, PmonCode code, PmonAttachPoint at)
{
    return pmon_perf_validate(host, &code, 1, at) == 0;
}

static gboolean counts_cgroups(const PmonHost *host, PmonAttachPoint at)
{
    struct perf_event_attr attr = pmon_perf_attr(
        &(PmonCode){.type = PERF_TYPE_SOFTWARE, .config = {PERF_COUNT_SW_EMULATION_FAULTS}});
    attr.disabled = 1;
    int fd = pmon_perf_open(host, &attr, at, -1);
    if (fd >= 0)
        host->kernel->close(host->kernel, fd);
    return fd >= 0;
}

/* Drivers give EINVAL for all that they dislike, so find the part without which it opens. */
static PmonVerdict explain_invalid(const PmonHost *host, const PmonCode *code, PmonAttachPoint at)
{
    if (opens(host, *code, at))
        return pmon_verdict(PMON_REASON_NOT_IN_THIS_WAY);
    PmonCode simpler = *code;
    simpler.exclude_user = simpler.exclude_kernel = FALSE;
    if ((code->exclude_user || code->exclude_kernel) && opens(host, simpler, at))
        return pmon_verdict(PMON_REASON_NO_MODES, code->pmu);
    if (code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE)
        return pmon_verdict(PMON_REASON_CANNOT_COUNT);
    for (guint i = 1; i < G_N_ELEMENTS(code->config); i++) {
        simpler = *code;
        simpler.config[i] = 0;
        if (code->config[i] && opens(host, simpler, at))
            return pmon_verdict(PMON_REASON_BAD_CONFIG, code->pmu, PMON_DECIMAL(i),
                                PMON_HEX(code->config[i]));
    }
    if (code->needs_slots && (code->config[0] > G_MAXUINT16 || code->config[1]))
        return pmon_verdict(PMON_REASON_TOPDOWN_MODIFIER);
    return pmon_verdict(PMON_REASON_UNKNOWN_CODE, code->pmu, PMON_HEX(code->config[0]));
}

PmonVerdict pmon_perf_explain(const PmonMachine *machine, const PmonCode *code, PmonAttachPoint at,
                              int error)
{
    const PmonHost *host = machine->host;
    PmonVerdict exhaustion = pmon_resources_explain(error);
    if (exhaustion.reason)
        return exhaustion;
    /* The kernel checks permission first, but no permission conjures up a PMU. */
    if (code->pmu_class == PMON_PMU_CORE && !has_core_pmu(machine))
        return pmon_verdict(PMON_REASON_NO_HARDWARE);
    if (pmon_attach_has_cpu(at) && !pmon_cpu_is_online(host, at.cpu))
        return pmon_verdict(PMON_REASON_CPU_OFFLINE, PMON_DECIMAL(at.cpu));
    if (at.cgroup && (error == ENOENT || error == EINVAL || error == EBADF) &&
        opens(host, *code, at) && !counts_cgroups(host, at))
        return pmon_verdict(PMON_REASON_NO_CGROUP_EVENTS);
    switch (error) {
    case EACCES:
    case EPERM:
        return explain_denial(host, at, error);
    case EPIPE:
        return pmon_verdict(PMON_REASON_HELPER_STOPPED);
    case EBADMSG:
        return pmon_verdict(PMON_REASON_CGROUPS_LOCKED);
    case ESRCH:
        return at.cgroup ? pmon_verdict(PMON_REASON_CGROUP_REMOVED, at.cgroup)
                         : explain_no_thread(at.pid);
    case ENOSYS:
        return pmon_verdict(PMON_REASON_NO_PERF_EVENTS);
    case EBUSY:
    case ENOSPC:
        return pmon_verdict(PMON_REASON_COUNTERS_TAKEN);
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return pmon_verdict(PMON_REASON_CANNOT_COUNT);
    case EINVAL:
        return explain_invalid(host, code, at);
    default:
        return pmon_verdict(PMON_REASON_KERNEL_REFUSED, g_strerror(error));
    }
}
