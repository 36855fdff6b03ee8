/* Opening, saving and exporting. Each asks for the file first. */
#pragma once

#include "ui/plots.h"

void pmon_open_recording(GtkWindow *window, PmonScene *scene);
/* With @selection_only there must be a selection. */
void pmon_save_recording(GtkWindow *window, PmonScene *scene, gboolean selection_only);
void pmon_export_picture(GtkWindow *window, PmonScene *scene, PmonPlots *plots);
