#include "model/key_file.h"

#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"

#define KEEP_ALL (G_KEY_FILE_KEEP_COMMENTS | G_KEY_FILE_KEEP_TRANSLATIONS)

void pmon_key_file_free(PmonKeyFile *file)
{
    g_key_file_unref(file->keys);
    g_free(file->path);
    g_strfreev(file->lines);
    g_free(file);
}

static void replace(char **line, char *text)
{
    g_free(*line);
    *line = text;
}

/* Turns ";" remarks and a title above the first heading into comments, and tightens "[ name ]". */
static void tidy(GStrv lines)
{
    char **first_heading = NULL;
    for (char **line = lines; *line; line++) {
        pmon_make_printable(line);
        g_strstrip(*line);
        if (**line == ';') {
            **line = '#';
        } else if (**line == '[' && g_str_has_suffix(*line, "]")) {
            g_autofree char *name = g_strndup(*line + 1, strlen(*line) - 2);
            replace(line, g_strdup_printf("[%s]", g_strstrip(name)));
            first_heading = first_heading ? first_heading : line;
        }
    }
    for (char **line = lines; first_heading && line < first_heading; line++) {
        if (**line && **line != '#' && **line != '[' && !strchr(*line, '='))
            replace(line, g_strconcat("# ", *line, NULL));
    }
}

/* GKeyFile does not say which line it stumbled on. */
static void blame_line(const PmonKeyFile *file, GError **error)
{
    gboolean in_group = FALSE;
    guint index = 0;
    for (; file->lines[index + 1]; index++) {
        g_autoptr(GKeyFile) trial = g_key_file_new();
        g_autofree char *text = g_strconcat(in_group ? "[group]\n" : "", file->lines[index], NULL);
        if (!g_key_file_load_from_data(trial, text, -1, G_KEY_FILE_NONE, NULL))
            break;
        in_group |= file->lines[index][0] == '[';
    }
    pmon_fail(error,
              in_group ? _("%s, line %u: expected [name] or Key=value.")
                       : _("%s, line %u: expected a heading such as [name] first."),
              file->path, index + 1);
}

PmonKeyFile *pmon_key_file_parse(const char *path, const char *text, GError **error)
{
    g_autoptr(PmonKeyFile) file = g_new(PmonKeyFile, 1);
    *file = (PmonKeyFile){g_key_file_new(), g_strdup(path), pmon_text_lines(text)};
    tidy(file->lines);
    g_autofree char *clean = g_strjoinv("\n", file->lines);
    if (*clean && !g_key_file_load_from_data(file->keys, clean, -1, KEEP_ALL, NULL)) {
        blame_line(file, error);
        return NULL;
    }
    return g_steal_pointer(&file);
}

PmonKeyFile *pmon_key_file_load(const char *path, GError **error)
{
    g_autofree char *text = pmon_text_load(path, PMON_KEY_FILE_LIMIT, error);
    return text ? pmon_key_file_parse(path, text, error) : NULL;
}

/* Takes @names, and returns how they spell @name. */
static char *spelling(GStrv names, const char *name)
{
    const char *found = pmon_text_find(names, name);
    char *result = g_strdup(found ? found : name);
    g_strfreev(names);
    return result;
}

static char *group_spelling(const PmonKeyFile *file, const char *group)
{
    return g_key_file_has_group(file->keys, group)
               ? g_strdup(group)
               : spelling(g_key_file_get_groups(file->keys, NULL), group);
}

char *pmon_key_file_get(const PmonKeyFile *file, const char *group, const char *key)
{
    g_autofree char *own_group = group_spelling(file, group);
    g_autofree char *own_key =
        spelling(g_key_file_get_keys(file->keys, own_group, NULL, NULL), key);
    g_autofree char *value = g_key_file_get_value(file->keys, own_group, own_key, NULL);
    gsize length = value ? strlen(value) : 0;
    if (length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0])
        return g_strndup(value + 1, length - 2);
    return g_steal_pointer(&value);
}

void pmon_key_file_set(PmonKeyFile *file, const char *group, const char *key, const char *value)
{
    g_autofree char *own_group = group_spelling(file, group);
    g_autofree char *own_key =
        spelling(g_key_file_get_keys(file->keys, own_group, NULL, NULL), key);
    g_autofree char *printable = pmon_printable(value);
    if (value)
        g_key_file_set_value(file->keys, own_group, own_key, printable);
    else
        g_key_file_remove_key(file->keys, own_group, own_key, NULL);
}

char *pmon_key_file_place(const PmonKeyFile *file, const char *group, const char *key)
{
    g_autofree char *heading = g_strdup_printf("[%s]", group);
    guint found = 0;
    gboolean inside = FALSE;
    for (guint i = 0; file->lines[i]; i++) {
        const char *line = file->lines[i];
        if (*line == '[')
            inside = pmon_text_equal(line, heading);
        gboolean is_key = key && pmon_text_starts(line, key) && strchr(" \t=", line[strlen(key)]);
        if (inside && (is_key || (*line == '[' && !found)))
            found = i + 1;
    }
    return g_strdup_printf(_("%s, line %u"), file->path, found);
}

gboolean pmon_key_file_save(const PmonKeyFile *file, const char *path, int mode, GError **error)
{
    g_autofree char *text = g_key_file_to_data(file->keys, NULL, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
}
