#include "profile/sample_plan.h"

#include "host/resources.h"
#include "profile/registers.h"

/* A user may lock 516 KiB of rings for each CPU, and the graphs need some of that. */
#define DEFAULT_LOCKABLE_KIB 516
#define PLAIN_RING_BYTES (256 << 10)
#define MAX_RING_BYTES (4 << 20)
#define MAX_TOTAL_BYTES (128 << 20)
/* The kernel sets a copy's whole size aside in the ring, however little of it the stack fills. */
#define SAMPLES_PER_RING 32
#define MIN_STACK_BYTES (8 << 10)
#define MAX_STACK_BYTES (32 << 10)
#define MAX_BURST_STACK_BYTES (16 << 10)

/* On top of its allowance for each CPU, the kernel lets a process use its own limit. */
static guint64 lockable_per_cpu(const PmonMachine *machine)
{
    guint64 kibibytes = pmon_host_read_number(machine->host, DEFAULT_LOCKABLE_KIB,
                                              "/proc/sys/kernel/perf_event_mlock_kb");
    return (MIN(kibibytes, MAX_TOTAL_BYTES) << 10) +
           MIN(pmon_resources_lockable_bytes(), MAX_TOTAL_BYTES) / machine->online->len;
}

static gsize ring_within(guint64 bytes, gsize least)
{
    return (gsize)1 << (g_bit_storage(CLAMP(bytes, least, MAX_RING_BYTES)) - 1);
}

PmonSamplePlan pmon_sample_plan(const PmonMachine *machine, PmonStackKind stacks,
                                gboolean has_waits, gboolean is_frugal)
{
    guint64 room = stacks == PMON_STACKS_UNWOUND && !is_frugal ? lockable_per_cpu(machine) : 0;
    return (PmonSamplePlan){
        .stacks = stacks,
        .has_waits = has_waits,
        .ring_bytes = ring_within(room / 2, PLAIN_RING_BYTES),
        .wait_ring_bytes = ring_within(room / 4, PLAIN_RING_BYTES / 2),
    };
}

void pmon_sample_plan_extend(const PmonSamplePlan *plan, gsize ring_bytes, gboolean is_steady,
                             struct perf_event_attr *attr)
{
    gboolean wants_user_chain = plan->stacks == PMON_STACKS_BY_FRAME_POINTER;
    if (wants_user_chain || (plan->stacks && !attr->exclude_kernel)) {
        attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
        attr->exclude_callchain_user = !wants_user_chain;
        attr->exclude_callchain_kernel = attr->exclude_kernel;
    }
    if (plan->stacks != PMON_STACKS_UNWOUND)
        return;
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user = PMON_SAMPLED_REGISTERS;
    attr->sample_stack_user = CLAMP(ring_bytes / SAMPLES_PER_RING, MIN_STACK_BYTES,
                                    is_steady ? MAX_STACK_BYTES : MAX_BURST_STACK_BYTES);
}
