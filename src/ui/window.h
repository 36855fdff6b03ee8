/* The main window. It only lays the views out, and holds their menus. */
#pragma once

#include "ui/scene.h"

#define PMON_TYPE_WINDOW (pmon_window_get_type())
G_DECLARE_FINAL_TYPE(PmonWindow, pmon_window, PMON, WINDOW, GtkApplicationWindow)

/* Takes @scene, and closes it when it is closed itself. */
GtkWindow *pmon_window_new(GtkApplication *application, PmonScene *scene);
