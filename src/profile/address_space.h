/* The code that one process has mapped. Not thread-safe. */
#pragma once

#include "profile/runtime.h"

#define PMON_MAX_MAPPINGS (1 << 18)
#define PMON_MAX_MAPPINGS_PER_PROCESS 4096

typedef struct {
    GPtrArray *regions; /* oldest first; a later one hides what it overlaps */
    guint *n_regions;   /* of all processes */
    PmonRuntime *runtime;
} PmonAddressSpace;

/* Both are borrowed. */
PmonAddressSpace pmon_address_space_new(PmonRuntime *runtime, guint *n_regions);
void pmon_address_space_destroy(PmonAddressSpace *space);

void pmon_address_space_clear(PmonAddressSpace *space);
void pmon_address_space_inherit(PmonAddressSpace *space, const PmonAddressSpace *parent);
void pmon_address_space_map(PmonAddressSpace *space, const PmonMapping *mapping);

typedef struct {
    PmonModule *module; /* borrowed; NULL for generated code, or where there was no room */
    guint64 offset;
    gboolean is_generated;
} PmonMappedCode;

/* FALSE if no code is known to be mapped at @address. */
gboolean pmon_address_space_find(PmonAddressSpace *space, guint64 address, PmonMappedCode *code);
