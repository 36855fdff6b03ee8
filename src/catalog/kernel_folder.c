#include "catalog/kernel_folder.h"

#include <glib/gi18n-lib.h>

#include "catalog/json_fields.h"
#include "catalog/models.h"
#include "model/error.h"
#include "model/text.h"

#define MAX_ID_LENGTH 200
#define MIDR_REVISION 0x00f0000f

enum { MAP_ID, MAP_VERSION, MAP_FOLDER, N_MAP_COLUMNS };

/* With or without the stepping. */
static gboolean matches_x86(const char *pattern, const PmonCoreType *type)
{
    g_autofree char *whole = g_strdup_printf("^(?:%s)$", pattern);
    g_autoptr(GRegex) regex =
        strlen(pattern) <= MAX_ID_LENGTH ? g_regex_new(whole, G_REGEX_CASELESS, 0, NULL) : NULL;
    const char *stepping = strrchr(type->id, '-');
    return regex && stepping &&
           (g_regex_match_full(regex, type->id, stepping - type->id, 0, 0, NULL, NULL) ||
            g_regex_match(regex, type->id, 0, NULL));
}

static gboolean matches_part(const char *id, const PmonCoreType *type, guint64 *midr)
{
    if (!pmon_text_number(id, midr))
        return matches_x86(id, type);
    g_autofree char *part =
        g_strdup_printf("arm-%X-%X", (guint)(*midr >> 24 & 0xff), (guint)(*midr >> 4 & 0xfff));
    return pmon_text_equal(part, type->id);
}

gboolean pmon_kernel_id_matches(const char *id, const PmonMachine *machine,
                                const PmonCoreType *type)
{
    guint64 least = 0, own = 0;
    if (!matches_part(id, type, &least))
        return FALSE;
    g_autofree char *text =
        pmon_host_read(machine->host, "/sys/devices/system/cpu/cpu%d/regs/identification/midr_el1",
                       pmon_cpus_at(type->cpus, 0));
    return !text || !pmon_text_number(text, &own) ||
           (own & MIDR_REVISION) >= (least & MIDR_REVISION);
}

/* The folder of the first line that is for @type; or with no @type, of one that ends in @name. */
static char *find_line(const char *map, const PmonCoreType *type, const char *name)
{
    g_auto(GStrv) lines = pmon_text_lines(map);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit_set(g_strdelimit(*line, "\"", ' '), ",;\t", -1);
        if (g_strv_length(cells) < N_MAP_COLUMNS || *cells[MAP_ID] == '#')
            continue;
        char *folder = g_strstrip(cells[MAP_FOLDER]), *slash = strrchr(folder, '/');
        /* Intel's own map has the same columns, and names files. */
        if (!*folder || strchr(folder, '.'))
            continue;
        if (type ? matches_part(g_strstrip(cells[MAP_ID]), type, &(guint64){0})
                 : g_str_equal(slash ? slash + 1 : folder, name))
            return g_strdup(folder);
    }
    return NULL;
}

char *pmon_kernel_map_choose(const char *map, const PmonCoreType *type)
{
    g_autofree char *folder = find_line(map, type, NULL);
    return folder ? g_path_get_basename(folder) : NULL;
}

static char *read_map(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, PMON_MAP_FILE, NULL);
    return pmon_text_load(path, PMON_KEY_FILE_LIMIT, NULL);
}

/* The architecture's folder, whose map names @folder; or NULL. Arm's lie under their makers'. */
static char *find_architecture(const char *folder)
{
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *grandparent = g_path_get_dirname(parent);
    const char *above[] = {parent, grandparent};
    for (guint i = 0; i < G_N_ELEMENTS(above); i++) {
        g_autofree char *map = read_map(above[i]);
        g_autofree char *listed = map ? find_line(map, NULL, name) : NULL;
        if (listed)
            return g_strdup(above[i]);
    }
    return NULL;
}

char *pmon_kernel_folder_of(const char *path)
{
    g_autofree char *whole = realpath(path, NULL);
    if (!whole)
        return NULL;
    g_autofree char *file_name = g_path_get_basename(whole);
    gboolean is_folder = g_file_test(whole, G_FILE_TEST_IS_DIR);
    /* Every one of Intel's own files has an underscore in its name, and none of the kernel's. */
    if (!is_folder && strchr(file_name, '_'))
        return NULL;
    g_autofree char *folder = is_folder ? g_strdup(whole) : g_path_get_dirname(whole);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *architecture = find_architecture(folder);
    g_autofree char *patterns = pmon_model_patterns("VendorLists", name);
    g_autofree char *own_map = read_map(folder);
    return architecture || (is_folder && patterns && !own_map) ? g_steal_pointer(&folder) : NULL;
}

