/* CPU lists, as -C and sysfs give them, and /proc/cpuinfo. */
#include "rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(PmonCpus) cpus = pmon_cpus_parse(text);
    if (cpus) {
        g_autofree char *list = pmon_cpus_format(cpus);
        g_autoptr(PmonCpus) again = pmon_cpus_parse(list);
        g_assert_cmpmem(cpus->data, cpus->len * sizeof(int), again->data, again->len * sizeof(int));
    }

    g_free(fuzz_write("sys/devices/system/cpu/online", "0-1", -1));
    g_free(fuzz_write("proc/cpuinfo", data, size));
    g_autoptr(PmonHost) host = pmon_host_new(fuzz_folder(), NULL);
    g_autoptr(PmonMachine) machine = pmon_machine_read(host, NULL);
    /* Both reach labels and JSON. */
    g_assert_true(g_utf8_validate(machine->name, -1, NULL));
    g_assert_true(g_utf8_validate(pmon_core_among(machine->cores, 0, NULL)->type->id, -1, NULL));
    return 0;
}
