/* Source lines and inlined calls, from one file's DWARF. A damaged file can crash or hang libdw, so
 * this is for the namer's child alone. */
#pragma once

#include "model/sample.h"

typedef struct PmonDwarfLines PmonDwarfLines;

/* Takes both descriptors; that of dwz's alternate file may be -1. NULL if there is no DWARF that
 * can be read, or no memory to unpack it. */
PmonDwarfLines *pmon_dwarf_lines_open(int fd, int alternate_fd);
void pmon_dwarf_lines_free(PmonDwarfLines *dwarf);

/* Fills in @lines as a PmonLocation has them, and returns their number. Their text lasts as long as
 * @dwarf. */
guint pmon_dwarf_lines_find(PmonDwarfLines *dwarf, guint64 address,
                            PmonSourceLine lines[PMON_MAX_LINES]);
