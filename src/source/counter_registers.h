/* The instructions with which user mode reads a counter, and the clock of the kernel's times. */
#pragma once

#include <glib.h>

#if defined(__x86_64__)
#include <x86intrin.h>

#define PMON_HAS_COUNTER_REGISTERS TRUE

/* The thread can move to the other type of core just before the instruction, which faults for a
 * counter that is not there. Every type has four general counters and three fixed ones. */
static inline gboolean pmon_register_is_safe(guint32 number, gboolean is_hybrid)
{
    return !is_hybrid || number < 4 || number - (1U << 30) < 3;
}

static inline guint64 pmon_register_read(guint32 number)
{
    guint32 low, high;
    __asm__ volatile("lfence; rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return (guint64)high << 32 | low;
}

static inline guint64 pmon_register_clock(void)
{
    return __rdtsc();
}

#elif defined(__aarch64__)

#define PMON_HAS_COUNTER_REGISTERS TRUE
#define PMON_CYCLE_COUNTER 31

/* On another type of core, every one of them faults. */
static inline gboolean pmon_register_is_safe(guint32 number, gboolean is_hybrid)
{
    return !is_hybrid && number <= PMON_CYCLE_COUNTER;
}

/* clang-format off */
#define PMON_READ_REGISTER(name) __asm__ volatile("isb; mrs %0, " name : "=r"(value) : : "memory")
#define PMON_CASE(n) case n: PMON_READ_REGISTER("pmevcntr" #n "_el0"); break;
#define PMON_TEN_CASES(tens) \
    PMON_CASE(tens##0) PMON_CASE(tens##1) PMON_CASE(tens##2) PMON_CASE(tens##3) PMON_CASE(tens##4) \
    PMON_CASE(tens##5) PMON_CASE(tens##6) PMON_CASE(tens##7) PMON_CASE(tens##8) PMON_CASE(tens##9)

static inline guint64 pmon_register_read(guint32 number)
{
    guint64 value;
    switch (number) {
    PMON_TEN_CASES() PMON_TEN_CASES(1) PMON_TEN_CASES(2) PMON_CASE(30)
    default: PMON_READ_REGISTER("pmccntr_el0");
    }
    return value;
}
/* clang-format on */

static inline guint64 pmon_register_clock(void)
{
    guint64 value;
    PMON_READ_REGISTER("cntvct_el0");
    return value;
}

#else

#define PMON_HAS_COUNTER_REGISTERS FALSE

static inline gboolean pmon_register_is_safe(guint32 number, gboolean is_hybrid)
{
    return FALSE;
}

static inline guint64 pmon_register_read(guint32 number)
{
    g_return_val_if_reached(0);
}

static inline guint64 pmon_register_clock(void)
{
    g_return_val_if_reached(0);
}

#endif
