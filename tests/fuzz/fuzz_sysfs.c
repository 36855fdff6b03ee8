/* A PMU's formats, aliases, scales and units, and the topology around it. */
#include "rig.h"

#define CPUS "sys/devices/system/cpu/"
#define PMUS "sys/bus/event_source/devices/"

static const char *const files[] = {
    CPUS "online",
    CPUS "cpu0/topology/thread_siblings_list",
    CPUS "cpu1/topology/thread_siblings_list",
    CPUS "cpu1/topology/physical_package_id",
    PMUS "cpu/type",
    PMUS "cpu/cpus",
    PMUS "box/type",
    PMUS "box/cpumask",
    PMUS "box/format/event",
    PMUS "box/format/umask",
    PMUS "box/events/reads",
    PMUS "box/events/reads.scale",
    PMUS "box/events/reads.unit",
    NULL,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write_files(files, data, size);
    g_autoptr(PmonHost) host = pmon_host_new(fuzz_folder(), NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    if (!machine)
        return 0;
    g_autoptr(PmonCatalog) catalog = fuzz_catalog(machine);
    fuzz_resolve(catalog, "box/reads/");
    fuzz_resolve(catalog, "box/event=0x1d1,umask=3/");
    return 0;
}
