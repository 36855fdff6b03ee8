/* The Intel lists in use, and which core types each is for. */
#pragma once

#include "catalog/intel_list.h"
#include "catalog/user_files.h"
#include "host/machine.h"

typedef struct PmonIntelLists PmonIntelLists;

typedef struct {
    PmonIntelList *list;
    guint64 types; /* a bit for each PmonCoreType.index that it is for */
} PmonLoadedList;

/* Borrows both. */
PmonIntelLists *pmon_intel_lists_new(const PmonMachine *machine, PmonUserFiles *user);
void pmon_intel_lists_free(PmonIntelLists *lists);
gboolean pmon_intel_lists_add(PmonIntelLists *lists, const char *path, GError **error);
/* The same, and keeps a copy in the user's folder. */
gboolean pmon_intel_lists_import(PmonIntelLists *lists, const char *path, GError **error);
/* An array of PmonLoadedList. The first call reads the user's folder. */
const GArray *pmon_intel_lists_all(PmonIntelLists *lists);
/* OK, or that the list is for another processor or core type. */
PmonVerdict pmon_loaded_list_fits(const PmonLoadedList *loaded, const PmonCoreType *type);
