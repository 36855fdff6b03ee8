#include "ui/event_menu.h"

#include <glib/gi18n-lib.h>

#include "ui/menu_items.h"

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

static void add_spec(PmonOffer *offer, GMenu *menu, const char *spec)
{
    g_auto(PmonColumn) column = {0};
    pmon_offer_describe(offer, spec, &column);
    add_event(menu, column.spec, column.title, column.verdict);
}

static GMenu *recent_section(PmonScene *scene, const char *present)
{
    GMenu *menu = g_menu_new();
    add_spec(pmon_scene_offer(scene), menu, present);
    g_auto(GStrv) recent =
        pmon_settings_recent(pmon_controls_watched(pmon_scene_controls(scene))->settings);
    for (char **spec = recent; *spec; spec++) {
        if (!g_str_equal(*spec, present))
            add_spec(pmon_scene_offer(scene), menu, *spec);
    }
    return menu;
}

static GMenu *families_section(PmonOffer *offer)
{
    GMenu *menu = g_menu_new();
    g_autoptr(GPtrArray) entries = pmon_offer_list(offer, TRUE);
    g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const PmonEntry *entry = entries->pdata[i];
        PmonVerdict verdict = pmon_offer_check_entry(offer, entry);
        if (verdict.reason && (verdict.reason->code == PMON_REASON_NEEDS_CGROUP ||
                               verdict.reason->code == PMON_REASON_NEEDS_PROCESS))
            continue;
        GMenu *family = g_hash_table_lookup(families, entry->family);
        if (!family && g_hash_table_size(families) < ITEMS_PER_MENU) {
            family = g_menu_new();
            g_hash_table_insert(families, (gpointer)entry->family, family);
            pmon_menu_add_submenu(menu, entry->family, family);
        }
        /* The rest are in the browser. */
        if (family && g_menu_model_get_n_items(G_MENU_MODEL(family)) < ITEMS_PER_MENU)
            add_event(family, entry->spec, entry->title ? entry->title : entry->spec, verdict);
    }
    return menu;
}

static GMenuModel *column_menu(const PmonSchema *schema)
{
    GMenu *menu = g_menu_new(), *group = menu;
    guint count = MIN(schema->n_columns, MAX_COLUMNS_LISTED);
    for (guint i = 0; i < count; i++) {
        if (count > ITEMS_PER_MENU && i % ITEMS_PER_MENU == 0) {
            g_autofree char *label = g_strconcat(schema->columns[i].title, " …", NULL);
            pmon_menu_add_submenu(menu, label, group = g_menu_new());
        }
        pmon_menu_add(group, schema->columns[i].title, "win.column", g_variant_new_int32(i));
    }
    return G_MENU_MODEL(menu);
}

GMenuModel *pmon_event_menu_new(PmonScene *scene, guint column)
{
    const PmonSchema *schema = pmon_scene_schema(scene);
    if (!pmon_scene_offer(scene))
        return column_menu(schema);
    GMenu *menu = g_menu_new(), *more = g_menu_new();
    pmon_menu_add_section(menu, recent_section(scene, schema->columns[column].spec));
    pmon_menu_add_section(menu, families_section(pmon_scene_offer(scene)));
    pmon_menu_add(more, _("More Events…"), "win.browse", NULL);
    pmon_menu_add_section(menu, more);
    return G_MENU_MODEL(menu);
}

GMenuModel *pmon_presets_menu_new(PmonScene *scene)
{
    static const char *const automatic[PMON_GRAPHS] = {"", "", "", ""};
    GMenu *menu = g_menu_new(), *built_in = g_menu_new(), *own = g_menu_new(),
          *manage = g_menu_new();
    g_autoptr(GMenu) removal = g_menu_new();
    pmon_menu_add(built_in, _("Automatic"), "win.preset",
                  g_variant_new_strv(automatic, PMON_GRAPHS));
    g_autoptr(GPtrArray) presets = pmon_offer_presets(pmon_scene_offer(scene));
    for (guint i = 0;
         i < presets->len && g_menu_model_get_n_items(G_MENU_MODEL(own)) < MAX_USER_PRESETS_LISTED;
         i++) {
        const PmonPreset *preset = presets->pdata[i];
        if (preset->is_users) {
            pmon_menu_add(own, preset->name, "win.preset",
                          g_variant_new_strv((const char **)preset->specs, -1));
            pmon_menu_add(removal, preset->name, "win.remove-preset",
                          g_variant_new_string(preset->name));
        } else {
            pmon_menu_add(built_in, preset->name, "win.built-in-preset",
                          g_variant_new_string(preset->name));
        }
    }
    pmon_menu_add(manage, _("Save as Preset…"), "win.save-preset", NULL);
    if (g_menu_model_get_n_items(G_MENU_MODEL(removal)))
        pmon_menu_add_submenu(manage, _("Remove"), g_steal_pointer(&removal));
    pmon_menu_add_section(menu, built_in);
    pmon_menu_add_section(menu, own);
    pmon_menu_add_section(menu, manage);
    pmon_controls_tell_problems(pmon_scene_controls(scene));
    return G_MENU_MODEL(menu);
}
