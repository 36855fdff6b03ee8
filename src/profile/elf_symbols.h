/* An ELF file's functions, by file offset. */
#pragma once

#include "profile/debug_file.h"
#include "profile/symbols.h"

/* MiniDebugInfo, both packed and unpacked. */
#define PMON_MAX_MINI_DEBUG_BYTES (64 << 20)

/* Also sets @debug_file, to NULL where there are no lines to be had. */
PmonSymbols *pmon_symbols_read_elf(const PmonFileOrigin *origin, PmonDebugFile **debug_file);
/* The vDSO that this process has. */
PmonSymbols *pmon_symbols_read_vdso(void);
