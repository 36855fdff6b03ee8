/* An x86 PMU for QEMU, loaded with LD_PRELOAD. It takes over the emulation of cpuid, rdmsr, wrmsr,
 * rdpmc and port I/O, so that an unchanged kernel finds a PMU. */
#include <stddef.h>

#include "memory.h"
#include "model.h"
#include "patch.h"
#include "registers.h"

#define PCI_ADDRESS_PORT 0xcf8
#define PCI_DATA_PORT 0xcfc
#define RDPMC_SIZE 2

static void (*own_cpuid)(Env *), (*own_rdmsr)(Env *), (*own_wrmsr)(Env *), (*own_rdpmc)(Env *);
static u64 (*own_inb)(Env *, u32), (*own_inw)(Env *, u32), (*own_inl)(Env *, u32);
static void (*own_outl)(Env *, u32, u32);
static u32 pci_address;

static void answer(Env *env, u32 a, u32 b, u32 c, u32 d)
{
    env->ax = a;
    env->bx = b;
    env->cx = c;
    env->dx = d;
}

static void amend_intel_leaf(Env *env, u32 leaf, u32 sub)
{
    bool is_atom = cpu_lock(env)->is_atom, has_leaf_23 = model.leaf_23[0];
    cpu_unlock();
    if (leaf == 1 && model.capabilities) {
        env->cx |= BIT(15);
    } else if (leaf == 7 && sub == 0) {
        env->dx |= model.first_atom ? BIT(15) : 0;
        env->ax |= has_leaf_23;
    } else if (leaf == 7 && sub == 1 && has_leaf_23) {
        env->ax |= BIT(8);
    } else if (leaf == 0xa) {
        answer(env, model.leaf_a[0], model.leaf_a[1], model.leaf_a[2], model.leaf_a[3]);
    } else if (leaf == 0x1a && model.first_atom) {
        answer(env, (is_atom ? 0x20000000 : 0x40000000) | model.native_model, 0, 0, 0);
    } else if (leaf == 0x23 && sub == 0) {
        /* From version 6 on, the unit mask has a second byte. */
        answer(env, 3, (model.leaf_a[0] & 0xff) >= 6, 0, 0);
    } else if (leaf == 0x23 && sub == 1) {
        answer(env, model.leaf_23[2 * is_atom], model.leaf_23[2 * is_atom + 1], 0, 0);
    }
}

static void amend_amd_leaf(Env *env, u32 leaf)
{
    if (leaf == 0x80000001)
        env->cx |= model.amd_features;
    else if (leaf == 0x80000007)
        env->dx |= BIT(14) | BIT(8); /* RAPL, invariant TSC */
    else if (leaf == 0x80000022 && model.has_amd_v2)
        answer(env, 1, 6 | 16 << 10 | 8 << 16, 3, 0); /* core, fabric, memory; two controllers */
}

static void on_cpuid(Env *env)
{
    u32 leaf = env->ax, sub = env->cx;
    own_cpuid(env);
    if (model.design == DESIGN_INTEL)
        amend_intel_leaf(env, leaf, sub);
    else if (model.amd_features)
        amend_amd_leaf(env, leaf);
}

static bool read_msr(Env *env, u32 msr)
{
    u64 value = 0;
    if (!access_msr(env, msr, &value, false))
        return false;
    env->ax = (u32)value;
    env->dx = value >> 32;
    return true;
}

static void on_rdmsr(Env *env)
{
    if (!read_msr(env, env->cx))
        own_rdmsr(env);
}

static void on_wrmsr(Env *env)
{
    u64 value = env->dx << 32 | (u32)env->ax;
    if (!access_msr(env, env->cx, &value, true))
        own_wrmsr(env);
}

/* QEMU's own always faults, so the translated code ends here and this may not return. */
static void on_rdpmc(Env *env)
{
    if (!read_msr(env, msr_of_rdpmc(env->cx)))
        own_rdpmc(env);
    env->ip += RDPMC_SIZE;
    cpu_loop_exit_noexc(current_cpu);
}

static u64 read_port(Env *env, u32 port, u64 (*own)(Env *, u32), u32 mask)
{
    u32 dword = 0;
    if (port / 4 == PCI_DATA_PORT / 4 && memory_access_pci(pci_address, &dword, false))
        return dword >> port % 4 * 8 & mask;
    return own(env, port);
}

static u64 on_inb(Env *env, u32 port)
{
    return read_port(env, port, own_inb, UINT8_MAX);
}

static u64 on_inw(Env *env, u32 port)
{
    return read_port(env, port, own_inw, UINT16_MAX);
}

static u64 on_inl(Env *env, u32 port)
{
    return read_port(env, port, own_inl, UINT32_MAX);
}

static void on_outl(Env *env, u32 port, u32 data)
{
    if (port == PCI_ADDRESS_PORT)
        pci_address = data;
    if (port != PCI_DATA_PORT || !memory_access_pci(pci_address, &data, true))
        own_outl(env, port, data);
}

static void on_machine_ready(void *notifier, void *unused)
{
    memory_map_mchbar();
    patch_turns();
}

__attribute__((constructor)) static void start(void)
{
    static void *notifier[3] = {on_machine_ready};
    model_load();
    own_cpuid = patch_helper("cpuid", on_cpuid);
    own_rdmsr = patch_helper("rdmsr", on_rdmsr);
    own_wrmsr = patch_helper("wrmsr", on_wrmsr);
    own_rdpmc = patch_helper("rdpmc", on_rdpmc);
    own_inb = patch_helper("inb", on_inb);
    own_inw = patch_helper("inw", on_inw);
    own_inl = patch_helper("inl", on_inl);
    own_outl = patch_helper("outl", on_outl);
    qemu_add_machine_init_done_notifier(notifier);
}
