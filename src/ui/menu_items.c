#include "ui/menu_items.h"

#include "model/text.h"

#define MAX_LABEL_CHARACTERS 57

/* An underscore in a label would be a mnemonic. */
static char *as_label(const char *text)
{
    g_autofree char *shortened = pmon_text_shorten(text, MAX_LABEL_CHARACTERS);
    GString *label = g_string_new(shortened);
    g_string_replace(label, "_", "__", 0);
    return g_string_free(label, FALSE);
}

void pmon_menu_add(GMenu *menu, const char *text, const char *action, GVariant *target)
{
    g_autofree char *label = as_label(text);
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

void pmon_menu_add_submenu(GMenu *menu, const char *text, gpointer inner)
{
    g_autofree char *label = as_label(text);
    g_menu_append_submenu(menu, label, inner);
    g_object_unref(inner);
}

void pmon_menu_add_section(GMenu *menu, gpointer inner)
{
    g_menu_append_section(menu, NULL, inner);
    g_object_unref(inner);
}
