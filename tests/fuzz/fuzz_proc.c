/* The files behind OS counters. Each is given the input, which then changes between readings. */
#include "rig.h"
#include "source/os_source.h"

static void write_all(const uint8_t *data, size_t size)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        if (!g_hash_table_add(written, (gpointer)counter->file))
            continue;
        g_autofree char *name = g_strdelimit(g_strdup(counter->file), "*", '1');
        g_free(fuzz_write(name, data, size));
    }
}

static void add(PmonSource *source, const PmonOsCounter *counter, const char *instance)
{
    PmonEvent event = {PMON_SOURCE_OS, .os = counter, .instance = (char *)instance};
    PmonVerdict refusal = {0};
    if (source->ops->add(source, &event,
                         pmon_os_counter_is_per_cpu(counter) ? PMON_AT_CPU(1) : PMON_AT_SYSTEM,
                         &refusal) < 0)
        g_assert_cmpint(refusal.status, !=, PMON_STATUS_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_all(data, size);
    g_autoptr(PmonHost) host = pmon_host_new(fuzz_folder(), NULL);
    PmonSource *source = pmon_os_source_new(&(PmonMachine){host});
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        add(source, counter, NULL);
        if (pmon_os_counter_line_kind(counter) != PMON_LINES_PLAIN)
            add(source, counter, "dev0");
    }
    g_autofree PmonReading *reading = g_malloc(pmon_source_reading_size(source));
    source->ops->read(source, reading);
    write_all(data, size / 2);
    source->ops->read(source, reading);
    source->ops->free(source);
    return 0;
}
