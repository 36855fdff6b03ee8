#include "host/install.h"

#include <glib.h>

static char *read_own_path(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *pmon_own_executable(void)
{
    g_autofree char *path = read_own_path();
    return path && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? g_steal_pointer(&path) : NULL;
}

char *pmon_uninstalled_dir(void)
{
    g_autofree char *program = read_own_path();
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    /* The build writes this file and never installs it. */
    g_autofree char *marker = g_build_filename(folder, "perfmonitor-uninstalled", NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS) ? g_steal_pointer(&folder) : NULL;
}
