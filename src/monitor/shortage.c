#include "monitor/shortage.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "host/perf.h"
#include "host/refusal.h"

/* The watchdog counts generic cycles. FALSE where these events do not compete with that. */
static gboolean imitate_watchdog(const PmonHost *host, const GArray *codes, PmonCode *cycles)
{
    for (guint i = 0; i < codes->len; i++) {
        const PmonCode *code = &g_array_index(codes, PmonCode, i);
        if (code->pmu_class != PMON_PMU_CORE || code->needs_slots)
            continue;
        gboolean is_generic = code->type == PERF_TYPE_HARDWARE || code->type == PERF_TYPE_HW_CACHE;
        guint64 pmu_type = is_generic ? code->config[0] >> 32 : code->type;
        *cycles = (PmonCode){
            .pmu = code->pmu,
            .type = PERF_TYPE_HARDWARE,
            /* On Intel's hybrids, a generic event names its PMU. */
            .config = {PERF_COUNT_HW_CPU_CYCLES |
                       (g_str_has_prefix(code->pmu, "cpu_") ? pmu_type << 32 : 0)},
            .exclude_kernel = code->exclude_kernel,
        };
        return pmon_perf_watchdog(host) > 0;
    }
    return FALSE;
}

PmonRoom pmon_room_for(const PmonHost *host, const GArray *codes, int cpu)
{
    if (pmon_perf_validate(host, (PmonCode *)codes->data, codes->len, cpu) == -EINVAL)
        return PMON_ROOM_NEVER;
    PmonCode cycles;
    if (!imitate_watchdog(host, codes, &cycles))
        return PMON_ROOM_ENOUGH;
    /* It goes first, as it came first: on Netburst the order decides. */
    g_autoptr(GArray) all = g_array_prepend_val(g_array_copy((GArray *)codes), cycles);
    return pmon_perf_validate(host, (PmonCode *)all->data, all->len, cpu) == -EINVAL
               ? PMON_ROOM_WITHOUT_WATCHDOG
               : PMON_ROOM_ENOUGH;
}

PmonVerdict pmon_shortage_explain(PmonRoom room, gboolean follows_others)
{
    PmonVerdict verdict = {.status = PMON_STATUS_NO_COUNTER,
                           .is_contended = room == PMON_ROOM_ENOUGH};
    if (room == PMON_ROOM_WITHOUT_WATCHDOG)
        verdict.reason =
            follows_others
                ? _("No counter is free: the NMI watchdog holds one, and the events before this "
                    "one "
                    "take the rest. Change one of those, or free the watchdog's with “sudo sysctl "
                    "kernel.nmi_watchdog=0”.")
                : _("The NMI watchdog holds a counter that this needs. Free it with “sudo sysctl "
                    "kernel.nmi_watchdog=0”.");
    else if (room == PMON_ROOM_NEVER)
        verdict.reason = follows_others
                             ? _("No counter is free: the events before this one take them. Change "
                                 "one of those, or share counters.")
                             : _("This needs more counters at once than the processor has.");
    else if (follows_others)
        verdict.reason = _("No counter is free: another program or the kernel holds some, and the "
                           "events before this one take the rest.");
    else
        verdict = pmon_counters_contended();
    return verdict;
}
