#include "catalog/user_files.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "model/error.h"
#include "model/printable.h"

void pmon_user_files_init(PmonUserFiles *files, const char *folder)
{
    *files = (PmonUserFiles){
        .folder = folder ? g_strdup(folder)
                         : g_build_filename(g_get_user_config_dir(), "perfmonitor", NULL),
    };
}

void pmon_user_files_clear(PmonUserFiles *files)
{
    g_queue_clear_full(&files->problems, g_free);
    g_free(files->folder);
}

void pmon_user_files_report(PmonUserFiles *files, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_queue_push_tail(&files->problems, pmon_printable_vprintf(format, args));
    va_end(args);
}

gboolean pmon_user_files_make_folder(const PmonUserFiles *files, GError **error)
{
    return g_mkdir_with_parents(files->folder, 0700) == 0 ||
           pmon_fail(error, _("Cannot create %s: %s."), files->folder, g_strerror(errno));
}
