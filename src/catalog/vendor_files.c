#include "catalog/vendor_files.h"

#include <glib/gi18n-lib.h>

#include "catalog/json_fields.h"
#include "catalog/kernel_folder.h"
#include "model/error.h"
#include "model/text.h"

#define METRICS "_metrics"

static void file_free(gpointer data)
{
    PmonVendorFile *file = data;
    g_free(file->path);
    g_free(file->text);
    g_free(file);
}

/* Takes @text, which is NULL after a failure. */
static gboolean add(GPtrArray *files, const char *path, char *text)
{
    if (text)
        g_ptr_array_add(files, g_memdup2(&(PmonVendorFile){.path = g_strdup(path), .text = text},
                                         sizeof(PmonVendorFile)));
    return text != NULL;
}

static gboolean add_file(GPtrArray *files, const char *path, GError **error)
{
    return add(files, path, pmon_text_load(path, PMON_VENDOR_LIST_LIMIT, error));
}

/* X_metrics.json goes with X_core.json, and X_metrics_Y_core.json with X_Y_core.json. */
static gboolean add_companions(GPtrArray *files, const char *path, GError **error)
{
    static const char *const places[] = {".", "../events", "../../events"};
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    char *rest = strcasestr(name, METRICS);
    if (!rest)
        return TRUE;
    *rest = '\0';
    rest += strlen(METRICS);
    const char *endings[] = {pmon_text_ends(rest, "_core.json") ? rest : "_core.json",
                             "_uncore.json", "_uncore_experimental.json", "_retire_latency.json"};
    for (guint i = 0; i < G_N_ELEMENTS(endings); i++) {
        for (guint place = 0; place < G_N_ELEMENTS(places); place++) {
            g_autofree char *file_name = g_strconcat(name, endings[i], NULL);
            g_autofree char *other =
                g_build_filename(folder, place ? places[place] : "", file_name, NULL);
            if (!g_file_test(other, G_FILE_TEST_EXISTS))
                continue;
            if (!add_file(files, other, error))
                return FALSE;
            break;
        }
    }
    return TRUE;
}

static gboolean add_all(GPtrArray *files, const char *path, const PmonMachine *machine,
                        GError **error)
{
    g_autofree char *folder = pmon_kernel_folder_of(path);
    if (folder)
        return add(files, folder, pmon_kernel_folder_gather(folder, error));
    g_auto(GStrv) folders = machine ? pmon_kernel_folders_below(path, machine) : NULL;
    if (folders && !*folders)
        return pmon_fail(error, _("%s has no folder for this processor (%s)."), path,
                         ((const PmonCoreType *)machine->types->pdata[0])->id);
    for (char **each = folders; each && *each; each++) {
        if (!add(files, *each, pmon_kernel_folder_gather(*each, error)))
            return FALSE;
    }
    if (folders)
        return TRUE;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return pmon_fail(error,
                         _("%s is a folder, and nothing says which processor it is for. Name one "
                           "of Intel's files; or one of the kernel's folders, under its own name."),
                         path);
    return add_file(files, path, error) && add_companions(files, path, error);
}

GPtrArray *pmon_vendor_files_read(const char *path, const PmonMachine *machine, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_free);
    return add_all(files, path, machine, error) ? g_steal_pointer(&files) : NULL;
}
