#include "catalog/presets.h"

#include <glib/gi18n-lib.h>

#include "catalog/models.h"
#include "model/error.h"
#include "model/printable.h"

#define FILE_NAME "presets.ini"
#define MAX_NAME_LENGTH 60

static void preset_free(gpointer data)
{
    PmonPreset *preset = data;
    g_free(preset->name);
    g_strfreev(preset->specs);
    g_free(preset);
}

static void add_preset(GPtrArray *presets, const char *name, gboolean is_users, GStrv specs,
                       guint n_own)
{
    PmonPreset *preset = g_new(PmonPreset, 1);
    *preset = (PmonPreset){g_strdup(name), is_users, specs, n_own};
    g_ptr_array_add(presets, preset);
}

static PmonKeyFile *load_users(const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) ? pmon_key_file_load(path, error)
                                                 : pmon_key_file_parse(path, "", error);
}

static void add_users(PmonUserFiles *user, const PmonKeyFile *file, const char *group,
                      GPtrArray *presets)
{
    g_auto(GStrv) specs = g_new0(char *, PMON_GRAPHS + 1);
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        g_autofree char *key = g_strdup_printf("Graph%u", i + 1);
        specs[i] = pmon_key_file_get(file, group, key);
        if (!specs[i]) {
            g_autofree char *place = pmon_key_file_place(file, group, NULL);
            pmon_user_files_report(user, _("%s: this preset has no %s."), place, key);
            return;
        }
    }
    add_preset(presets, group, TRUE, g_steal_pointer(&specs), PMON_GRAPHS);
}

static void add_built_in(const PmonKeyFile *file, const char *group, const char *title,
                         GPtrArray *presets)
{
    gsize n_own = 0;
    g_auto(GStrv) own = g_key_file_get_string_list(file->keys, group, "Events", &n_own, NULL);
    g_auto(GStrv) spare = g_key_file_get_string_list(file->keys, group, "Spare", NULL, NULL);
    g_autoptr(GStrvBuilder) specs = g_strv_builder_new();
    g_strv_builder_addv(specs, (const char **)own);
    if (spare)
        g_strv_builder_addv(specs, (const char **)spare);
    add_preset(presets, title, FALSE, g_strv_builder_end(specs), n_own);
}

GPtrArray *pmon_presets_new(void)
{
    return g_ptr_array_new_with_free_func(preset_free);
}

GPtrArray *pmon_presets_load(PmonCatalog *catalog)
{
    GPtrArray *presets = pmon_presets_new();
    g_autoptr(PmonKeyFile) built_in = pmon_built_in_file(FILE_NAME);
    g_auto(GStrv) groups = g_key_file_get_groups(built_in->keys, NULL);
    for (char **group = groups; *group; group++) {
        g_autofree char *title = pmon_key_file_get(built_in, *group, "Title");
        if (title)
            add_built_in(built_in, *group, _(title), presets);
    }

    PmonUserFiles *user = pmon_catalog_user_files(catalog);
    g_autofree char *path = g_build_filename(user->folder, FILE_NAME, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(PmonKeyFile) file = load_users(path, &error);
    if (!file) {
        pmon_user_files_report(user, "%s", error->message);
        return presets;
    }
    g_auto(GStrv) names = g_key_file_get_groups(file->keys, NULL);
    for (char **name = names; *name; name++)
        add_users(user, file, *name, presets);
    return presets;
}

gboolean pmon_presets_save(PmonCatalog *catalog, const char *name, const char *const *specs,
                           GError **error)
{
    g_autofree char *group = g_strstrip(g_strdup(name));
    if (!*group || !pmon_is_printable(group) || strpbrk(group, "[]") ||
        g_utf8_strlen(group, -1) > MAX_NAME_LENGTH)
        return pmon_fail(error, _("A preset's name has 1 to %d characters and no square brackets."),
                         MAX_NAME_LENGTH);
    PmonUserFiles *user = pmon_catalog_user_files(catalog);
    g_autofree char *path = g_build_filename(user->folder, FILE_NAME, NULL);
    g_autoptr(PmonKeyFile) file = load_users(path, error);
    if (!file)
        return FALSE;
    if (!specs)
        g_key_file_remove_group(file->keys, group, NULL);
    for (guint i = 0; specs && i < PMON_GRAPHS; i++) {
        g_autofree char *key = g_strdup_printf("Graph%u", i + 1);
        pmon_key_file_set(file, group, key, specs[i]);
    }
    return pmon_user_files_make_folder(user, error) && pmon_key_file_save(file, path, 0644, error);
}

static GStrv built_in_list(const char *group, const PmonTarget *target)
{
    g_autoptr(PmonKeyFile) file = pmon_built_in_file(FILE_NAME);
    const char *key = target->cgroup                     ? "Cgroup"
                      : target->kind == PMON_TARGET_CPUS ? "Cpus"
                                                         : "Program";
    return g_key_file_get_string_list(file->keys, group, key, NULL, NULL);
}

GStrv pmon_first_run_specs(const PmonTarget *target)
{
    return built_in_list("First run", target);
}

GStrv pmon_served_specs(const PmonTarget *target)
{
    return built_in_list("Served", target);
}
