/* One node of the top-down tree: its name, a bar, its share, and what qualifies that. */
#pragma once

#include <gtk/gtk.h>

#include "dataset/diagnosis.h"

#define PMON_TYPE_NODE_ROW (pmon_node_row_get_type())
G_DECLARE_FINAL_TYPE(PmonNodeRow, pmon_node_row, PMON, NODE_ROW, GtkListBoxRow)

GtkWidget *pmon_node_row_new(void);
/* @end is the node whose branch is open. */
void pmon_node_row_show(PmonNodeRow *self, const PmonDiagnosis *diagnosis, int index, int end);