GStrv pmon_kernel_folders_below(const char *path, const PmonMachine *machine)
{
    static const char *const places[] = {".",
                                         "x86",
                                         "arm64",
                                         "arch/x86",
                                         "arch/arm64",
                                         "pmu-events/arch/x86",
                                         "pmu-events/arch/arm64"};
    g_autofree char *top =
        pmon_text_ends(path, PMON_MAP_FILE) ? g_path_get_dirname(path) : g_strdup(path);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    gboolean is_kernels = FALSE;
    for (guint i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *architecture = g_build_filename(top, places[i], NULL);
        g_autofree char *map = read_map(architecture);
        if (!map || strcasestr(map, ".json"))
            continue;
        is_kernels = TRUE;
        for (guint t = 0; t < machine->types->len; t++) {
            g_autofree char *name = find_line(map, machine->types->pdata[t], NULL);
            g_autofree char *joined = name ? g_build_filename(architecture, name, NULL) : NULL;
            g_autofree char *folder = name ? g_canonicalize_filename(joined, NULL) : NULL;
            if (folder && g_file_test(folder, G_FILE_TEST_IS_DIR) &&
                !g_ptr_array_find_with_equal_func(folders, folder, g_str_equal, NULL))
                g_ptr_array_add(folders, g_steal_pointer(&folder));
        }
    }
    return is_kernels ? g_strdupv((char **)folders->pdata) : NULL;
}

/* Adds the objects of every JSON file in @folder. */
static gboolean read_objects(const char *folder, JsonArray *all, gsize *room, GError **error)
{
    g_auto(GStrv) names = pmon_list_folder(folder);
    for (char **name = names; *name; name++) {
        if (!pmon_text_ends(*name, ".json"))
            continue;
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *text = pmon_text_load(path, PMON_VENDOR_LIST_LIMIT, error);
        if (text && strlen(text) > *room)
            return pmon_fail(error, _("The files in %s are larger than %d MiB together."), folder,
                             PMON_VENDOR_LIST_LIMIT >> 20);
        g_autoptr(JsonNode) root = text ? pmon_json_parse_file(path, text, error) : NULL;
        if (!root)
            return FALSE;
        *room -= strlen(text);
        g_autoptr(GPtrArray) objects = pmon_json_objects(root);
        for (guint i = 0; i < objects->len; i++)
            json_array_add_object_element(all, json_object_ref(objects->pdata[i]));
    }
    return TRUE;
}

static void inherit_member(JsonObject *standard, const char *key, JsonNode *value, gpointer object)
{
    if (!pmon_json_member(object, key))
        json_object_set_member(object, key, json_node_copy(value));
}

/* Arm's objects name a standard one, and give only what differs. */
static void complete(JsonArray *objects, JsonArray *standards)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < json_array_get_length(standards); i++) {
        JsonObject *standard = json_array_get_object_element(standards, i);
        const char *name = pmon_json_text(standard, "EventName");
        g_hash_table_insert(
            by_name, g_ascii_strdown(*name ? name : pmon_json_text(standard, "MetricName"), -1),
            standard);
    }
    for (guint i = 0; i < json_array_get_length(objects); i++) {
        JsonObject *object = json_array_get_object_element(objects, i);
        const char *name = pmon_json_text(object, "ArchStdEvent");
        g_autofree char *lower = g_ascii_strdown(name, -1);
        JsonObject *standard = *name ? g_hash_table_lookup(by_name, lower) : NULL;
        if (standard)
            json_object_foreach_member(standard, inherit_member, object);
        else if (*name) /* so that it is listed, with what it lacks */
            json_object_set_string_member(
                object, pmon_json_member(object, "MetricExpr") ? "MetricName" : "EventName", name);
    }
}

char *pmon_kernel_folder_gather(const char *folder, GError **error)
{
    g_autofree char *architecture = find_architecture(folder);
    g_autoptr(JsonArray) objects = json_array_new();
    g_autoptr(JsonArray) standards = json_array_new();
    gsize room = PMON_VENDOR_LIST_LIMIT;
    if (!read_objects(folder, objects, &room, error) ||
        (architecture && !read_objects(architecture, standards, &room, error)))
        return NULL;
    complete(objects, standards);
    g_autofree char *name = g_filename_display_basename(folder);
    g_autofree char *map = architecture ? read_map(architecture) : NULL;
    JsonObject *gathered = json_object_new();
    json_object_set_string_member(gathered, PMON_KERNEL_FOLDER_KEY, name);
    json_object_set_string_member(gathered, PMON_KERNEL_MAP_KEY, map ? map : "");
    json_object_set_array_member(gathered, "Events", g_steal_pointer(&objects));
    g_autoptr(JsonNode) root = json_node_new(JSON_NODE_OBJECT);
    json_node_take_object(root, gathered);
    return json_to_string(root, FALSE);
}
