#include "host/host.h"

#include <stdlib.h>
#include <string.h>

PmonHost *pmon_host_new(const char *root, PmonKernel *kernel)
{
    PmonHost *host = g_new0(PmonHost, 1);
    host->root = root ? g_canonicalize_filename(root, NULL) : g_strdup("");
    if (g_str_equal(host->root, "/"))
        host->root[0] = '\0';
    host->kernel = kernel ? kernel : pmon_kernel_real();
    return host;
}

void pmon_host_free(PmonHost *host)
{
    g_free(host->root);
    g_free(host);
}

void pmon_host_set_opener(PmonHost *host, PmonOpener *opener)
{
    g_atomic_pointer_set(&host->opener, opener);
}

G_GNUC_PRINTF(2, 0)
static char *rooted(const PmonHost *host, const char *format, va_list args)
{
    g_autofree char *path = g_strdup_vprintf(format, args);
    return g_strconcat(host->root, path, NULL);
}

#define ROOTED_PATH(path)                                                                          \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    g_autofree char *path = rooted(host, format, args);                                            \
    va_end(args)

char *pmon_host_path(const PmonHost *host, const char *format, ...)
{
    ROOTED_PATH(path);
    return g_steal_pointer(&path);
}

static char *read_text(const PmonHost *host, const char *path)
{
    /* A described machine's tree may hold anything, and a named pipe would never answer. */
    if (*host->root && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_utf8_make_valid(g_strstrip(text), -1)
                                                        : NULL;
}

char *pmon_host_read(const PmonHost *host, const char *format, ...)
{
    ROOTED_PATH(path);
    return read_text(host, path);
}

gint64 pmon_host_read_number(const PmonHost *host, gint64 fallback, const char *format, ...)
{
    ROOTED_PATH(path);
    g_autofree char *text = read_text(host, path);
    gint64 number;
    return text && g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL)
               ? number
               : fallback;
}

static int compare_names(gconstpointer left, gconstpointer right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

GStrv pmon_list_folder(const char *path)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

GStrv pmon_host_list(const PmonHost *host, const char *format, ...)
{
    ROOTED_PATH(path);
    return pmon_list_folder(path);
}
