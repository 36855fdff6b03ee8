/* A user's metric file. */
#include "catalog/metric_files.h"
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const PmonMachine *machine = fuzz_machine("skylake");
    g_free(fuzz_write(FUZZ_CONFIG "my.metrics", data, size));
    g_autoptr(PmonCatalog) catalog = fuzz_catalog(machine);
    PmonMetricFiles *files = pmon_metric_files_load(machine, pmon_catalog_user_files(catalog));
    const GPtrArray *metrics = pmon_metric_files_for(files, machine->types->pdata[0]);
    for (guint i = 0; i < metrics->len; i++) {
        const PmonMetric *metric = metrics->pdata[i];
        if (metric->place)
            fuzz_resolve(catalog, metric->name);
    }
    pmon_metric_files_free(files);
    fuzz_take_problems(catalog);
    return 0;
}
