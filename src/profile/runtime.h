/* The generated code of one run of a program, and the runtime that generates it. Not thread-safe.
 */
#pragma once

#include "profile/modules.h"
#include "profile/runtime_flags.h"

typedef struct {
    PmonModules *modules;
    pid_t pid;
    guint32 run;
    gint64 started_us;
    uid_t owner; /* the process's, as far as it is known */
    /* The rest starts as zero, but for fd, which starts as -1. */
    PmonModule *module;
    int fd; /* of the map */
    gint64 tried_us;
    PmonRuntimeKind kind;
    PmonRuntimeFlags flags;
    gboolean has_searched, has_map;
    /* These two may change with any call below. */
    const PmonReason *advice;      /* as in PmonSampledThread */
    gboolean lacks_frame_pointers; /* its generated code is known to keep none */
} PmonRuntime;

gboolean pmon_mapping_is_generated(const PmonMapping *mapping);

/* The first address of this run has been met in @mapping, be it a file's or not. */
void pmon_runtime_note_mapping(PmonRuntime *runtime, const PmonMapping *mapping);
/* As pmon_module_locate(), for the generated code that was at @address at a sample's @time_ns. */
PmonOutboxLocation *pmon_runtime_locate(PmonRuntime *runtime, guint64 address, gint64 time_ns);
/* Reads what is new in the map. */
void pmon_runtime_refresh(PmonRuntime *runtime);
/* After this, a new process with the same number may write the map. */
void pmon_runtime_end(PmonRuntime *runtime);
