#include "host/device_names.h"

#include "model/printable.h"

/* These mean nothing in a spec, a list of specs, a key file or a recording's heading. */
#define HARMLESS "!#$&'()*+/<=>?@^`|"

GStrv pmon_device_names_list(const PmonHost *host, const char *file, PmonLineKind kind)
{
    g_auto(PmonOsTable) table;
    pmon_os_table_init(&table, host, file, kind);
    pmon_os_table_read(&table);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint line = 0; line < pmon_os_table_lines(&table); line++) {
        const char *name = pmon_os_table_device(&table, line);
        if (name && g_hash_table_add(seen, (gpointer)name))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

char *pmon_device_name_escape(const char *name)
{
    return g_uri_escape_string(name, HARMLESS, pmon_is_printable(name));
}

char *pmon_device_name_unescape(const char *text)
{
    char *name = g_uri_unescape_string(text, NULL);
    return name ? name : g_strdup(text);
}

char *pmon_device_name_display(const char *name)
{
    return pmon_is_printable(name) ? g_strdup(name) : pmon_device_name_escape(name);
}

static gsize longest_name_at(GStrv names, const char *text, char end)
{
    gsize longest = 0;
    for (char **name = names; *name; name++) {
        gsize length = strlen(*name);
        if (g_str_has_prefix(text, *name) && (text[length] == end || (!text[length] && end != '}')))
            longest = MAX(longest, length);
    }
    return longest;
}

gsize pmon_device_name_length(const PmonHost *host, const char *text, char end)
{
    g_auto(GStrv) interfaces =
        pmon_device_names_list(host, "/proc/net/dev", PMON_LINES_OF_INTERFACES);
    g_auto(GStrv) disks = pmon_device_names_list(host, "/proc/diskstats", PMON_LINES_OF_DISKS);
    gsize interface = longest_name_at(interfaces, text, end),
          disk = longest_name_at(disks, text, end);
    return MAX(interface, disk);
}
