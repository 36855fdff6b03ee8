/* Reads what applications publish: each program's segment once per reading. */
#pragma once

#include "source/source.h"

PmonSource *pmon_published_source_new(const PmonMachine *machine);
