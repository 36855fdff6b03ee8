/* What an inlined function would be called if it had a symbol. */
#pragma once

#include "profile/dwarf_calls.h"

typedef struct PmonDwarfNames PmonDwarfNames;

/* For the entries of one file. */
PmonDwarfNames *pmon_dwarf_names_new(void);
void pmon_dwarf_names_free(PmonDwarfNames *names);

/* Of the function that @call inlines. It is printable, and lasts as long as @names. */
const char *pmon_dwarf_names_get(PmonDwarfNames *names, Dwarf_Die call);
/* Leads from an instance of a function, inlined or not, to the entry that declares it. */
Dwarf_Die pmon_die_declaration(Dwarf_Die die);
