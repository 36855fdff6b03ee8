/* Which lines of /proc/interrupts count interrupts that no other line has. */
#include "host/device.h"

/* The first word after a line's numbers. */
static const char *description_of(const PmonOsTable *table, guint line)
{
    return pmon_os_table_field(table, line, pmon_os_table_width(table, 0) + 1);
}

static const PmonDevice *find(const PmonDevice *devices, guint n_devices, const char *label)
{
    for (guint i = 0; i < n_devices; i++) {
        if (g_str_equal(devices[i].name, label))
            return &devices[i];
    }
    return NULL;
}

/* On s390, "CLK: 7 [EXT] Clock Comparator" is a part of the line EXT. */
static gboolean names_its_sum(const PmonOsTable *table, const PmonDevice *device,
                              const PmonDevice *devices, guint n_devices)
{
    const char *word = description_of(table, device->line);
    if (*word != '[' || !g_str_has_suffix(word, "]"))
        return FALSE;
    g_autofree char *label = g_strndup(word + 1, strlen(word) - 2);
    const PmonDevice *sum = find(devices, n_devices, label);
    return sum && sum != device;
}

/* The file does not say this of its lines; the kernel's source does. */
static gboolean is_known_as_repeat(const PmonOsTable *table, const PmonDevice *device,
                                   const PmonDevice *devices, guint n_devices)
{
    /* Errors of the whole machine; retries of a register; polls, which a timer makes. */
    static const char *const no_interrupts[] = {"ERR", "Err", "MIS", "BAD", "RTR", "MCP", NULL};
    /* On x86 these arrive as the interrupts of another line. */
    static const struct {
        const char *label, *carrier, *description;
    } carried[] = {{"TLB", "CAL", "Function"}, {"PMI", "NMI", "Non-maskable"}};
    for (guint i = 0; i < G_N_ELEMENTS(carried); i++) {
        if (!g_str_equal(device->name, carried[i].label))
            continue;
        const PmonDevice *carrier = find(devices, n_devices, carried[i].carrier);
        return carrier && g_str_equal(description_of(table, carrier->line), carried[i].description);
    }
    return g_strv_contains(no_interrupts, device->name);
}

void pmon_interrupts_rank(const PmonOsTable *table, PmonDevice *devices, guint n_devices)
{
    /* On s390, the numbered lines of PCI devices are parts of this one. */
    gboolean has_adapter_sum = find(devices, n_devices, "AIO") != NULL;
    for (PmonDevice *device = devices; device < devices + n_devices; device++) {
        gboolean is_repeat = g_ascii_isdigit(*device->name)
                                 ? has_adapter_sum
                                 : names_its_sum(table, device, devices, n_devices) ||
                                       is_known_as_repeat(table, device, devices, n_devices);
        device->rank = is_repeat ? PMON_RANK_NEVER : PMON_RANK_HARDWARE;
    }
}
