/* Opening, saving and exporting. Each asks for the file first. */
#pragma once

#include "ui/plots.h"

#define PMON_EXPORT_SCALE 2 /* pixels of a PNG for each logical one */

/* By the date and time. */
char *pmon_suggest_file_name(const char *extension);
void pmon_open_recording(GtkWindow *window, PmonScene *scene);
void pmon_choose_baseline(GtkWindow *window, PmonScene *scene);
/* With @selection_only there must be a selection. */
void pmon_save_recording(GtkWindow *window, PmonScene *scene, gboolean selection_only);
void pmon_export_picture(GtkWindow *window, PmonScene *scene, PmonPlots *plots);
