#include "counters.h"

#include <pthread.h>
#include <stddef.h>

#include "model.h"

#define QUARTER_NS_PER_US 4000
#define N_COUNTERS (FIRST_FIXED + N_FIXED)

static Cpu cpus[64];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* With -icount, QEMU aborts if a helper reads the clock, so this asks as another thread would. */
u64 guest_now_ns(void)
{
    void *cpu = current_cpu;
    if (use_icount && cpu)
        icount_update(cpu);
    current_cpu = NULL;
    u64 ns = qemu_clock_get_ns(CLOCK_VIRTUAL);
    current_cpu = cpu;
    return ns;
}

/* Returns whether it wrapped. */
static bool advance(Counter *counter, u64 ns)
{
    if (ns <= counter->since_ns)
        return false;
    u64 gained = (ns - counter->since_ns) * counter->speed + counter->rest;
    u64 value = counter->value + gained / QUARTER_NS_PER_US;
    counter->since_ns = ns;
    counter->rest = gained % QUARTER_NS_PER_US;
    counter->value = value & model.width_mask;
    return value > model.width_mask;
}

static void advance_cpu(Cpu *cpu)
{
    u64 ns = guest_now_ns();
    for (int i = 0; i < N_COUNTERS; i++) {
        if (!advance(&cpu->counters[i], ns))
            continue;
        cpu->overflowed |= BIT(i);
        cpu->owes_nmi |= cpu->counters[i].interrupts;
        if (model.design == DESIGN_NETBURST)
            cpu->counters[i].select |= BIT(31);
    }
}

/* Three quarters of every event happen in user mode. */
static void program(Cpu *cpu, int index, u64 code, bool user, bool kernel, bool interrupts)
{
    int quarters = cpu->enabled & BIT(index) ? 3 * user + kernel : 0;
    cpu->counters[index].speed =
        quarters ? quarters * model_rate(cpu->is_atom ? "atom" : "cpu", code) : 0;
    cpu->counters[index].interrupts = interrupts;
}

static void enter_phase(u64 phase)
{
    if (phase == model.phase)
        return;
    model.phase = phase;
    for (Cpu *cpu = cpus; cpu < cpus + sizeof cpus / sizeof *cpus; cpu++) {
        if (cpu->qemu) {
            advance_cpu(cpu);
            cpu_reprogram(cpu);
        }
    }
}

/* A code is the selection less its USR, OS, PC, INT and EN bits, and AMD's host and guest bits. */
static void program_general(Cpu *cpu, int index)
{
    u64 select = cpu->counters[index].select, escr = cpu->escrs[index];
    if (model.design == DESIGN_NETBURST) {
        bool on = select & BIT(12);
        program(cpu, index, (escr >> 32 & ~1ULL) << 24 | (escr >> 9 & 0x3fffff), on && escr & 5,
                on && escr & 10, select >> 26 & 3);
        return;
    }
    bool on = select & BIT(22);
    if (on && (select & 0xff) == PHASE_EVENT)
        enter_phase(select >> 8 & 0xff);
    program(cpu, index, select & (model.design == DESIGN_AMD ? 0xfff84ffff : 0xff00ffa4ffff),
            on && select & BIT(16), on && select & BIT(17), select & BIT(20));
}

static void arm_timer(Cpu *cpu)
{
    u64 first = cpu->owes_nmi ? cpu->counters[0].since_ns : INT64_MAX;
    for (const Counter *c = cpu->counters; c < cpu->counters + N_COUNTERS; c++) {
        if (!c->speed || !c->interrupts)
            continue;
        u64 wraps_ns =
            c->since_ns + (model.width_mask + 1 - c->value) * QUARTER_NS_PER_US / c->speed + 1;
        first = wraps_ns < first ? wraps_ns : first;
    }
    void *running = current_cpu;
    current_cpu = NULL;
    if (first != INT64_MAX)
        timer_mod_anticipate_ns(cpu->timer, first);
    current_cpu = running;
}

void cpu_reprogram(Cpu *cpu)
{
    /* Instructions, cycles, reference cycles, slots; then Skymont's three top-down counters. */
    static const u64 fixed_codes[N_FIXED] = {0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2};
    for (int i = 0; i < N_GENERAL; i++)
        program_general(cpu, i);
    for (int i = 0; i < N_FIXED && model.design == DESIGN_INTEL; i++) {
        u64 bits = cpu->fixed_select >> 4 * i;
        program(cpu, FIRST_FIXED + i, fixed_codes[i] | (bits & 4 ? BIT(21) : 0), bits & 2, bits & 1,
                bits & 8);
    }
    arm_timer(cpu);
}

static void on_timer(void *data)
{
    Cpu *cpu = data;
    pthread_mutex_lock(&lock);
    advance_cpu(cpu);
    bool owes_nmi = cpu->owes_nmi;
    cpu->owes_nmi = false;
    arm_timer(cpu);
    pthread_mutex_unlock(&lock);
    if (owes_nmi)
        cpu_interrupt(cpu->qemu, INTERRUPT_NMI);
}

Cpu *cpu_lock(Env *env)
{
    u32 a, b, c, d;
    cpu_x86_cpuid(env, 1, 0, &a, &b, &c, &d);
    u32 apic_id = b >> 24;
    Cpu *cpu = &cpus[apic_id];
    pthread_mutex_lock(&lock);
    if (!cpu->qemu) {
        cpu->qemu = current_cpu;
        cpu->is_atom = model.first_atom && apic_id >= model.first_atom;
        cpu->enabled = model.design == DESIGN_INTEL ? 0xff : model.has_amd_v2 ? 0 : ~0ULL;
        timer_init_full(cpu->timer, NULL, CLOCK_VIRTUAL, 1, 0, on_timer, cpu);
    }
    advance_cpu(cpu);
    return cpu;
}

void cpu_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool access_register(u64 *reg, u64 *value, bool is_write, u64 mask)
{
    if (is_write)
        *reg = *value & mask;
    else
        *value = *reg;
    return true;
}

bool access_uncore(Counter *bank, unsigned index, const char *unit, u64 code_mask, int enable_bit,
                   u64 *value, bool is_write)
{
    Counter *counter = &bank[index / 2];
    advance(counter, guest_now_ns());
    if (index % 2)
        return access_register(&counter->value, value, is_write, model.width_mask);
    if (is_write)
        counter->speed = *value & BIT(enable_bit) ? 4 * model_rate(unit, *value & code_mask) : 0;
    return access_register(&counter->select, value, is_write, ~0ULL);
}
