#include "monitor/shortage.h"

#include <errno.h>

#include "host/perf.h"

#define ARM_CPU_CYCLES 0x11

/* The watchdog counts cycles. FALSE where these events do not compete with that. */
static gboolean imitate_watchdog(const PmonHost *host, const GArray *codes, PmonCode *cycles)
{
    for (guint i = 0; i < codes->len; i++) {
        const PmonCode *code = &g_array_index(codes, PmonCode, i);
        /* Apple's PMUs raise no NMI, so no watchdog counts on them. */
        if (code->pmu_class != PMON_PMU_CORE || code->needs_slots ||
            g_str_has_prefix(code->pmu, "apple_"))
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
        /* Among several Arm PMUs, a generic event may land on another than the group's. */
        if (g_str_has_prefix(code->pmu, "arm") && pmu_type) {
            cycles->type = pmu_type;
            cycles->config[0] = ARM_CPU_CYCLES;
        }
        return pmon_perf_watchdog(host) > 0;
    }
    return FALSE;
}

PmonRoom pmon_room_for(const PmonHost *host, const GArray *codes, PmonAttachPoint at)
{
    if (pmon_perf_validate(host, (PmonCode *)codes->data, codes->len, at) == -EINVAL)
        return PMON_ROOM_NEVER;
    PmonCode cycles;
    if (!imitate_watchdog(host, codes, &cycles))
        return PMON_ROOM_ENOUGH;
    /* It goes first, as it came first: on Netburst the order decides. */
    g_autoptr(GArray) all = g_array_prepend_val(g_array_copy((GArray *)codes), cycles);
    return pmon_perf_validate(host, (PmonCode *)all->data, all->len, at) == -EINVAL
               ? PMON_ROOM_WITHOUT_WATCHDOG
               : PMON_ROOM_ENOUGH;
}

PmonVerdict pmon_shortage_explain(const PmonMachine *machine, PmonRoom room,
                                  gboolean follows_others)
{
    if (room == PMON_ROOM_NEVER && !pmon_machine_can_share_counters(machine))
        return pmon_verdict(PMON_REASON_CANNOT_SHARE);
    static const PmonReasonCode codes[][2] = {
        [PMON_ROOM_ENOUGH] = {PMON_REASON_COUNTERS_TAKEN, PMON_REASON_COUNTERS_TAKEN_AND_USED},
        [PMON_ROOM_WITHOUT_WATCHDOG] = {PMON_REASON_WATCHDOG, PMON_REASON_WATCHDOG_AND_USED},
        [PMON_ROOM_NEVER] = {PMON_REASON_TOO_FEW_COUNTERS, PMON_REASON_COUNTERS_USED},
    };
    return pmon_verdict(codes[room][follows_others]);
}
