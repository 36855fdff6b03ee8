#include "host/startup.h"

#include <glib/gi18n-lib.h>
#include <locale.h>
#include <signal.h>

#include "config.h"
#include "host/install.h"
#include "host/program.h"
#include "model/status.h"

void pmon_startup(void)
{
    pmon_program_remember_start();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    setlocale(LC_ALL, "");
    g_autofree char *uninstalled = pmon_uninstalled_dir();
    g_autofree char *built = uninstalled ? g_build_filename(uninstalled, "..", "po", NULL) : NULL;
    bindtextdomain(GETTEXT_PACKAGE, built ? built : PMON_LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}

char **pmon_take_command(char **argv)
{
    for (; *argv; argv++) {
        if (g_str_equal(*argv, "--")) {
            *argv = NULL;
            return argv + 1;
        }
    }
    return NULL;
}

gboolean pmon_option_number(const char *option, const char *text, int min, int max, int *number,
                            GError **error)
{
    gint64 value = *number;
    if (text && !g_ascii_string_to_signed(text, 10, min, max, &value, NULL))
        return pmon_fail_usage(error, _("%s takes a whole number from %d to %d, not “%s”."), option,
                               min, max, text);
    *number = value;
    return TRUE;
}
