/* The PMU's model-specific registers. */
#pragma once

#include "counters.h"

/* Returns false for a register that is QEMU's own business. */
bool access_msr(Env *env, u32 msr, u64 *value, bool is_write);
/* The register that rdpmc reads for @index. */
u32 msr_of_rdpmc(u32 index);
