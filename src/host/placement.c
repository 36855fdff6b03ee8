#include "host/placement.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>

typedef struct {
    cpu_set_t words[PMON_MAX_CPUS / CPU_SETSIZE];
} CpuMask;

static CpuMask initial_cpus;
static struct rlimit initial_descriptors;

/* Before main(), since any thread may be the first to move. */
__attribute__((constructor)) static void remember_initial_state(void)
{
    sched_getaffinity(0, sizeof initial_cpus, initial_cpus.words);
    getrlimit(RLIMIT_NOFILE, &initial_descriptors);
}

void pmon_placement_for_reading(const PmonMachine *machine, const PmonCpus *watched,
                                PmonAttachPoint at)
{
    CpuMask mask = initial_cpus;
    for (guint i = 0; watched && i < watched->len; i++) {
        const PmonCore *core = pmon_machine_core_of(machine, pmon_cpus_at(watched, i));
        for (guint sibling = 0; core && sibling < core->cpus->len; sibling++)
            CPU_CLR_S(pmon_cpus_at(core->cpus, sibling), sizeof mask, mask.words);
    }
    if (!CPU_COUNT_S(sizeof mask, mask.words)) {
        if (at.kind == PMON_ATTACH_CPU && CPU_ISSET_S(at.cpu, sizeof mask, initial_cpus.words))
            CPU_SET_S(at.cpu, sizeof mask, mask.words);
        else
            mask = initial_cpus;
    }
    /* A refusal leaves the thread where it was, which costs quiet but no counts. */
    sched_setaffinity(0, sizeof mask, mask.words);
}

void pmon_placement_avoid(const PmonMachine *machine, const PmonCpus *watched)
{
    pmon_placement_for_reading(machine, watched, PMON_AT_SYSTEM);
}

static int move_caller(PmonKernel *kernel, const PmonCpus *cpus)
{
    CpuMask mask = {0};
    for (guint i = 0; i < cpus->len; i++)
        CPU_SET_S(pmon_cpus_at(cpus, i), sizeof mask, mask.words);
    return sched_setaffinity(0, sizeof mask, mask.words) ? -errno : 0;
}

void pmon_placement_allow_moving(void)
{
    pmon_kernel_real()->set_affinity = move_caller;
}

void pmon_placement_restore(void)
{
    sched_setaffinity(0, sizeof initial_cpus, initial_cpus.words);
    setrlimit(RLIMIT_NOFILE, &initial_descriptors);
}
