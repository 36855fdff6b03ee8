/* What qemu-system-x86_64 7.2 exports. Its structures stay opaque, but for the registers with which
 * a CPUX86State starts. */
#pragma once

#include <stdint.h>

typedef uint64_t u64;
typedef uint32_t u32;
#define BIT(n) (1ULL << (n))

typedef struct {
    u64 ax, cx, dx, bx, others[12], ip;
} Env;

enum { CLOCK_VIRTUAL = 1, INTERRUPT_NMI = 0x200 };

extern __thread void *current_cpu;
extern int use_icount;

int64_t qemu_clock_get_ns(int clock);
void icount_update(void *cpu);
int64_t icount_round(int64_t ns);
void timer_init_full(void *timer, void *group, int clock, int scale, int flags,
                     void (*callback)(void *), void *data);
void timer_mod_anticipate_ns(void *timer, int64_t when);
void cpu_interrupt(void *cpu, int mask);
void cpu_loop_exit_noexc(void *cpu);
void cpu_x86_cpuid(Env *env, u32 leaf, u32 sub, u32 *a, u32 *b, u32 *c, u32 *d);
void qemu_add_machine_init_done_notifier(void *notifier);
void memory_region_init_io(void *region, void *owner, const void *ops, void *data, const char *name,
                           u64 size);
void memory_region_add_subregion_overlap(void *parent, u64 at, void *region, int priority);
void *get_system_memory(void);
