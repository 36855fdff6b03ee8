/* Reads OS counters: each file once per reading, however many slots use it. */
#pragma once

#include "source/source.h"

PmonSource *pmon_os_source_new(const PmonMachine *machine);
