#include "catalog/vendor_lists.h"

#include <glib/gi18n-lib.h>

#include "catalog/kernel_folder.h"
#include "catalog/models.h"
#include "catalog/vendor_files.h"
#include "model/error.h"
#include "model/text.h"

struct PmonVendorLists {
    const PmonMachine *machine;
    PmonUserFiles *user;
    GArray *loaded;
    gboolean has_read_config;
};

enum { MAP_MODEL, MAP_PATH, MAP_KIND, MAP_ROLE, N_MAP_COLUMNS };

static void loaded_clear(gpointer data)
{
    pmon_vendor_list_free(((PmonLoadedList *)data)->list);
}

PmonVendorLists *pmon_vendor_lists_new(const PmonMachine *machine, PmonUserFiles *user)
{
    PmonVendorLists *lists = g_new(PmonVendorLists, 1);
    *lists = (PmonVendorLists){.machine = machine,
                               .user = user,
                               .loaded = g_array_new(FALSE, FALSE, sizeof(PmonLoadedList))};
    g_array_set_clear_func(lists->loaded, loaded_clear);
    return lists;
}

void pmon_vendor_lists_free(PmonVendorLists *lists)
{
    g_array_unref(lists->loaded);
    g_free(lists);
}

static guint64 types_matching(const PmonMachine *machine, const char *patterns)
{
    guint64 types = 0;
    for (guint i = 0; i < MIN(machine->types->len, 64); i++)
        types |= (guint64)pmon_model_matches(patterns, machine->types->pdata[i]) << i;
    return types;
}

/* Picks our columns out of a line. A line of headings says where they are from then on. */
static void pick_columns(GStrv cells, guint places[N_MAP_COLUMNS],
                         const char *fields[N_MAP_COLUMNS])
{
    static const char *const headings[] = {"Family-model", "Filename", "EventType",
                                           "Core Role Name"};
    guint n_cells = g_strv_length(cells);
    for (guint column = 0; column < N_MAP_COLUMNS; column++) {
        for (guint i = 0; i < n_cells; i++) {
            if (pmon_text_equal(g_strstrip(cells[i]), headings[column]))
                places[column] = i;
        }
        fields[column] = places[column] < n_cells ? cells[places[column]] : "";
    }
}

static guint64 types_of_line(const PmonMachine *machine, const char *const *fields)
{
    const char *model = fields[MAP_MODEL], *role = fields[MAP_ROLE];
    /* With its efficiency cores turned off, a hybrid processor calls its one PMU "cpu". */
    g_autofree char *patterns =
        pmon_text_equal(role, "Core")   ? g_strdup_printf("%s@cpu_core;%s@cpu", model, model)
        : pmon_text_equal(role, "Atom") ? g_strconcat(model, "@cpu_atom", NULL)
        : *role                         ? g_strconcat(model, "@cpu_lowpower", NULL)
                                        : g_strdup(model);
    return types_matching(machine, patterns);
}

/* Maps each event list's path, as the map file gives it, to the core types here that it is for. */
static GHashTable *read_mapfile(PmonVendorLists *lists, const char *folder)
{
    static const char *const kinds[] = {
        "core", "hybridcore", "uncore", "uncore experimental", "metrics", "retire latency", NULL};
    GHashTable *map = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = g_build_filename(folder, PMON_MAP_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return map;
    g_autoptr(GError) error = NULL;
    g_autofree char *text = pmon_text_load(path, PMON_KEY_FILE_LIMIT, &error);
    g_auto(GStrv) lines = pmon_text_lines(text ? text : "");
    guint places[N_MAP_COLUMNS] = {0, 2, 3, 6};
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit_set(g_strdelimit(*line, "\"", ' '), ",;\t|", -1);
        const char *fields[N_MAP_COLUMNS];
        pick_columns(cells, places, fields);
        if (!pmon_text_find((char **)kinds, fields[MAP_KIND]))
            continue;
        gsize types = GPOINTER_TO_SIZE(g_hash_table_lookup(map, fields[MAP_PATH])) |
                      types_of_line(lists->machine, fields);
        g_hash_table_insert(map, g_strdup(fields[MAP_PATH]), GSIZE_TO_POINTER(types));
    }
    if (error)
        pmon_user_files_report(lists->user, "%s", error->message);
    else if (!g_hash_table_size(map))
        pmon_user_files_report(
            lists->user, _("%s names no event list. Use the file from Intel's repository."), path);
    return map;
}

static guint64 types_of_name(const PmonMachine *machine, const char *name, gboolean *is_known)
{
    g_autofree char *patterns = pmon_model_patterns("VendorLists", name);
    *is_known = patterns != NULL;
    return patterns ? types_matching(machine, patterns) : 0;
}

