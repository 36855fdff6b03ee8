/* A GKeyFile as people type it: names in any letter case, and errors that give the line. */
#pragma once

#include <glib.h>

#define PMON_KEY_FILE_LIMIT (1 << 20)

typedef struct {
    GKeyFile *keys;
    char *path;
    GStrv lines;
} PmonKeyFile;

/* @path is for messages only. */
PmonKeyFile *pmon_key_file_parse(const char *path, const char *text, GError **error);
PmonKeyFile *pmon_key_file_load(const char *path, GError **error);
void pmon_key_file_free(PmonKeyFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonKeyFile, pmon_key_file_free)

/* Without surrounding space or quotes. NULL if absent. */
char *pmon_key_file_get(const PmonKeyFile *file, const char *group, const char *key);
/* A NULL @value removes the key. */
void pmon_key_file_set(PmonKeyFile *file, const char *group, const char *key, const char *value);
/* "PATH, line 7", for a key or, with NULL, for its group's heading. */
char *pmon_key_file_place(const PmonKeyFile *file, const char *group, const char *key);
/* Replaces the file at @path atomically. */
gboolean pmon_key_file_save(const PmonKeyFile *file, const char *path, int mode, GError **error);
