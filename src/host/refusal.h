/* The true cause when the kernel refuses a counter. */
#pragma once

#include "host/machine.h"
#include "model/code.h"
#include "model/reason.h"

/* Explains the positive errno that opening @code on @pid and @cpu gave. */
PmonVerdict pmon_perf_explain(const PmonMachine *machine, const PmonCode *code, pid_t pid, int cpu,
                              int error);
