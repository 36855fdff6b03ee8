/* Intel's metric files and the kernel's folders, down to their formulas and the tree. */
#include "catalog/vendor_lists.h"
#include "rig.h"

#define MAX_RESOLVED 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {FUZZ_CONFIG "metrics.json", FUZZ_CONFIG "x86/mapfile.csv",
                                        FUZZ_CONFIG "x86/standard.json",
                                        FUZZ_CONFIG "x86/own/all.json", NULL};
    /* A map file names folders, which must not lead out of ours. */
    if (size && memmem(data, size, "..", 2))
        return 0;
    fuzz_write_files(files, data, size);
    static const char *const machines[] = {"skylakex-2s", "zen4", "neoverse"};
    const PmonMachine *machine = fuzz_machine(machines[size % G_N_ELEMENTS(machines)]);
    g_autoptr(PmonCatalog) catalog = fuzz_catalog(machine);
    PmonVendorLists *found = pmon_vendor_lists_new(machine, pmon_catalog_user_files(catalog));
    const GArray *lists = pmon_vendor_lists_all(found);
    gboolean has_metrics = FALSE;
    for (guint i = 0; i < lists->len; i++) {
        const PmonVendorList *list = g_array_index(lists, PmonLoadedList, i).list;
        for (guint m = 0; m < MIN(list->metrics->len, MAX_RESOLVED); m++)
            fuzz_resolve(catalog, ((PmonVendorMetric *)list->metrics->pdata[m])->name);
        for (guint e = 0; e < MIN(list->events->len, MAX_RESOLVED); e++)
            fuzz_resolve(catalog, g_array_index(list->events, PmonListedEvent, e).name);
        has_metrics |= list->metrics->len > 0;
    }
    if (has_metrics)
        pmon_tree_free(pmon_catalog_tree(catalog, machine->types->pdata[0], TRUE));
    pmon_vendor_lists_free(found);
    fuzz_take_problems(catalog);
    return 0;
}
