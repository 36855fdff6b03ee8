/* The pieces of code that samples fall in, and the names of the sampled locations in them. Each
 * one's symbols are loaded as soon as it is first met, so that they outlast the file. Not
 * thread-safe. */
#pragma once

#include "host/process.h"
#include "profile/generated.h"
#include "profile/loader.h"
#include "profile/outbox.h"
#include "profile/unwind_table.h"

#define PMON_MAX_MODULES 4096
#define PMON_MAX_DEBUG_FILES 512
#define PMON_MAX_SYMBOL_BYTES (192 << 20)
#define PMON_MAX_UNWIND_BYTES (128 << 20)
#define PMON_MAX_LOCATION_BYTES (32 << 20)

typedef struct PmonModules PmonModules;
typedef struct PmonModule PmonModule;

/* Both are borrowed. Names that come late go to @outbox. */
PmonModules *pmon_modules_new(PmonLoader *loader, PmonOutbox *outbox);
/* After the last reference to a module has been given up. */
void pmon_modules_free(PmonModules *modules);

/* From now on, a file's unwind table is read, at once, when the file is first met. */
void pmon_modules_read_unwind_tables(PmonModules *modules);

/* These return a new reference, or NULL once PMON_MAX_MODULES are in use. */
PmonModule *pmon_modules_for_mapping(PmonModules *modules, pid_t pid, const PmonMapping *mapping);
/* The generated code of one run of a program. */
PmonModule *pmon_modules_jit(PmonModules *modules, guint32 run);
/* The same, but borrowed. */
PmonModule *pmon_modules_kernel(PmonModules *modules);

void pmon_module_unref(PmonModule *module);
/* Borrowed. NULL but for generated code. */
PmonGenerated *pmon_module_generated(const PmonModule *module);
/* NULL without one, and for a NULL @module. */
PmonUnwindTable *pmon_module_unwind_table(const PmonModule *module);
/* Borrowed until its module goes, or locations are forgotten. NULL for a NULL @module. */
PmonOutboxLocation *pmon_module_locate(PmonModule *module, guint64 offset);

/* Likewise, for a function of the kernel of which only the name is known. */
PmonOutboxLocation *pmon_modules_kernel_function(PmonModules *modules, const char *name);

/* How often symbols, or the lines of new locations, have been asked for so far. */
guint64 pmon_modules_requests(const PmonModules *modules);
/* Passes on the names and lines that have come, and asks for more. Returns up to which request all
 * are answered. */
guint64 pmon_modules_apply_symbols(PmonModules *modules);

/* Whether the locations take more than PMON_MAX_LOCATION_BYTES. */
gboolean pmon_modules_are_crowded(const PmonModules *modules);
/* Forgets all that wait for no names. One that is sampled again gets a new ID. */
void pmon_modules_forget_locations(PmonModules *modules);
/* The same for all but generated code, whose names may still come; and forgets the rules of
 * unwinding, and the unused modules that had no sample since the last time. */
void pmon_modules_shed(PmonModules *modules);
/* Drops unused modules if room is short, and notices a change of the kernel's code. */
void pmon_modules_sweep(PmonModules *modules);
