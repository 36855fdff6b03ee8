#include "host/built_in.h"

#include <gio/gio.h>

#include "data/engine-resources.h"

#define RESOURCE_DIR "/org/perfmonitor/engine"

/* The generated getter gives NULL until the resource is registered. */
static GResource *resource(void)
{
    static GResource *registered;
    if (g_once_init_enter(&registered)) {
        pmon_engine_register_resource();
        /* Another thread's lookup may be in the midst of registering it. This waits for that. */
        g_resources_get_info(RESOURCE_DIR, 0, NULL, NULL, NULL);
        g_once_init_leave(&registered, pmon_engine_get_resource());
    }
    return registered;
}

GKeyFile *pmon_built_in_keys(const char *path)
{
    g_autofree char *full = g_build_path("/", RESOURCE_DIR, path, NULL);
    g_autoptr(GBytes) bytes = g_resource_lookup_data(resource(), full, 0, NULL);
    g_autoptr(GKeyFile) keys = g_key_file_new();
    return bytes && g_key_file_load_from_bytes(keys, bytes, G_KEY_FILE_NONE, NULL)
               ? g_steal_pointer(&keys)
               : NULL;
}

GStrv pmon_built_in_names(const char *folder)
{
    g_autofree char *full = g_build_path("/", RESOURCE_DIR, folder, NULL);
    return g_resource_enumerate_children(resource(), full, 0, NULL);
}
