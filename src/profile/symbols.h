/* A table from ranges of addresses to names, and the readers that fill one. */
#pragma once

#include <glib.h>

/* One table stops growing here. What is left out shows as an offset. */
#define PMON_MAX_TABLE_BYTES (96 << 20)

typedef struct PmonSymbols PmonSymbols;

PmonSymbols *pmon_symbols_new(void);
void pmon_symbols_free(PmonSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSymbols, pmon_symbols_free)

/* Of several names for one address, that with the lowest @obscurity is kept. */
void pmon_symbols_add(PmonSymbols *symbols, guint64 start, guint64 size, const char *name,
                      guint obscurity);
/* Ends the adding. With @distrust_overlaps, ranges that overlap under two names lose both. */
void pmon_symbols_seal(PmonSymbols *symbols, gboolean distrust_overlaps);
gsize pmon_symbols_bytes(const PmonSymbols *symbols);
/* The demangled, printable name of the range that holds @address, or NULL. */
char *pmon_symbols_name(const PmonSymbols *symbols, guint64 address);

/* Printable, and of limited length. */
char *pmon_name_for_samples(const char *text);

/* An ELF file's functions by file offset. Its debug file is sought near @path, under @root (a
 * descriptor of the process's, or -1) and under this process's own root. */
PmonSymbols *pmon_symbols_read_elf(int fd, const char *path, int root);
/* The vDSO that this process has, by offset. */
PmonSymbols *pmon_symbols_read_vdso(void);
/* Both by address. They read @fd from its start. */
PmonSymbols *pmon_symbols_read_kallsyms(int fd);
PmonSymbols *pmon_symbols_read_jit(int fd);
