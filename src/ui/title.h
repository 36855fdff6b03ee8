/* What the window shows and how often, for its header. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_TITLE (pmon_title_get_type())
G_DECLARE_FINAL_TYPE(PmonTitle, pmon_title, PMON, TITLE, GtkBox)

GtkWidget *pmon_title_new(PmonScene *scene);
