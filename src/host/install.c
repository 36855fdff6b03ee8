#include "host/install.h"

#include <glib.h>

char *pmon_uninstalled_dir(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    /* The build writes this file and never installs it. */
    g_autofree char *marker = g_build_filename(folder, "perfmonitor-uninstalled", NULL);
    return g_file_test(marker, G_FILE_TEST_EXISTS) ? g_steal_pointer(&folder) : NULL;
}
