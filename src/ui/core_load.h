/* How busy each core has been in the last few seconds, for the Core menu. */
#pragma once

#include "catalog/catalog.h"

typedef struct PmonCoreLoad PmonCoreLoad;

PmonCoreLoad *pmon_core_load_new(PmonCatalog *catalog);
void pmon_core_load_free(PmonCoreLoad *load);
/* A percentage for each core, NAN where it is not known. */
double *pmon_core_load_read(PmonCoreLoad *load);
