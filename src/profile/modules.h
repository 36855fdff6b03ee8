/* The pieces of code that samples fall in. A thread reads each one's symbols as soon as it is first
 * met, so that they outlast the file. One thread at a time may ask for modules. */
#pragma once

#include "host/machine.h"
#include "profile/files.h"
#include "profile/symbols.h"

#define PMON_UNKNOWN_NAME "[unknown]"
#define PMON_MAX_MODULES 4096
#define PMON_MAX_SYMBOL_BYTES (192 << 20)

typedef struct PmonModules PmonModules;
typedef struct PmonModule PmonModule;

/* The reading thread stays off @watched, which is borrowed and may be NULL. */
PmonModules *pmon_modules_new(const PmonMachine *machine, const PmonCpus *watched);
void pmon_modules_free(PmonModules *modules);

/* These return borrowed modules, or NULL once PMON_MAX_MODULES are in use. */
PmonModule *pmon_modules_kernel(PmonModules *modules);
PmonModule *pmon_modules_for_mapping(PmonModules *modules, pid_t pid, const PmonMapping *mapping);
/* The generated code of one program. */
PmonModule *pmon_modules_jit(PmonModules *modules, guint64 serial);

/* Reads a JIT module's symbols anew from @fd, which it takes. */
void pmon_modules_reload(PmonModules *modules, PmonModule *module, int fd);
/* Drops the modules that nothing refers to, and notices a change of the kernel's code. */
void pmon_modules_sweep(PmonModules *modules);

/* Any thread may call the rest. */

/* Waits for the symbols of every module met so far. */
void pmon_modules_wait(PmonModules *modules);
/* The function at @offset, or else the module and the offset. */
char *pmon_modules_describe(PmonModules *modules, const PmonModule *module, guint64 offset);

const char *pmon_module_name(const PmonModule *module);
/* Both take NULL. */
PmonModule *pmon_module_ref(PmonModule *module);
void pmon_module_unref(PmonModule *module);
