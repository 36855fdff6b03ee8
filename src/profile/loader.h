/* A thread that reads symbol tables, one after another. */
#pragma once

#include <sys/stat.h>

#include "host/machine.h"
#include "model/reason.h"
#include "profile/namer.h"
#include "profile/symbols.h"

typedef enum { PMON_CODE_FILE, PMON_CODE_VDSO, PMON_CODE_KERNEL, PMON_CODE_JIT } PmonCodeKind;

/* The loader takes its descriptors and its path. */
typedef struct {
    PmonCodeKind kind;
    int fd, root; /* or -1 */
    char *path;
    struct stat status; /* of a file, when it was found to be the mapped one */
} PmonSymbolSource;

/* Either may be NULL. */
typedef struct {
    PmonSymbols *symbols;
    PmonDebugFile *debug_file;
} PmonLoaded;

typedef struct PmonLoader PmonLoader;

/* The thread stays off @watched, which is borrowed and may be NULL. It writes to the eventfd @wake
 * after each table. NULL if there is no thread to be had. */
PmonLoader *pmon_loader_new(const PmonMachine *machine, const PmonCpus *watched, int wake,
                            PmonVerdict *refusal);
/* Waits only for the table that is being read. */
void pmon_loader_free(PmonLoader *loader);
/* A namer whose thread stays off the same CPUs, and wakes the same eventfd. */
PmonNamer *pmon_loader_new_namer(const PmonLoader *loader);

/* Where descriptors are short, this waits until those of all requests are closed. */
void pmon_loader_request(PmonLoader *loader, PmonSymbolSource source);
/* Hands over what the oldest request gave. FALSE if that is not yet there. */
gboolean pmon_loader_collect(PmonLoader *loader, PmonLoaded *loaded);
