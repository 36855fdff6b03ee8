/* A table with headings, share bars, sorting, search and copying. Its order, its search and the
 * rows that are chosen outlast a new filling. */
#pragma once

#include <gtk/gtk.h>

#include "ui/table_model.h"

#define PMON_TYPE_TABLE (pmon_table_get_type())
G_DECLARE_FINAL_TYPE(PmonTable, pmon_table, PMON, TABLE, GtkWidget)

/* Signals:
 *   "chosen"     the user has chosen other rows
 *   "activated"  Enter or a double click, on pmon_table_current() */

/* Borrows @columns. It is sorted by the first. */
PmonTable *pmon_table_new(const char *name, const PmonTableColumn *columns);
/* Empties the table. Add rows to what it returns, and then call pmon_table_show(). */
PmonTableModel *pmon_table_refill(PmonTable *self);
/* @if_empty says why there are no rows. */
void pmon_table_show(PmonTable *self, const char *if_empty);
/* NULL leaves the column out. */
void pmon_table_set_title(PmonTable *self, guint column, const char *title);
/* As a first click on its heading does. */
void pmon_table_sort(PmonTable *self, guint column);
void pmon_table_search(PmonTable *self, const char *text);

/* The keys of the chosen rows, also of those that are not listed at present; borrowed. */
GHashTable *pmon_table_chosen(PmonTable *self);
/* Chooses that row alone, or with NULL none, and brings it into view. No signal tells of it. */
void pmon_table_choose(PmonTable *self, const char *key);
/* The index of the first row that is listed and chosen, or else of the first that is listed; or -1.
 */
int pmon_table_current(PmonTable *self);
/* The headings and the chosen rows, or all that are listed, to the clipboard. */
void pmon_table_copy(PmonTable *self, gboolean only_chosen);
