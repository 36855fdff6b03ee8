#include "feed/source_files.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "model/printable.h"
#include "model/text.h"

#define MAX_LINE_BYTES 400

typedef struct {
    char *path;
    GStrv lines; /* NULL where it is not at hand */
    guint n_lines;
    char *caveat;
} File;

static void file_free(gpointer data)
{
    File *file = data;
    g_free(file->path);
    g_strfreev(file->lines);
    g_free(file->caveat);
    g_free(file);
}

/* Returns its caveat. */
static char *read_file(File *file, gint64 sampled_us)
{
    struct stat status;
    /* A relative path is from where the compiler ran, and merely opening a device can disturb it.
     */
    if (!g_path_is_absolute(file->path) || stat(file->path, &status) || !S_ISREG(status.st_mode))
        return g_strdup_printf(_("The source file %s is not at hand."), file->path);
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) bytes = pmon_text_load_raw(file->path, PMON_MAX_SOURCE_BYTES, &error);
    if (!bytes)
        return g_strdup(error->message);
    if (strlen(bytes->str) != bytes->len)
        return g_strdup_printf(_("%s is not text."), file->path);
    file->lines = pmon_text_lines(bytes->str + (g_str_has_prefix(bytes->str, "\ufeff") ? 3 : 0));
    file->n_lines = g_strv_length(file->lines);
    gint64 changed_us = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    if (!sampled_us || changed_us <= sampled_us)
        return NULL;
    return g_strdup_printf(_("%s has changed since sampling began, so its lines may have moved."),
                           file->path);
}

/* NULL past the limit. */
static File *find_file(GPtrArray *files, const char *path, gint64 sampled_us)
{
    for (guint i = 0; i < files->len; i++) {
        File *file = files->pdata[i];
        if (g_str_equal(file->path, path))
            return file;
    }
    if (files->len == PMON_MAX_SOURCE_FILES)
        return NULL;
    File *file = g_new0(File, 1);
    file->path = g_strdup(path);
    file->caveat = read_file(file, sampled_us);
    g_ptr_array_add(files, file);
    return file;
}

static char *quote_line(File *file, guint number)
{
    if (!file->lines || !number)
        return NULL;
    if (number > file->n_lines) {
        g_free(file->caveat);
        file->caveat = g_strdup_printf(_("%s has no line %u, so it is not what was profiled."),
                                       file->path, number);
        return NULL;
    }
    const char *line = g_strstrip(file->lines[number - 1]);
    gsize length = pmon_text_length_within(line, MAX_LINE_BYTES);
    g_autofree char *start = pmon_printable_field(line, length);
    return g_strconcat(start, line[length] ? "…" : "", NULL);
}

static char *join_caveats(const GPtrArray *files)
{
    g_autoptr(GString) text = g_string_new(NULL);
    /* What is on show and may be wrong matters more than what is missing. */
    for (int is_shown = TRUE; is_shown >= FALSE; is_shown--) {
        for (guint i = 0; i < files->len; i++) {
            const File *file = files->pdata[i];
            if (file->caveat && (file->lines != NULL) == is_shown)
                g_string_append_printf(text, " %s", file->caveat);
        }
    }
    return text->len ? pmon_printable(text->str + 1) : NULL;
}

char *pmon_source_files_quote(gint64 sampled_us, PmonQuote *quotes, guint count)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(file_free);
    for (guint i = 0; i < count; i++) {
        File *file = find_file(files, quotes[i].path, sampled_us);
        quotes[i].text = file ? quote_line(file, quotes[i].number) : NULL;
    }
    return join_caveats(files);
}
