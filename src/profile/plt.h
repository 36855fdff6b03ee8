/* The stubs through which a file calls the functions of others. They have no symbols. */
#pragma once

#include "profile/elf_sections.h"
#include "profile/symbols.h"

/* Adds each as "memcpy@plt", by file offset, on x86-64 and arm64. */
void pmon_symbols_add_plt(PmonSymbols *symbols, Elf *elf);
