/* Building menus of any text. */
#pragma once

#include <gio/gio.h>

/* @text has no mnemonic. @target may be NULL. */
void pmon_menu_add(GMenu *menu, const char *text, const char *action, GVariant *target);
/* Both take @inner. */
void pmon_menu_add_submenu(GMenu *menu, const char *text, gpointer inner);
void pmon_menu_add_section(GMenu *menu, gpointer inner);
