/* Where a thread waits. */
#pragma once

#include "profile/processes.h"

/* One block of memory, for g_free(). */
typedef struct {
    const char *kernel_function; /* as in PmonRawSample; interned */
    guint n_kernel, n_frames;
    PmonStackEnd end;
    guint64 addresses[];
} PmonWaitStack;

/* Of the sample that was taken as the thread left its CPU. */
PmonWaitStack *pmon_wait_stack_unwind(PmonProcesses *processes, const PmonRecord *sample);
/* As much as /proc shows of a thread that is asleep. @may_attach is cleared if the kernel refuses,
 * which it may log, and nothing is then asked that needs that right. */
PmonWaitStack *pmon_wait_stack_look(PmonProcesses *processes, pid_t pid, PmonThread thread,
                                    gboolean *may_attach);
