/* Demangles symbols and finds source lines in the background. libdw and libiberty can crash, hang
 * or swell on a damaged file, so a thread hands the work to a child process, and watches over it.
 * Both start when first needed. */
#pragma once

#include "host/machine.h"
#include "model/sample.h"
#include "profile/debug_file.h"

typedef struct PmonNamer PmonNamer;

typedef struct {
    gpointer subject; /* the asker's own */
    guint64 offset;
    const char *symbol; /* mangled, or NULL */
    /* The answer, which is printable. */
    const char *function; /* NULL without a symbol, or if that could not be demangled */
    guint first_line, n_lines;
} PmonNamingItem;

/* Questions on one module, and then their answers. */
typedef struct {
    PmonDebugFile *file; /* or NULL; dropped if it gives no lines */
    GArray *items;       /* of PmonNamingItem */
    GArray *lines;       /* of PmonSourceLine */
    GStringChunk *text;
    /* Why answers are missing. With the last, there is no use in asking on this module again. */
    PmonVerdict no_lines, no_names;
    gboolean names_are_hopeless;
} PmonNaming;

PmonNaming *pmon_naming_new(void);
void pmon_naming_free(PmonNaming *naming);
/* Copies @symbol. */
void pmon_naming_add(PmonNaming *naming, gpointer subject, guint64 offset, const char *symbol);

/* The arguments are as for pmon_loader_new(). */
PmonNamer *pmon_namer_new(const PmonMachine *machine, const PmonCpus *watched, int wake);
/* Does not wait for answers. */
void pmon_namer_free(PmonNamer *namer);

/* Takes @naming, and never waits. */
void pmon_namer_request(PmonNamer *namer, PmonNaming *naming);
/* Hands back the oldest request, or NULL if that is not yet answered. */
PmonNaming *pmon_namer_collect(PmonNamer *namer);
