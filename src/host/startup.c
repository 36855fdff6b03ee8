#include "host/startup.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <locale.h>
#include <unistd.h>

#include "config.h"
#include "host/install.h"
#include "host/last_resort.h"
#include "host/placement.h"
#include "host/program.h"
#include "host/resources.h"
#include "host/signals.h"
#include "model/error.h"

#define MAX_SECONDS 1000000000

/* Else one of our own descriptors would get the number of a closed stream, and its text. These
 * take none, and a command still finds the stream closed. */
static void occupy_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
    }
}

void pmon_startup(void)
{
    occupy_closed_streams();
    pmon_program_remember_start();
    pmon_placement_allow_moving();
    pmon_signals_start();
    /* The command needs no more, and each category takes time to load. GTK sets the rest. */
    setlocale(LC_CTYPE, "");
    setlocale(LC_MESSAGES, "");
    g_autofree char *uninstalled = pmon_uninstalled_dir();
    g_autofree char *built = uninstalled ? g_build_filename(uninstalled, "..", "po", NULL) : NULL;
    bindtextdomain(GETTEXT_PACKAGE, built ? built : PMON_LOCALEDIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    pmon_resources_own_process();
    pmon_last_resort_install();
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

gboolean pmon_option_ids(const char *option, const char *text, GArray **ids, GError **error)
{
    if (!text)
        return TRUE;
    /* pidof and pgrep part them by spaces and lines. */
    g_auto(GStrv) words = g_strsplit_set(text, ", \n", -1);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (char **word = words; *word; word++) {
        int id = 0;
        if (**word && !pmon_option_number(option, *word, 1, G_MAXINT, &id, error))
            return FALSE;
        if (id && g_hash_table_add(known, GINT_TO_POINTER(id)))
            g_array_append_val(list, id);
    }
    if (!list->len || list->len > PMON_MAX_TASKS)
        return pmon_fail_usage(error, _("%s takes 1 to %d numbers, such as 12,34."), option,
                               PMON_MAX_TASKS);
    *ids = g_steal_pointer(&list);
    return TRUE;
}

gboolean pmon_option_seconds(const char *option, const char *text, gboolean may_be_zero,
                             gint64 *length_ns, GError **error)
{
    if (!text)
        return TRUE;
    char *end;
    double seconds = g_ascii_strtod(text, &end), least = may_be_zero ? 0 : 0.001;
    if (end == text || *end || strpbrk(text, "xX") || !(seconds >= least && seconds <= MAX_SECONDS))
        return pmon_fail_usage(error, _("%s takes seconds from %s to %d, such as 2.5, not “%s”."),
                               option, may_be_zero ? "0" : "0.001", MAX_SECONDS, text);
    *length_ns = (gint64)(seconds * 1e9 + 0.5);
    return TRUE;
}

/* By its long name; or with a @length of 0, by its letter. */
static const GOptionEntry *find_option(const GOptionEntry *const *tables, const char *name,
                                       gsize length)
{
    for (; *tables; tables++) {
        for (const GOptionEntry *entry = *tables; entry->long_name; entry++) {
            if (length ? !strncmp(entry->long_name, name, length) && !entry->long_name[length]
                       : entry->short_name == *name)
                return entry;
        }
    }
    return NULL;
}

static gboolean takes_value(const GOptionEntry *entry)
{
    return entry && entry->arg != G_OPTION_ARG_NONE && !(entry->flags & G_OPTION_FLAG_NO_ARG);
}

/* Returns whether the next word is the value of the last letter. */
static gboolean add_letters(GStrvBuilder *words, const GOptionEntry *const *tables,
                            const char *word)
{
    for (const char *letter = word + 1; *letter; letter++) {
        const GOptionEntry *entry = find_option(tables, letter, 0);
        if (!entry && letter == word + 1) {
            g_strv_builder_add(words, word);
            break;
        }
        g_strv_builder_add(words, (char[]){'-', *letter, '\0'});
        if (takes_value(entry) && letter[1])
            g_strv_builder_add(words, letter + 1);
        if (takes_value(entry))
            return !letter[1];
    }
    return FALSE;
}

GStrv pmon_split_options(char **argv, const GOptionEntry *const *tables, PmonCommandPlace place,
                         char ***command)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, *argv++);
    *command = NULL;
    for (gboolean is_value = FALSE; *argv && !*command; argv++) {
        const char *word = *argv;
        gboolean is_option = !is_value && word[0] == '-' && word[1];
        if (place != PMON_NO_COMMAND && g_str_equal(word, "--")) {
            *command = argv + 1;
        } else if (place == PMON_COMMAND_AFTER_OPTIONS && !is_value && !is_option) {
            *command = argv;
        } else if (is_option && word[1] != '-') {
            is_value = add_letters(words, tables, word);
        } else {
            g_strv_builder_add(words, word);
            /* After "--", the rest are plain words. */
            if (is_option && !word[2]) {
                g_strv_builder_addv(words, (const char **)argv + 1);
                break;
            }
            is_value = is_option && takes_value(find_option(tables, word + 2, strlen(word + 2)));
        }
    }
    return g_strv_builder_end(words);
}
