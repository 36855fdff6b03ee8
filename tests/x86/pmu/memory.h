/* Intel's memory controllers: PCI functions behind port 0xcf8, and a client's MCHBAR. */
#pragma once

#include <stdbool.h>

#include "qemu.h"

/* @address is what was last written to port 0xcf8. Returns false if no function of ours is there.
 */
bool memory_access_pci(u32 address, u32 *dword, bool is_write);
void memory_map_mchbar(void);
