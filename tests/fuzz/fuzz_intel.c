/* Intel's event lists, and the map file that picks among them. */
#include "catalog/vendor_lists.h"
#include "rig.h"

#define MAX_RESOLVED 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {FUZZ_CONFIG "mapfile.csv", FUZZ_CONFIG "X/events/core.json",
                                        FUZZ_CONFIG "loose.json", NULL};
    /* A map file names paths, which must not lead out of the folder. */
    if (size && memmem(data, size, "..", 2))
        return 0;
    fuzz_write_files(files, data, size);
    g_autoptr(PmonCatalog) catalog = fuzz_catalog(fuzz_machine("skylakex-2s"));
    PmonVendorLists *found =
        pmon_vendor_lists_new(pmon_catalog_machine(catalog), pmon_catalog_user_files(catalog));
    const GArray *lists = pmon_vendor_lists_all(found);
    for (guint i = 0; i < lists->len; i++) {
        const GArray *events = g_array_index(lists, PmonLoadedList, i).list->events;
        for (guint e = 0; e < MIN(events->len, MAX_RESOLVED); e++)
            fuzz_resolve(catalog, g_array_index(events, PmonListedEvent, e).name);
    }
    pmon_vendor_lists_free(found);
    fuzz_take_problems(catalog);
    return 0;
}
