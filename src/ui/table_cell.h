/* One cell of a table: a line of text, over a bar if it is a share. */
#pragma once

#include <gtk/gtk.h>

#include "ui/table_model.h"

#define PMON_TYPE_TABLE_CELL (pmon_table_cell_get_type())
G_DECLARE_FINAL_TYPE(PmonTableCell, pmon_table_cell, PMON, TABLE_CELL, GtkWidget)

GtkWidget *pmon_table_cell_new(PmonTableKind kind);
/* Takes @text. */
void pmon_table_cell_set(PmonTableCell *self, char *text, double number);
/* What a column needs at least, in the font of @widget. */
int pmon_table_cell_width(GtkWidget *widget, PmonTableKind kind, const char *title);
