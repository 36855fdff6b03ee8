/* Reads the OS counters that are a watched process's own. */
#pragma once

#include "source/source.h"

PmonSource *pmon_process_source_new(const PmonMachine *machine);
