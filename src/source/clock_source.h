/* Time itself, as a counter: it gains a second in each. */
#pragma once

#include "source/source.h"

PmonSource *pmon_clock_source_new(const PmonMachine *machine);
