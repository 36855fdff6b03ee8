/* Specs for OS counters: "os.net.rx-bytes", or with a device, "os.net.rx-bytes@eth0". */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "host/device_names.h"

static gboolean has_devices(const PmonOsCounter *counter)
{
    return pmon_os_counter_line_kind(counter) != PMON_LINES_PLAIN;
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const char *at = strchr(spec, '@');
    const PmonOsCounter *counter = pmon_os_counter_find(spec);
    if (!counter)
        return FALSE;
    if (at && !has_devices(counter))
        return pmon_resolver_blame(resolver, measure, spec, at,
                                   _("only network, disk and interrupt counters take a device."));
    if (at && !at[1])
        return pmon_resolver_blame(resolver, measure, spec, at + 1,
                                   _("the device's name is missing."));

    PmonEvent *event = pmon_measure_add_event(
        measure, counter->flags & PMON_OS_OF_PROCESS ? PMON_SOURCE_PROCESS : PMON_SOURCE_OS);
    event->os = counter;
    event->instance = at ? pmon_device_name_unescape(at + 1) : NULL;
    event->scope = pmon_os_counter_scope(counter);
    event->scale = counter->scale;
    event->is_level = (counter->flags & PMON_OS_LEVEL) != 0;
    event->is_mean = event->is_level;
    event->tick_ms = counter->flags & PMON_OS_COARSE ? PMON_OS_TICK_MS : 0;
    g_autofree char *title = pmon_os_counter_title(counter, at ? at + 1 : NULL);
    g_autofree char *explanation = pmon_os_counter_explanation(counter);
    pmon_measure_describe(measure, title, counter->unit, explanation);
    measure->column.is_count = g_str_has_suffix(counter->unit, "/s");
    measure->column.axis = g_str_equal(counter->unit, "%") ? PMON_AXIS_SHARE : PMON_AXIS_RATE;
    return TRUE;
}

static void add_entry(GPtrArray *entries, const PmonOsCounter *counter, const char *device)
{
    g_autofree char *explanation = pmon_os_counter_explanation(counter);
    PmonEntry *entry =
        pmon_entries_add(entries, g_strconcat(counter->name, device ? "@" : NULL, device, NULL),
                         pmon_os_counter_family(counter), "os", explanation);
    entry->title = pmon_os_counter_title(counter, device);
    entry->scope = pmon_os_counter_scope(counter);
    entry->is_featured = !device && counter->flags & PMON_OS_FEATURED;
    entry->probe = device ? g_intern_string(counter->name) : NULL;
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    g_auto(GStrv) devices = NULL;
    const char *their_file = NULL;
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        add_entry(entries, counter, NULL);
        if (!has_devices(counter))
            continue;
        if (!devices || !g_str_equal(their_file, counter->file)) {
            g_strfreev(devices);
            their_file = counter->file;
            devices = pmon_device_names_list(resolver->machine->host, their_file,
                                             pmon_os_counter_line_kind(counter));
        }
        for (char **device = devices; *device; device++) {
            g_autofree char *escaped = pmon_device_name_escape(*device);
            add_entry(entries, counter, escaped);
        }
    }
}

const PmonSpecKind pmon_kind_os = {resolve, list, .has_featured = TRUE};
