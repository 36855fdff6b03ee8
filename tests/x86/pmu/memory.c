#include "memory.h"

#include <stddef.h>

#include "counters.h"
#include "model.h"

#define MCHBAR 0xfedc0000
#define MCHBAR_SIZE 0x20000
#define N_CHANNELS 6
/* A client's controller, or the server's Ubox, whose zeros mean node 0. */
#define BRIDGE_FUNCTION 0x40

static const struct {
    unsigned function, id;
} channels[N_CHANNELS] = {{0x52, 0x2042}, {0x56, 0x2046}, {0x5a, 0x204a},
                          {0x62, 0x2042}, {0x66, 0x2046}, {0x6a, 0x204a}};
static Counter counters[N_CHANNELS][4];

static unsigned device_id(unsigned function, unsigned channel)
{
    if (function == BRIDGE_FUNCTION)
        return model.has_server_memory ? 0x2014 : model.bridge_id;
    if (!model.has_server_memory || function < 0x50 || function >= 0x70)
        return 0;
    /* The kernel looks past a device's function 0 only if that exists. */
    return channel < N_CHANNELS ? channels[channel].id : function % 8 ? 0 : 0x2040;
}

static u32 header(unsigned id, unsigned reg)
{
    switch (reg) {
    case 0:
        return id << 16 | 0x8086;
    case 8: /* the class */
        return 0x08800000;
    case 0xc: /* several functions */
        return 0x800000;
    case 0x48:
        return model.has_server_memory ? 0 : MCHBAR | 1;
    default:
        return 0;
    }
}

bool memory_access_pci(u32 address, u32 *dword, bool is_write)
{
    unsigned function = address >> 8 & 0xffff, reg = address & 0xfc, channel = 0;
    while (channel < N_CHANNELS && channels[channel].function != function)
        channel++;
    unsigned id = device_id(function, channel);
    if (!id)
        return false;
    u64 value = is_write ? *dword : 0;
    if (channel < N_CHANNELS && reg >= 0xd8 && reg < 0xe8) {
        access_uncore(counters[channel], (reg - 0xd8) / 2, "imc", 0xffff, 22, &value, is_write);
    } else if (channel < N_CHANNELS && reg >= 0xa0 && reg < 0xc0) {
        access_uncore(counters[channel], (reg - 0xa0) / 8 * 2 + 1, "imc", 0, 0, &value, false);
        value >>= reg & 4 ? 32 : 0;
    } else {
        value = header(id, reg);
    }
    *dword = value;
    return true;
}

static u64 read_mchbar(void *data, u64 at, unsigned size)
{
    return guest_now_ns() * model_rate("mchbar", at & 0xffff) / 1000;
}

static void write_mchbar(void *data, u64 at, u64 value, unsigned size)
{
}

void memory_map_mchbar(void)
{
    /* The layout of QEMU's MemoryRegionOps, and room for a MemoryRegion. */
    static const struct {
        void *read, *write, *with_attributes[2], *endianness;
        struct {
            unsigned min, max;
            void *unaligned, *accepts;
        } valid, implemented;
    } ops = {read_mchbar, write_mchbar, .valid = {1, 8}, .implemented = {1, 8}};
    static _Alignas(16) u64 region[512];
    memory_region_init_io(region, NULL, &ops, NULL, "mchbar", MCHBAR_SIZE);
    memory_region_add_subregion_overlap(get_system_memory(), MCHBAR, region, 1);
}
