/* The Intel lists in use, and which core types each is for. */
#pragma once

#include "catalog/intel_list.h"
#include "catalog/resolver.h"

typedef struct {
    PmonIntelList *list;
    guint64 types; /* a bit for each PmonCoreType.index that it is for */
} PmonShelvedList;

PmonIntelShelf *pmon_intel_shelf_new(PmonCatalog *catalog);
void pmon_intel_shelf_free(PmonIntelShelf *shelf);
/* An array of PmonShelvedList. The first call reads the config folder. */
const GArray *pmon_intel_shelf_lists(PmonIntelShelf *shelf);
/* OK, or that the list is for another processor or core type. */
PmonVerdict pmon_shelved_list_fits(const PmonShelvedList *shelved, const PmonCoreType *type);
