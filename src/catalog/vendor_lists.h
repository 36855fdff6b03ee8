/* The vendors' files in use, and which core types each is for. */
#pragma once

#include "catalog/user_files.h"
#include "catalog/vendor_list.h"
#include "host/machine.h"

typedef struct PmonVendorLists PmonVendorLists;

typedef struct {
    PmonVendorList *list;
    guint64 types; /* a bit for each PmonCoreType.index that it is for */
} PmonLoadedList;

/* Borrows both. */
PmonVendorLists *pmon_vendor_lists_new(const PmonMachine *machine, PmonUserFiles *user);
void pmon_vendor_lists_free(PmonVendorLists *lists);
/* All that @path stands for: see pmon_vendor_files_read(). */
gboolean pmon_vendor_lists_add(PmonVendorLists *lists, const char *path, GError **error);
/* The same, and keeps a copy in the user's folder. */
gboolean pmon_vendor_lists_import(PmonVendorLists *lists, const char *path, GError **error);
/* An array of PmonLoadedList. The first call reads the user's folder. */
const GArray *pmon_vendor_lists_all(PmonVendorLists *lists);
/* OK, or that the list is for another processor or core type. */
PmonVerdict pmon_loaded_list_fits(const PmonLoadedList *loaded, const PmonCoreType *type);
