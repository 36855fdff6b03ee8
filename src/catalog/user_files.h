/* The folder of the user's metrics, event lists and presets, and what is wrong in them. */
#pragma once

#include <glib.h>

typedef struct {
    char *folder;
    GQueue problems; /* sentences that the user has yet to hear */
} PmonUserFiles;

/* A NULL @folder is the usual one. */
void pmon_user_files_init(PmonUserFiles *files, const char *folder);
void pmon_user_files_clear(PmonUserFiles *files);
void pmon_user_files_report(PmonUserFiles *files, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean pmon_user_files_make_folder(const PmonUserFiles *files, GError **error);
