/* The processor to imitate, from the BED_* variables that models.py sets. */
#pragma once

#include "qemu.h"

typedef enum { DESIGN_INTEL, DESIGN_AMD, DESIGN_NETBURST } Design;

typedef struct {
    Design design;
    u64 width_mask;        /* of a counter */
    u64 leaf_a[4];         /* Intel: CPUID leaf 0xA */
    u64 capabilities;      /* Intel: MSR 0x345 */
    u64 first_atom;        /* a hybrid's first E core, by APIC id; else 0 */
    u64 leaf_23[4];        /* a hybrid's general and fixed counters as masks: P, then E; or zeros */
    u64 native_model;      /* a hybrid's generation, in leaf 0x1A */
    u64 bridge_id;         /* a client's memory controller on PCI, or 0 */
    u64 has_server_memory; /* Skylake-X's six channels */
    u64 amd_features;      /* ecx of leaf 0x80000001 */
    u64 has_amd_v2;        /* global control, and memory controllers */
    u64 phase; /* which rates hold; the guest chooses it by counting the code PHASE_EVENT */
} Model;

#define PHASE_EVENT 0xfe /* its unit mask is the phase */

extern Model model;

void model_load(void);
/* Events in a microsecond. An "atom" code that has no line gets half the "cpu" rate. */
u64 model_rate(const char *unit, u64 code);
