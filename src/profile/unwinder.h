/* From what the kernel gave of a stack to the addresses of its frames. No frame is guessed: the
 * stack ends where the next one cannot be proved. */
#pragma once

#include "model/sample.h"
#include "profile/unwind_table.h"

typedef struct {
    guint n_kernel, n_frames; /* the kernel's come first */
    PmonStackEnd end;
    /* Innermost first. A caller's is within the call. */
    guint64 addresses[PMON_MAX_STACK_DEPTH];
} PmonStack;

typedef enum {
    PMON_NOT_CODE,
    PMON_FILE_CODE,
    PMON_GENERATED_CODE,
    PMON_GENERATED_CODE_WITHOUT_FRAME_POINTERS,
} PmonCodeOrigin;

typedef struct {
    PmonCodeOrigin origin;
    PmonUnwindTable *table; /* of a file, or NULL */
    guint64 offset;         /* in that file */
} PmonCodeAt;

typedef PmonCodeAt (*PmonFindCodeFunc)(guint64 address, gpointer data);

/* Starts @stack with the kernel's frames alone, or with @is_nameless the innermost of them. */
void pmon_unwind_kernel(const PmonCapture *capture, gboolean is_nameless, PmonStack *stack);
/* Adds those of user mode: by the stack's bytes if there are registers, and else by the chain. */
void pmon_unwind_user(const PmonCapture *capture, PmonFindCodeFunc find, gpointer data,
                      PmonStack *stack);
