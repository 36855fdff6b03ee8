/* How to get from the registers at one instruction to those of its caller. */
#pragma once

#include <elfutils/libdw.h>

#include "profile/capture.h"

typedef struct {
    guint16 operation; /* DWARF's, or one of our own that takes a result */
    guint16 number;    /* of a register */
    gint32 operand;
} PmonUnwindStep;

/* One block of memory without padding, so that equal rules have equal bytes. */
typedef struct {
    guint8 is_outermost;
    guint8 is_signal_frame; /* its caller is the very instruction that was interrupted */
    /* The frame pointer points at the caller's and the return address, so far below the frame's
     * end. 0 where the code keeps none. */
    gint16 record_depth;
    gint16 saved_depth; /* likewise, of the lowest register that is saved */
    guint16 n_steps;
    PmonUnwindStep steps[];
} PmonUnwindRule;

/* libdw's functions, which are loaded late. */
typedef struct {
    typeof(dwarf_frame_info) *info;
    typeof(dwarf_frame_cfa) *cfa;
    typeof(dwarf_frame_register) *location;
} PmonFrameReader;

/* A PmonUnwindRule, or NULL for a frame that is beyond us. */
GBytes *pmon_unwind_rule_compile(const PmonFrameReader *reader, Dwarf_Frame *frame);

typedef enum {
    PMON_STEPPED,
    PMON_STEP_LEAVES_COPY,
    PMON_STEP_LACKS_REGISTER,
} PmonStepResult;

/* Makes @registers the caller's, but for the PC: the return address is in its own register. */
PmonStepResult pmon_unwind_rule_apply(const PmonUnwindRule *rule, const PmonCapture *capture,
                                      PmonRegisters *registers);
