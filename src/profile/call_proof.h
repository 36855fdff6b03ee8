/* Reads x86-64 code to find a frame whose frame pointer is not known. The capture must be one that
 * can read memory. */
#pragma once

#include "profile/capture.h"

/* What the function at @start takes off the stack pointer after its pushes, at the least. */
guint64 pmon_least_frame_bytes(const PmonCapture *capture, guint64 start);
/* Whether the instruction before @return_address may be a call. */
gboolean pmon_follows_call(const PmonCapture *capture, guint64 return_address);
/* Whether it calls @start: directly, through the PLT or through
 * the GOT. */
gboolean pmon_is_call_to(const PmonCapture *capture, guint64 return_address, guint64 start);
