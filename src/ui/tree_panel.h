/* The Bottleneck view's lower half: the verdict, and the tree with its open branch. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_TREE_PANEL (pmon_tree_panel_get_type())
G_DECLARE_FINAL_TYPE(PmonTreePanel, pmon_tree_panel, PMON, TREE_PANEL, GtkBox)

GtkWidget *pmon_tree_panel_new(PmonScene *scene);
