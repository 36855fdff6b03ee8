/* This processor's general registers, by DWARF's numbers. */
#pragma once

#include <elf.h>
#include <glib.h>

#if defined(__x86_64__) && defined(__LP64__)
#define PMON_UNWOUND_MACHINE EM_X86_64
#define PMON_N_REGISTERS 17
enum { PMON_REGISTER_FP = 6, PMON_REGISTER_SP = 7, PMON_REGISTER_RETURN = 16 };
/* What a sample asks for, and their numbers in the sample's order. */
#define PMON_SAMPLED_REGISTERS G_GUINT64_CONSTANT(0xff01ff)
#define PMON_REGISTER_ORDER 0, 3, 2, 1, 4, 5, 6, 7, PMON_REGISTER_PC, 8, 9, 10, 11, 12, 13, 14, 15
#elif defined(__aarch64__) && defined(__LP64__)
#define PMON_UNWOUND_MACHINE EM_AARCH64
#define PMON_N_REGISTERS 32
enum { PMON_REGISTER_FP = 29, PMON_REGISTER_RETURN = 30, PMON_REGISTER_SP = 31 };
#define PMON_SAMPLED_REGISTERS G_GUINT64_CONSTANT(0x1ffffffff)
#define PMON_REGISTER_ORDER                                                                        \
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,  \
        26, 27, 28, 29, 30, 31, PMON_REGISTER_PC
#else
#define PMON_UNWOUND_MACHINE EM_NONE
#define PMON_N_REGISTERS 3
enum { PMON_REGISTER_FP, PMON_REGISTER_SP, PMON_REGISTER_RETURN };
#define PMON_SAMPLED_REGISTERS 0
#define PMON_REGISTER_ORDER PMON_REGISTER_PC
#endif

#define PMON_IS_ARM64 (PMON_UNWOUND_MACHINE == EM_AARCH64)
/* DWARF has no number for it. */
#define PMON_REGISTER_PC PMON_N_REGISTERS

typedef struct {
    guint64 values[PMON_N_REGISTERS + 1];
    guint64 known; /* a bit for each */
} PmonRegisters;

static inline gboolean pmon_register_is_known(const PmonRegisters *registers, guint number)
{
    return number <= PMON_REGISTER_PC && registers->known >> number & 1;
}

static inline void pmon_register_set(PmonRegisters *registers, guint number, guint64 value)
{
    registers->values[number] = value;
    registers->known |= G_GUINT64_CONSTANT(1) << number;
}

static inline void pmon_register_forget(PmonRegisters *registers, guint number)
{
    registers->known &= ~(G_GUINT64_CONSTANT(1) << number);
}
