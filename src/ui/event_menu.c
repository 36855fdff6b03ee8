/* The event menu and the presets menu. */
#include <glib/gi18n-lib.h>

#include "catalog/presets.h"
#include "ui/window.h"

#define ITEMS_PER_MENU 24
#define MAX_COLUMNS_LISTED 480
#define MAX_USER_PRESETS_LISTED 24

static void add_event(GMenu *menu, const char *spec, const char *title, PmonVerdict verdict)
{
    const char *note = verdict.unlockable                 ? _("locked")
                       : verdict.status != PMON_STATUS_OK ? _("unavailable")
                                                          : NULL;
    g_autofree char *label = note ? g_strdup_printf("%s (%s)", title, note) : g_strdup(title);
    pmon_menu_add(menu, label, "win.event", g_variant_new_string(spec));
}

static void add_spec(PmonSession *session, GMenu *menu, const char *spec)
{
    g_autoptr(PmonMeasure) measure =
        pmon_catalog_resolve(session->catalog, pmon_session_core_type(session), spec);
    add_event(menu, measure->column.spec, measure->column.title,
              pmon_prober_spec(session->prober, spec));
}

static GMenu *recent_section(PmonWindow *self)
{
    GMenu *menu = g_menu_new();
    const char *present = pmon_window_target_spec(self);
    add_spec(self->session, menu, present);
    g_auto(GStrv) recent = pmon_settings_recent(self->session->settings);
    for (char **spec = recent; *spec; spec++) {
        if (!g_str_equal(*spec, present))
            add_spec(self->session, menu, *spec);
    }
    return menu;
}

static GMenu *families_section(PmonSession *session)
{
    GMenu *menu = g_menu_new();
    g_autoptr(GPtrArray) entries =
        pmon_catalog_list(session->catalog, pmon_session_core_type(session), TRUE);
    g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        GMenu *family = g_hash_table_lookup(families, entry->family);
        if (!family && g_hash_table_size(families) < ITEMS_PER_MENU) {
            family = g_menu_new();
            g_hash_table_insert(families, (gpointer)entry->family, family);
            pmon_menu_add_submenu(menu, entry->family, family);
        }
        /* The rest are in the browser. */
        if (family && g_menu_model_get_n_items(G_MENU_MODEL(family)) < ITEMS_PER_MENU)
            add_event(family, entry->spec, entry->title ? entry->title : entry->spec,
                      pmon_prober_entry(session->prober, entry));
    }
    return menu;
}

static GMenuModel *column_menu(const PmonRecording *file)
{
    GMenu *menu = g_menu_new(), *group = menu;
    guint count = MIN(file->n_columns, MAX_COLUMNS_LISTED);
    for (guint i = 0; i < count; i++) {
        if (count > ITEMS_PER_MENU && i % ITEMS_PER_MENU == 0) {
            g_autofree char *label = g_strconcat(file->columns[i].title, " …", NULL);
            pmon_menu_add_submenu(menu, label, group = g_menu_new());
        }
        pmon_menu_add(group, file->columns[i].title, "win.column", g_variant_new_int32(i));
    }
    return G_MENU_MODEL(menu);
}

GMenuModel *pmon_window_event_menu(PmonWindow *self)
{
    if (self->session->file)
        return column_menu(self->session->file);
    GMenu *menu = g_menu_new(), *more = g_menu_new();
    pmon_menu_add_section(menu, NULL, recent_section(self));
    pmon_menu_add_section(menu, NULL, families_section(self->session));
    pmon_menu_add(more, _("More Events…"), "win.browse", NULL);
    pmon_menu_add_section(menu, NULL, more);
    return G_MENU_MODEL(menu);
}

GMenuModel *pmon_window_presets_menu(PmonWindow *self)
{
    static const char *const automatic[PMON_GRAPHS] = {"", "", "", ""};
    PmonSession *session = self->session;
    GMenu *menu = g_menu_new(), *built_in = g_menu_new(), *own = g_menu_new(),
          *manage = g_menu_new();
    g_autoptr(GMenu) removal = g_menu_new();
    pmon_menu_add(built_in, _("Automatic"), "win.preset",
                  g_variant_new_strv(automatic, PMON_GRAPHS));
    g_autoptr(GPtrArray) presets = pmon_presets_load(session->catalog);
    for (guint i = 0;
         i < presets->len && g_menu_model_get_n_items(G_MENU_MODEL(own)) < MAX_USER_PRESETS_LISTED;
         i++) {
        const PmonPreset *preset = presets->pdata[i];
        if (preset->is_users) {
            pmon_menu_add(own, preset->name, "win.preset",
                          g_variant_new_strv((const char **)preset->specs, -1));
            pmon_menu_add(removal, preset->name, "win.remove-preset",
                          g_variant_new_string(preset->name));
            continue;
        }
        PmonVerdict verdict = pmon_prober_preset(session->prober, preset);
        if (verdict.status == PMON_STATUS_OK || verdict.unlockable)
            pmon_menu_add(built_in, preset->name, "win.built-in-preset",
                          g_variant_new_string(preset->name));
    }
    pmon_menu_add(manage, _("Save as Preset…"), "win.save-preset", NULL);
    if (g_menu_model_get_n_items(G_MENU_MODEL(removal)))
        pmon_menu_add_submenu(manage, _("Remove"), g_steal_pointer(&removal));
    pmon_menu_add_section(menu, NULL, built_in);
    pmon_menu_add_section(menu, NULL, own);
    pmon_menu_add_section(menu, NULL, manage);
    pmon_session_tell_problems(session);
    return G_MENU_MODEL(menu);
}
