/* How busy each of this machine's cores has been. */
#pragma once

#include "feed/context.h"

typedef struct PmonCoreLoads PmonCoreLoads;

/* Borrows @context, and measures in the default main loop. */
PmonCoreLoads *pmon_core_loads_new(PmonContext *context);
void pmon_core_loads_free(PmonCoreLoads *loads);
/* A percentage for each core, over the last few seconds; NAN where it is not known. */
double *pmon_core_loads_read(PmonCoreLoads *loads);
