/* Which runtime a process is, and what its flags do for a profiler. */
#pragma once

#include <sys/types.h>

#include "model/reason.h"

typedef enum {
    PMON_RUNTIME_UNKNOWN,
    PMON_RUNTIME_NODE,
    PMON_RUNTIME_JAVA,
    PMON_RUNTIME_PYTHON,
    PMON_RUNTIME_OLD_PYTHON, /* before 3.12 */
} PmonRuntimeKind;

/* Each is set only if it is known. */
typedef struct {
    gboolean lacks_map, lacks_interpreted_frames, lacks_frame_pointers;
    gboolean has_frame_pointers;
} PmonRuntimeFlags;

/* By the path of a program or a library. */
PmonRuntimeKind pmon_runtime_kind_of(const char *path);
/* @arguments and @environment are those of @pid, through which files of options are read. Either is
 * NULL if it is not known. */
PmonRuntimeFlags pmon_runtime_flags_read(PmonRuntimeKind kind, pid_t pid, GStrv arguments,
                                         GStrv environment);
/* NULL if nothing is lacking. A map can be there without a flag, if it is asked for later. */
const PmonReason *pmon_runtime_advise(PmonRuntimeKind kind, pid_t pid, PmonRuntimeFlags flags,
                                      gboolean has_map);