static guint64 types_of_kernels(const PmonMachine *machine, const PmonVendorList *list)
{
    if (!*list->kernel_map)
        return types_of_name(machine, list->kernel_folder, &(gboolean){0});
    guint64 types = 0;
    for (guint i = 0; i < MIN(machine->types->len, 64); i++) {
        g_autofree char *folder =
            pmon_kernel_map_choose(list->kernel_map, machine->types->pdata[i]);
        types |= (guint64)!g_strcmp0(folder, list->kernel_folder) << i;
    }
    return types;
}

/* A list does not say which processor it is for; its file name does, through Intel's map file if
 * one is near, else through our own table. A name that neither knows is taken on trust. */
static guint64 types_of_list(PmonVendorLists *lists, const PmonVendorList *list)
{
    if (list->kernel_folder)
        return types_of_kernels(lists->machine, list);
    g_autofree char *folder = g_path_get_dirname(list->path);
    g_autofree char *repository = g_build_filename(folder, "..", "..", NULL);
    g_autofree char *suffix = g_strconcat("/", list->file_name, NULL);
    const char *folders[] = {folder, repository};
    for (guint i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autoptr(GHashTable) map = read_mapfile(lists, folders[i]);
        GHashTableIter iter;
        g_hash_table_iter_init(&iter, map);
        for (gpointer path, types; g_hash_table_iter_next(&iter, &path, &types);) {
            if (pmon_text_ends(path, suffix))
                return GPOINTER_TO_SIZE(types);
        }
    }
    g_autoptr(GString) stem = g_string_new(list->file_name);
    g_string_replace(stem, "_metrics_", "_", 1);
    for (char *end; (end = strrchr(stem->str, '_'));) {
        *end = '\0';
        gboolean is_known;
        guint64 types = types_of_name(lists->machine, stem->str, &is_known);
        if (is_known)
            return types;
    }
    gboolean is_known = FALSE;
    guint64 types = list->processor ? types_of_name(lists->machine, list->processor, &is_known) : 0;
    if (is_known)
        return types;
    if (list->metrics->len && ((PmonVendorMetric *)list->metrics->pdata[0])->events)
        pmon_user_files_report(lists->user,
                               _("Nothing says which processor %s is for, so it is taken on trust. "
                                 "Keep Intel's name for the file."),
                               list->file_name);
    /* Metrics in the kernel's format only name their events. */
    gboolean has_no_codes = !list->events->len && list->metrics->len &&
                            !((PmonVendorMetric *)list->metrics->pdata[0])->events;
    return types_matching(lists->machine, has_no_codes ? "*" : "GenuineIntel-*");
}

/* Takes @list, in place of an earlier one from the same path. */
static void keep(PmonVendorLists *lists, PmonVendorList *list, guint64 types)
{
    for (guint i = 0; i < lists->loaded->len; i++) {
        if (g_str_equal(g_array_index(lists->loaded, PmonLoadedList, i).list->path, list->path))
            g_array_remove_index(lists->loaded, i);
    }
    PmonLoadedList loaded = {list, types};
    g_array_append_val(lists->loaded, loaded);
}

static PmonVendorList *load_or_report(PmonVendorLists *lists, const char *path)
{
    g_autoptr(GError) error = NULL;
    PmonVendorList *list = pmon_vendor_list_load(path, &error);
    if (!list)
        pmon_user_files_report(lists->user, "%s", error->message);
    return list;
}

static gint compare_paths(gconstpointer left, gconstpointer right)
{
    return strcmp(left, right);
}

/* FALSE if it gives no list for this machine. */
static gboolean read_repository(PmonVendorLists *lists, const char *folder)
{
    gboolean has_any = FALSE;
    g_autoptr(GHashTable) map = read_mapfile(lists, folder);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(map), compare_paths);
    for (GList *item = paths; item; item = item->next) {
        gsize types = GPOINTER_TO_SIZE(g_hash_table_lookup(map, item->data));
        g_autofree char *name = g_path_get_basename(item->data);
        g_autofree char *nested = g_build_filename(folder, item->data, NULL);
        g_autofree char *flat = g_build_filename(folder, name, NULL);
        const char *path = g_file_test(nested, G_FILE_TEST_EXISTS) ? nested : flat;
        PmonVendorList *list =
            types && g_file_test(path, G_FILE_TEST_EXISTS) ? load_or_report(lists, path) : NULL;
        if (list)
            keep(lists, list, types);
        has_any |= list != NULL;
    }
    return has_any;
}

