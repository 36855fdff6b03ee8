/* Event specs and formulas, as typed. */
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static PmonCatalog *catalog;
    if (!catalog)
        catalog = fuzz_catalog(fuzz_machine("skylakex-2s"));
    g_autofree char *spec = g_strndup((const char *)data, size);
    fuzz_resolve(catalog, spec);
    return 0;
}
