/* The true cause when the kernel refuses a counter. */
#pragma once

#include "host/attach.h"
#include "model/code.h"
#include "model/reason.h"

/* Explains the positive errno that opening @code on @at gave. */
PmonVerdict pmon_perf_explain(const PmonMachine *machine, const PmonCode *code, PmonAttachPoint at,
                              int error);
