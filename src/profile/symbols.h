/* A table from ranges of addresses to names, and the reader of the kernel's. */
#pragma once

#include <glib.h>

/* One table stops growing here. What is left out shows as an offset. */
#define PMON_MAX_TABLE_BYTES (96 << 20)
/* A symbol as it is stored, and a name as it is shown. */
#define PMON_MAX_SYMBOL_NAME_BYTES 16384
#define PMON_MAX_NAME_BYTES 1024

typedef struct PmonSymbols PmonSymbols;

PmonSymbols *pmon_symbols_new(void);
void pmon_symbols_free(PmonSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSymbols, pmon_symbols_free)

/* Of several names for one address, that with the lowest @obscurity is kept. */
void pmon_symbols_add(PmonSymbols *symbols, guint64 start, guint64 size, const char *name,
                      guint obscurity);
/* Ends the adding. */
void pmon_symbols_seal(PmonSymbols *symbols);
/* As g_array_sort(), but quick for what is in order already, as the kernel's lists mostly are. */
void pmon_sort_symbols(GArray *symbols, GCompareFunc compare);
gsize pmon_symbols_bytes(const PmonSymbols *symbols);
/* The name of the range that holds @address, or NULL. It is untrusted, and may be mangled. */
const char *pmon_symbols_name(const PmonSymbols *symbols, guint64 address);

/* Printable, and of limited length. */
char *pmon_name_for_samples(const char *text);

/* The kernel's functions by address. Reads @fd from its start. */
PmonSymbols *pmon_symbols_read_kallsyms(int fd);
