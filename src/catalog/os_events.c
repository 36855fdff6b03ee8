/* Specs for OS counters: "os.net.rx-bytes", or with a device, "os.net.rx-bytes@eth0". */
#include <glib/gi18n-lib.h>

#include "catalog/kinds.h"
#include "model/printable.h"
#include "model/text.h"

static gboolean has_devices(const PmonOsCounter *counter)
{
    return counter->layout == PMON_OS_INTERFACES || counter->layout == PMON_OS_DISKS;
}

static PmonScope scope_of(const PmonOsCounter *counter)
{
    return pmon_os_counter_is_per_cpu(counter) ? PMON_SCOPE_THREAD : PMON_SCOPE_SYSTEM;
}

static char *title_of(const PmonOsCounter *counter, const char *device)
{
    return device ? g_strdup_printf("%s (%s)", _(counter->title), device)
                  : g_strdup(_(counter->title));
}

static char *explanation_of(const PmonOsCounter *counter)
{
    return g_strdup_printf(_("Counted by the kernel in %s."), counter->file);
}

static gboolean resolve(const PmonResolver *resolver, const char *spec, PmonMeasure *measure)
{
    const char *at = strchr(spec, '@');
    g_autofree char *name = g_strndup(spec, strcspn(spec, "@"));
    const PmonOsCounter *counter = pmon_os_counters;
    while (counter->name && !pmon_text_equal(counter->name, name))
        counter++;
    if (!counter->name)
        return FALSE;
    if (at && !has_devices(counter))
        return pmon_resolver_blame(resolver, measure, spec, at,
                                   _("only network and disk counters take a device."));
    if (at && !at[1])
        return pmon_resolver_blame(resolver, measure, spec, at + 1,
                                   _("the device's name is missing."));

    PmonEvent *event = pmon_measure_add_event(measure, PMON_SOURCE_OS);
    event->os = counter;
    event->instance = at ? g_strdup(at + 1) : NULL;
    event->scope = scope_of(counter);
    event->scale = counter->scale;
    event->is_level = (counter->flags & PMON_OS_LEVEL) != 0;
    event->is_mean = event->is_level;
    event->tick_ms = counter->flags & PMON_OS_COARSE ? PMON_OS_TICK_MS : 0;
    g_autofree char *title = title_of(counter, event->instance);
    g_autofree char *explanation = explanation_of(counter);
    pmon_measure_describe(measure, title, counter->unit, explanation);
    measure->column.is_count = g_str_has_suffix(counter->unit, "/s");
    measure->column.axis = g_str_equal(counter->unit, "%") ? PMON_AXIS_SHARE : PMON_AXIS_RATE;
    return TRUE;
}

static void add_entry(GPtrArray *entries, const PmonOsCounter *counter, const char *device)
{
    g_autofree char *explanation = explanation_of(counter);
    PmonEntry *entry =
        pmon_entries_add(entries, g_strconcat(counter->name, device ? "@" : NULL, device, NULL),
                         pmon_os_counter_family(counter), "os", explanation);
    entry->title = title_of(counter, device);
    pmon_make_printable(&entry->title);
    entry->scope = scope_of(counter);
    entry->is_featured = !device && counter->flags & PMON_OS_FEATURED;
    entry->probe = device ? g_intern_string(counter->name) : NULL;
}

/* @text is NULL for a file that cannot be read. */
static GStrv list_devices(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text ? text : "", 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static void list(const PmonResolver *resolver, GPtrArray *entries)
{
    const PmonHost *host = resolver->machine->host;
    g_autofree char *net_dev = pmon_host_read(host, "/proc/net/dev");
    g_autofree char *diskstats = pmon_host_read(host, "/proc/diskstats");
    g_auto(GStrv) interfaces = list_devices(net_dev, "^ *([^\\s:|]+):");
    g_auto(GStrv) disks = list_devices(diskstats, "^ *\\d+ +\\d+ +(?!loop|ram)(\\S+)");
    for (const PmonOsCounter *counter = pmon_os_counters; counter->name; counter++) {
        add_entry(entries, counter, NULL);
        for (char **device = counter->layout == PMON_OS_DISKS ? disks : interfaces;
             has_devices(counter) && *device; device++)
            add_entry(entries, counter, *device);
    }
}

const PmonSpecKind pmon_kind_os = {resolve, list, .has_featured = TRUE};
