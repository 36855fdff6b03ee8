/* Counters that advance at a fixed rate for their event code, in the guest's time. */
#pragma once

#include <stdbool.h>

#include "qemu.h"

enum { N_GENERAL = 18, FIRST_FIXED = 32, N_FIXED = 7, SLOTS = FIRST_FIXED + 3 };

typedef struct {
    u64 select, value;
    u64 speed; /* in quarters of an event for each microsecond */
    u64 rest, since_ns;
    bool interrupts;
} Counter;

typedef struct {
    void *qemu;
    Counter counters[FIRST_FIXED + N_FIXED];
    u64 enabled, overflowed, fixed_select;
    u64 last_escr, escrs[N_GENERAL]; /* Netburst's */
    u64 timer[16];                   /* room for a QEMUTimer */
    bool is_atom, owes_nmi;
} Cpu;

u64 guest_now_ns(void);

/* One lock guards every counter. Taking it brings the calling CPU's up to date. */
Cpu *cpu_lock(Env *env);
void cpu_unlock(void);
/* After a write to any register of @cpu. */
void cpu_reprogram(Cpu *cpu);

/* The two return true, for a register that exists. */
bool access_register(u64 *reg, u64 *value, bool is_write, u64 mask);
/* In a bank of uncore counters, selection and count alternate. */
bool access_uncore(Counter *bank, unsigned index, const char *unit, u64 code_mask, int enable_bit,
                   u64 *value, bool is_write);
