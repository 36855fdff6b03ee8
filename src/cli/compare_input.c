#include "cli/compare_input.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "host/host.h"
#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"
#include "recording/load.h"
#include "recording/pieces.h"
#include "recording/stat_file.h"

void pmon_compare_input_clear(PmonCompareInput *input)
{
    g_clear_pointer(&input->side, pmon_side_free);
    g_clear_pointer(&input->dataset, pmon_dataset_free);
}

/* A pipe can be read only once, and it takes a look to tell what it holds. */
static GString *read_stream(const char *path, GError **error)
{
    FILE *stream = fopen(g_str_equal(path, "-") ? "/dev/stdin" : path, "re");
    if (!stream) {
        pmon_fail(error, _("Cannot open %s: %s."), path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GString) content = g_string_sized_new(PMON_STAT_FILE_LIMIT + 1);
    g_string_set_size(content, fread(content->str, 1, PMON_STAT_FILE_LIMIT + 1, stream));
    fclose(stream);
    return content->len <= PMON_STAT_FILE_LIMIT ||
                   pmon_fail(error, _("%s gives more than %d MiB. Save it as a file."), path,
                             PMON_STAT_FILE_LIMIT >> 20)
               ? g_steal_pointer(&content)
               : NULL;
}

static gboolean read_file(PmonCompareInput *input, const char *path, GError **error)
{
    gboolean is_stream = g_str_equal(path, "-") || !g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GString) content =
        is_stream ? read_stream(path, error) : pmon_text_load_raw(path, PMON_STAT_FILE_LIMIT, NULL);
    input->side = content ? pmon_stat_file_parse(path, content->str, error) : NULL;
    if (input->side || *error)
        return input->side != NULL;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    input->dataset = pmon_recording_load(path, is_stream ? content : NULL, warnings, error);
    for (guint i = 0; i < warnings->len; i++)
        pmon_say("%s", (char *)warnings->pdata[i]);
    input->is_recorded = input->dataset != NULL;
    input->side =
        input->dataset ? pmon_side_of_period(input->dataset, G_MININT64, G_MAXINT64) : NULL;
    return input->side != NULL;
}

static gboolean add_run(PmonCompareInput *input, const char *path, GError **error)
{
    g_auto(PmonCompareInput) run = {0};
    if (!read_file(&run, path, error))
        return FALSE;
    if (!input->side) {
        input->side = g_steal_pointer(&run.side);
        input->is_recorded = run.is_recorded;
        return TRUE;
    }
    if (run.is_recorded != input->is_recorded)
        return pmon_fail(
            error, _("%s: a folder must hold recordings or results of “pmon stat”, and not both."),
            path);
    pmon_side_append(input->side, run.side);
    return TRUE;
}

gboolean pmon_compare_input_read(PmonCompareInput *input, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return read_file(input, path, error);
    g_auto(GStrv) names = pmon_list_folder(path);
    for (char **name = names; *name; name++) {
        g_autofree char *file = g_build_filename(path, *name, NULL);
        if (**name != '.' && !g_str_has_suffix(*name, PMON_SAMPLES_ENDING) &&
            g_file_test(file, G_FILE_TEST_IS_REGULAR) && !add_run(input, file, error))
            return FALSE;
    }
    return input->side || pmon_fail(error, _("The folder %s holds no runs."), path);
}
