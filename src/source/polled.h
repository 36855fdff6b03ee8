/* The sources that are not perf groups. */
#pragma once

#include "source/source.h"

/* The source for every event of a kind other than PMON_SOURCE_PERF. It starts with no slots. */
PmonSource *pmon_polled_source_new(PmonSourceKind kind, const PmonMachine *machine);