/* FALSE if @path is neither the kernel's tree nor one of its folders. */
static gboolean read_kernels(PmonVendorLists *lists, const char *path)
{
    g_autofree char *own = pmon_kernel_folder_of(path);
    g_auto(GStrv) below = own ? NULL : pmon_kernel_folders_below(path, lists->machine);
    for (char **folder = own ? (char *[]){own, NULL} : below; folder && *folder; folder++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text = pmon_kernel_folder_gather(*folder, &error);
        PmonVendorList *list = text ? pmon_vendor_list_parse(*folder, text, &error) : NULL;
        if (list)
            keep(lists, list, types_of_list(lists, list));
        else
            pmon_user_files_report(lists->user, "%s", error->message);
    }
    return own || below;
}

const GArray *pmon_vendor_lists_all(PmonVendorLists *lists)
{
    if (lists->has_read_config)
        return lists->loaded;
    lists->has_read_config = TRUE;
    const char *config_dir = lists->user->folder;
    read_repository(lists, config_dir);
    g_auto(GStrv) names = pmon_list_folder(config_dir);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(config_dir, *name, NULL);
        PmonVendorList *list = pmon_text_ends(*name, ".json") ? load_or_report(lists, path) : NULL;
        if (list)
            keep(lists, list, types_of_list(lists, list));
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) && !read_kernels(lists, path))
            read_repository(lists, path);
    }
    return lists->loaded;
}

PmonVerdict pmon_loaded_list_fits(const PmonLoadedList *loaded, const PmonCoreType *type)
{
    if (loaded->types >> type->index & 1)
        return PMON_VERDICT_OK;
    if (loaded->types)
        return pmon_verdict(PMON_REASON_LIST_FOR_OTHER_TYPE, loaded->list->file_name,
                            pmon_core_pmu_name(type));
    return pmon_verdict(PMON_REASON_LIST_FOR_OTHER_PROCESSOR, loaded->list->file_name, type->id);
}

static gboolean store(PmonVendorLists *lists, PmonVendorList *list, const char *text,
                      GError **error)
{
    g_free(list->path);
    list->path = g_strconcat(lists->user->folder, "/", list->file_name,
                             pmon_text_ends(list->file_name, ".json") ? "" : ".json", NULL);
    return pmon_user_files_make_folder(lists->user, error) &&
           g_file_set_contents(list->path, text, -1, error);
}

/* Another processor's events can still be encoded, but its metrics are of no use. */
static gboolean add_file(PmonVendorLists *lists, const PmonVendorFile *file, gboolean keeps_copy,
                         GError **error)
{
    g_autoptr(PmonVendorList) list = pmon_vendor_list_parse(file->path, file->text, error);
    if (!list)
        return FALSE;
    guint64 types = types_of_list(lists, list);
    const char *misfit =
        types ? NULL
              : pmon_reason_text(
                    pmon_loaded_list_fits(&(PmonLoadedList){list}, lists->machine->types->pdata[0])
                        .reason);
    if (misfit && (list->metrics->len || list->kernel_folder))
        return pmon_fail(error, "%s", misfit);
    if (keeps_copy && !store(lists, list, file->text, error))
        return FALSE;
    if (misfit)
        pmon_user_files_report(lists->user, "%s", misfit);
    keep(lists, g_steal_pointer(&list), types);
    return TRUE;
}

static gboolean is_intels_repository(const char *path)
{
    g_autofree char *map_path = g_build_filename(path, PMON_MAP_FILE, NULL);
    g_autofree char *map = pmon_text_load(map_path, PMON_KEY_FILE_LIMIT, NULL);
    return map && strcasestr(map, ".json");
}

static gboolean add_files(PmonVendorLists *lists, const char *path, gboolean keeps_copies,
                          GError **error)
{
    if (!keeps_copies && is_intels_repository(path)) {
        return read_repository(lists, path) ||
               pmon_fail(error, _("%s has no file for this processor (%s)."), path,
                         ((const PmonCoreType *)lists->machine->types->pdata[0])->id);
    }
    g_autoptr(GPtrArray) files = pmon_vendor_files_read(path, lists->machine, error);
    for (guint i = 0; files && i < files->len; i++) {
        if (!add_file(lists, files->pdata[i], keeps_copies, error))
            return FALSE;
    }
    return files != NULL;
}

gboolean pmon_vendor_lists_add(PmonVendorLists *lists, const char *path, GError **error)
{
    return add_files(lists, path, FALSE, error);
}

gboolean pmon_vendor_lists_import(PmonVendorLists *lists, const char *path, GError **error)
{
    return add_files(lists, path, TRUE, error);
}
