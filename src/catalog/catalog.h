/* What can be counted on a machine, and what a spec means there. Opens no counter. */
#pragma once

#include "catalog/entry.h"
#include "catalog/measure.h"
#include "catalog/user_files.h"
#include "host/machine.h"
#include "model/tree.h"

typedef struct PmonCatalog PmonCatalog;

/* Borrows @machine. @config_dir holds the user's metrics, lists and presets; NULL is the usual. */
PmonCatalog *pmon_catalog_new(const PmonMachine *machine, const char *config_dir);
void pmon_catalog_free(PmonCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonCatalog, pmon_catalog_free)

const PmonMachine *pmon_catalog_machine(const PmonCatalog *catalog);
const char *pmon_catalog_config_dir(const PmonCatalog *catalog);
PmonUserFiles *pmon_catalog_user_files(PmonCatalog *catalog);

/* Always gives a measure; its verdict is INVALID for a spec that is wrong or unknown. */
PmonMeasure *pmon_catalog_resolve(PmonCatalog *catalog, const PmonCoreType *type, const char *spec);
/* The same for a target that leaves out some thread of a core, as a program does. */
PmonMeasure *pmon_catalog_resolve_for_part_of_core(PmonCatalog *catalog, const PmonCoreType *type,
                                                   const char *spec);
/* The same, but an unknown spec's reason has no nearest names, which take a whole listing. */
PmonMeasure *pmon_catalog_resolve_quietly(PmonCatalog *catalog, const PmonCoreType *type,
                                          const char *spec);
/* One of the kernel's generic events, whatever the user's metrics are called. */
PmonMeasure *pmon_catalog_resolve_kernel_event(PmonCatalog *catalog, const PmonCoreType *type,
                                               const char *name);
/* An array of PmonEntry. With @featured_only it is short and quick to make. */
GPtrArray *pmon_catalog_list(PmonCatalog *catalog, const PmonCoreType *type,
                             gboolean featured_only);
/* For a @pattern that starts with one of libpfm4's PMUs, "skl::", that PMU's events. Else NULL. */
GPtrArray *pmon_catalog_list_qualified(PmonCatalog *catalog, const PmonCoreType *type,
                                       const char *pattern);

/* The top-down tree. */
PmonTree *pmon_catalog_tree(PmonCatalog *catalog, const PmonCoreType *type, gboolean with_vendors);

/* Adds a vendor's events or metrics, for this run. */
gboolean pmon_catalog_add_list(PmonCatalog *catalog, const char *path, GError **error);
/* The same, and keeps a copy in the config folder. */
gboolean pmon_catalog_import_list(PmonCatalog *catalog, const char *path, GError **error);

/* Reads the lists in the config folder now, instead of when an event is first sought in them. */
void pmon_catalog_preload_lists(PmonCatalog *catalog);

/* The next thing that the user should hear about their files, or NULL. */
char *pmon_catalog_take_problem(PmonCatalog *catalog);

/* Lets libpfm4 encode events of processors other than this one. This changes the environment, so
 * a front end calls it before it has threads. */
void pmon_catalog_allow_other_processors(void);
