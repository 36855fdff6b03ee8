#include "catalog/catalog.h"

#include "catalog/kinds.h"
#include "catalog/metric_tree.h"

struct PmonCatalog {
    const PmonMachine *machine;
    PmonUserFiles user_files;
    PmonMetricFiles *metrics;
    PmonVendorLists *vendor_lists;
};

static const PmonSpecKind *const kinds[] = {
    &pmon_kind_metric,
    &pmon_kind_kernel,
    &pmon_kind_libpfm,
    &pmon_kind_sysfs,
    &pmon_kind_listed,
    &pmon_kind_vendor_metric,
    &pmon_kind_libpfm_dotted,
    &pmon_kind_tracepoint,
    &pmon_kind_os,
    &pmon_kind_published,
    &pmon_kind_run_time,
    &pmon_kind_cache_alias,
    &pmon_kind_perf_only,
    NULL,
};

PmonCatalog *pmon_catalog_new(const PmonMachine *machine, const char *config_dir)
{
    PmonCatalog *catalog = g_new0(PmonCatalog, 1);
    catalog->machine = machine;
    pmon_user_files_init(&catalog->user_files, config_dir);
    catalog->metrics = pmon_metric_files_load(machine, &catalog->user_files);
    catalog->vendor_lists = pmon_vendor_lists_new(machine, &catalog->user_files);
    return catalog;
}

void pmon_catalog_free(PmonCatalog *catalog)
{
    pmon_metric_files_free(catalog->metrics);
    pmon_vendor_lists_free(catalog->vendor_lists);
    pmon_user_files_clear(&catalog->user_files);
    g_free(catalog);
}

const PmonMachine *pmon_catalog_machine(const PmonCatalog *catalog)
{
    return catalog->machine;
}

const char *pmon_catalog_config_dir(const PmonCatalog *catalog)
{
    return catalog->user_files.folder;
}

PmonUserFiles *pmon_catalog_user_files(PmonCatalog *catalog)
{
    return &catalog->user_files;
}

char *pmon_catalog_take_problem(PmonCatalog *catalog)
{
    return g_queue_pop_head(&catalog->user_files.problems);
}

static PmonResolver resolver_for(const PmonCatalog *catalog, const PmonCoreType *type)
{
    return (PmonResolver){
        .kinds = kinds,
        .metrics = catalog->metrics,
        .vendor_lists = catalog->vendor_lists,
        .machine = catalog->machine,
        .type = type,
    };
}

PmonMeasure *pmon_catalog_resolve(PmonCatalog *catalog, const PmonCoreType *type, const char *spec)
{
    PmonResolver resolver = resolver_for(catalog, type);
    return pmon_resolve(&resolver, spec);
}

PmonMeasure *pmon_catalog_resolve_for_part_of_core(PmonCatalog *catalog, const PmonCoreType *type,
                                                   const char *spec)
{
    PmonResolver resolver = resolver_for(catalog, type);
    resolver.splits_cores = pmon_machine_has_smt(catalog->machine, type);
    return pmon_resolve(&resolver, spec);
}

PmonTree *pmon_catalog_tree(PmonCatalog *catalog, const PmonCoreType *type, gboolean with_vendors)
{
    PmonResolver resolver = resolver_for(catalog, type);
    resolver.is_quiet = TRUE;
    return pmon_tree_of_metrics(&resolver, with_vendors, &catalog->user_files);
}

PmonMeasure *pmon_catalog_resolve_quietly(PmonCatalog *catalog, const PmonCoreType *type,
                                          const char *spec)
{
    PmonResolver resolver = resolver_for(catalog, type);
    resolver.is_quiet = TRUE;
    return pmon_resolve(&resolver, spec);
}

PmonMeasure *pmon_catalog_resolve_kernel_event(PmonCatalog *catalog, const PmonCoreType *type,
                                               const char *name)
{
    PmonResolver resolver = resolver_for(catalog, type);
    resolver.in_built_in = TRUE;
    return pmon_resolve(&resolver, name);
}

GPtrArray *pmon_catalog_list(PmonCatalog *catalog, const PmonCoreType *type, gboolean featured_only)
{
    PmonResolver resolver = resolver_for(catalog, type);
    return pmon_resolver_list(&resolver, featured_only);
}

GPtrArray *pmon_catalog_list_qualified(PmonCatalog *catalog, const PmonCoreType *type,
                                       const char *pattern)
{
    PmonResolver resolver = resolver_for(catalog, type);
    return pmon_libpfm_list_qualified(&resolver, pattern);
}

gboolean pmon_catalog_add_list(PmonCatalog *catalog, const char *path, GError **error)
{
    return pmon_vendor_lists_add(catalog->vendor_lists, path, error);
}

gboolean pmon_catalog_import_list(PmonCatalog *catalog, const char *path, GError **error)
{
    return pmon_vendor_lists_import(catalog->vendor_lists, path, error);
}

void pmon_catalog_preload_lists(PmonCatalog *catalog)
{
    pmon_vendor_lists_all(catalog->vendor_lists);
}

void pmon_catalog_allow_other_processors(void)
{
    g_setenv("LIBPFM_ENCODE_INACTIVE", "1", FALSE);
}
