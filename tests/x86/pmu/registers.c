#include "registers.h"

#include "model.h"

#define ENERGY_UNITS 0xa0e03 /* 2^-14 J */

static Counter l3[6], fabric[16], memory[64];

static bool among(u32 msr, u32 first, u32 count, u32 *index)
{
    *index = msr - first;
    return *index < count;
}

static bool constant(u64 answer, u64 *value)
{
    *value = answer;
    return true;
}

/* The kernel drops a domain that reads zero. */
static bool energy(u32 msr, u64 *value)
{
    return constant((u32)(1 + guest_now_ns() / 1000 * model_rate("watts", msr) * 16384 / 1000000),
                    value);
}

static bool access_count(Cpu *cpu, u32 index, u64 *value, bool is_write)
{
    return access_register(&cpu->counters[index].value, value, is_write, model.width_mask);
}

static bool access_select(Cpu *cpu, u32 index, u64 *value, bool is_write)
{
    return access_register(&cpu->counters[index].select, value, is_write, ~0ULL);
}

static bool clear_overflows(Cpu *cpu, u64 *value, bool is_write)
{
    cpu->overflowed &= is_write ? ~*value : ~0ULL;
    return constant(0, value);
}

/* A byte for each of the kernel's codes, in 255ths of the slots. */
static u64 topdown_shares(void)
{
    u64 shares = 0;
    for (u64 byte = 0; byte < 8; byte++)
        shares |= model_rate("share", 0x8000 + (byte << 8)) << 8 * byte;
    return shares;
}

static bool intel_msr(Cpu *cpu, u32 msr, u64 *value, bool is_write)
{
    u32 index;
    /* Version 6 has four registers for each counter, of which the first two are these. */
    if (among(msr, 0x1900, 4 * 10, &index) && index % 4 < 2)
        return (index % 4 ? access_select : access_count)(cpu, index / 4, value, is_write);
    if (among(msr, 0x1980, 4 * N_FIXED, &index) && index % 4 == 0)
        return access_count(cpu, FIRST_FIXED + index / 4, value, is_write);
    if (among(msr, 0x186, 8, &index))
        return access_select(cpu, index, value, is_write);
    if (among(msr, 0xc1, 8, &index) && is_write)
        *value = (int32_t)*value;
    if (among(msr, 0xc1, 8, &index) || among(msr, 0x4c1, 8, &index))
        return access_count(cpu, index, value, is_write);
    if (among(msr, 0x309, N_FIXED, &index))
        return access_count(cpu, FIRST_FIXED + index, value, is_write);
    switch (msr) {
    case 0x329:
        return constant(cpu->counters[SLOTS].value ? topdown_shares() : 0, value);
    case 0x345: /* a hybrid's E cores have no top-down register */
        return constant(model.capabilities & ~(cpu->is_atom ? BIT(15) : 0), value);
    case 0x38d:
        return access_register(&cpu->fixed_select, value, is_write, ~0ULL);
    case 0x38e:
        return constant(cpu->overflowed, value);
    case 0x38f:
        return access_register(&cpu->enabled, value, is_write, ~0ULL);
    case 0x390:
        return clear_overflows(cpu, value, is_write);
    case 0x396: /* the number of cache boxes */
        return constant(3, value);
    case 0x606:
        return constant(ENERGY_UNITS, value);
    case 0x611:
    case 0x619:
    case 0x639:
        return model.capabilities && energy(msr, value);
    default:
        return false;
    }
}

static bool amd_msr(Cpu *cpu, u32 msr, u64 *value, bool is_write)
{
    u32 index;
    if (among(msr, 0xc0010000, 8, &index))
        return (index / 4 ? access_count : access_select)(cpu, index % 4, value, is_write);
    if (among(msr, 0xc0010200, 12, &index))
        return (index % 2 ? access_count : access_select)(cpu, index / 2, value, is_write);
    if (among(msr, 0xc0010230, 12, &index))
        return access_uncore(l3, index, "l3", 0xffff, 22, value, is_write);
    if (among(msr, 0xc0010240, 32, &index))
        return access_uncore(fabric, index, "df", 0xffff, 22, value, is_write);
    if (among(msr, 0xc0010800, 128, &index))
        return access_uncore(memory, index, "umc", 0x3ff, 31, value, is_write);
    switch (msr) {
    case 0xc0000300:
        return constant(cpu->overflowed, value);
    case 0xc0000301:
        return access_register(&cpu->enabled, value, is_write, ~0ULL);
    case 0xc0000302:
        return clear_overflows(cpu, value, is_write);
    case 0xc0010299:
        return constant(ENERGY_UNITS, value);
    case 0xc001029b:
        return energy(msr, value);
    default:
        return false;
    }
}

/* Linux writes a counter's ESCR just before its CCCR, which spares us the routing table. */
static bool netburst_msr(Cpu *cpu, u32 msr, u64 *value, bool is_write)
{
    u32 index;
    if (among(msr, 0x300, N_GENERAL, &index))
        return access_count(cpu, index, value, is_write);
    if (among(msr, 0x360, N_GENERAL, &index)) {
        if (is_write)
            cpu->escrs[index] = cpu->last_escr;
        return access_select(cpu, index, value, is_write);
    }
    if (among(msr, 0x3a0, 0x42, &index) && is_write)
        cpu->last_escr = (u64)msr << 32 | (u32)*value;
    return msr == 0x1a0 && !is_write && constant(BIT(7) | 1, value);
}

bool access_msr(Env *env, u32 msr, u64 *value, bool is_write)
{
    static bool (*const designs[])(Cpu *, u32, u64 *, bool) = {
        [DESIGN_INTEL] = intel_msr, [DESIGN_AMD] = amd_msr, [DESIGN_NETBURST] = netburst_msr};
    /* The deadline timer, the x2APIC and the segment bases are frequent, and never ours. */
    if (msr == 0x6e0 || msr >> 8 == 8 || msr >> 8 == 0xc00001)
        return false;
    Cpu *cpu = cpu_lock(env);
    bool is_ours = designs[model.design](cpu, msr, value, is_write);
    if (is_ours && is_write)
        cpu_reprogram(cpu);
    cpu_unlock();
    return is_ours;
}

u32 msr_of_rdpmc(u32 index)
{
    if (model.design == DESIGN_NETBURST)
        return 0x300 + (index & 0xff);
    if (model.design == DESIGN_INTEL)
        return index & BIT(29) ? 0x329 : (index & BIT(30) ? 0x1980 : 0x1900) + 4 * (index & 0xff);
    /* Six of the core, four of the fabric, six of the L3, and then the fabric's others. */
    return index < 6    ? 0xc0010201 + 2 * index
           : index < 10 ? 0xc0010241 + 2 * (index - 6)
           : index < 16 ? 0xc0010231 + 2 * (index - 10)
                        : 0xc0010241 + 2 * (index - 12);
}
