#include "settings/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"
#include "model/key_file.h"
#include "model/printable.h"
#include "model/text.h"

#define GENERAL "General"
#define RECENT "Recent"
#define VERSION "1"
#define MAX_SIBLINGS 64

struct PmonSettings {
    PmonKeyFile *file;
    char *path;     /* NULL when nothing is saved */
    char *fallback; /* in the runtime directory */
    GQueue problems;
};

static const char *const graph_groups[PMON_GRAPHS] = {"Graph1", "Graph2", "Graph3", "Graph4"};
static const char *const recent_keys[PMON_RECENT_EVENTS] = {"Event1", "Event2", "Event3", "Event4",
                                                            "Event5"};

/* Takes @problem. */
static void add_problem(PmonSettings *settings, char *problem)
{
    g_queue_push_tail(&settings->problems, pmon_printable(problem));
    g_free(problem);
}

char *pmon_settings_take_problem(PmonSettings *settings)
{
    return g_queue_pop_head(&settings->problems);
}

static gboolean is_our_file(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid();
}

/* Others can create names in the temp directory, though they cannot replace a file of ours. */
static void avoid_foreign_name(PmonSettings *settings)
{
    struct stat status;
    if (g_str_equal(settings->path, settings->fallback) || lstat(settings->path, &status) ||
        is_our_file(&status))
        return;
    add_problem(
        settings,
        g_strdup_printf(_("%s is a link or is not your file, so the settings are kept in %s."),
                        settings->path, settings->fallback));
    g_free(settings->path);
    settings->path = g_strdup(settings->fallback);
}

/* Each reader leaves @value alone if its key is absent, and is FALSE if it is wrong. */
static gboolean read_interval(const PmonKeyFile *file, guint64 *value)
{
    g_autofree char *text = pmon_key_file_get(file, GENERAL, "Interval");
    return !text || !*text ||
           g_ascii_string_to_unsigned(text, 10, PMON_MIN_INTERVAL_MS, PMON_MAX_INTERVAL_MS, value,
                                      NULL);
}

static gboolean read_sibling(const PmonKeyFile *file, gint64 *value)
{
    g_autofree char *text = pmon_key_file_get(file, GENERAL, "HTAffinity");
    return !text || !*text || pmon_text_equal(text, "all") ||
           g_ascii_string_to_signed(text, 10, 0, MAX_SIBLINGS, value, NULL);
}

static gboolean read_share(const PmonKeyFile *file, gboolean *value)
{
    static const char *const yes[] = {"true", "1", "yes", "on", NULL}, *const no[] = {
                                                                           "false", "0", "no",
                                                                           "off",   "",  NULL};
    g_autofree char *text = pmon_key_file_get(file, GENERAL, "ShareCounters");
    *value = text && pmon_text_find((char **)yes, text);
    return !text || *value || pmon_text_find((char **)no, text);
}

/* Drops each wrong value, and reports the first. */
static gboolean check_values(PmonKeyFile *file, GError **error)
{
    const struct {
        const char *key, *rule;
        gboolean is_good;
    } checks[] = {
        {"Interval", _("Interval is a whole number of milliseconds from 1 to 60000."),
         read_interval(file, &(guint64){0})},
        {"HTAffinity", _("HTAffinity is “all” or the index of a logical unit."),
         read_sibling(file, &(gint64){0})},
        {"ShareCounters", _("ShareCounters is true or false."),
         read_share(file, &(gboolean){FALSE})},
    };
    gboolean is_good = TRUE;
    for (guint i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (checks[i].is_good)
            continue;
        g_autofree char *place = pmon_key_file_place(file, GENERAL, checks[i].key);
        is_good = is_good && pmon_fail(error, "%s: %s", place, checks[i].rule);
        pmon_key_file_set(file, GENERAL, checks[i].key, NULL);
    }
    return is_good;
}

static void keep_aside(PmonSettings *settings, const char *path, const char *cause)
{
    g_autofree char *aside = g_strconcat(path, ".damaged-XXXXXX", NULL);
    int fd = g_mkstemp_full(aside, O_RDWR | O_CLOEXEC, 0600);
    if (fd >= 0 && close(fd) == 0 && rename(path, aside) == 0) {
        add_problem(settings,
                    g_strdup_printf(
                        _("%s Defaults are used in its place, and the damaged file is kept as %s."),
                        cause, aside));
        return;
    }
    add_problem(
        settings,
        g_strdup_printf(_("%s Defaults are used in its place, and changes are not saved."), cause));
    g_clear_pointer(&settings->path, g_free);
}

/* FALSE if there is no file of ours at @path. */
static gboolean read_file(PmonSettings *settings, const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    gboolean exists = (fd >= 0           ? fstat(fd, &status)
                       : errno == EACCES ? lstat(path, &status)
                                         : -1) == 0 &&
                      is_our_file(&status);
    g_autoptr(GError) error = NULL;
    g_autofree char *text =
        exists ? pmon_text_load_fd(fd, path, PMON_KEY_FILE_LIMIT, &error) : NULL;
    if (fd >= 0)
        close(fd);
    PmonKeyFile *file = text ? pmon_key_file_parse(path, text, &error) : NULL;
    if (file) {
        pmon_key_file_free(settings->file);
        settings->file = file;
        check_values(file, &error);
    }
    if (error)
        keep_aside(settings, path, error->message);
    /* What was sound in the file should outlast this run. */
    if (error && file)
        pmon_settings_save(settings);
    return exists;
}

PmonSettings *pmon_settings_new_unsaved(void)
{
    PmonSettings *settings = g_new0(PmonSettings, 1);
    settings->file = pmon_key_file_parse("", "[" GENERAL "]\nVersion=" VERSION, NULL);
    return settings;
}

static PmonSettings *load(const char *folder, const char *name)
{
    PmonSettings *settings = pmon_settings_new_unsaved();
    settings->path = g_build_filename(folder ? folder : g_get_tmp_dir(), name, NULL);
    settings->fallback = g_build_filename(g_get_user_runtime_dir(), name, NULL);
    avoid_foreign_name(settings);
    g_autofree char *path = g_strdup(settings->path);
    /* The name may have been taken last time, and be free now. */
    if (!read_file(settings, path) && !folder)
        read_file(settings, settings->fallback);
    return settings;
}

PmonSettings *pmon_settings_load_for(const char *folder, const char *host, int core)
{
    g_autofree char *which = core == PMON_ALL_CORES ? g_strdup("All") : g_strdup_printf("%d", core);
    g_autofree char *where = pmon_text_for_file_name(host ? host : "");
    g_autofree char *name = g_strconcat("PerfMon", which, host ? "@" : "", where, ".ini", NULL);
    return load(folder, name);
}

PmonSettings *pmon_settings_load(const char *folder, guint core)
{
    return pmon_settings_load_for(folder, NULL, (int)core);
}

void pmon_settings_free(PmonSettings *settings)
{
    pmon_key_file_free(settings->file);
    g_queue_clear_full(&settings->problems, g_free);
    g_free(settings->path);
    g_free(settings->fallback);
    g_free(settings);
}

void pmon_settings_save(PmonSettings *settings)
{
    if (!settings->path)
        return;
    avoid_foreign_name(settings);
    g_autofree char *version = pmon_key_file_get(settings->file, GENERAL, "Version");
    if (!version)
        pmon_key_file_set(settings->file, GENERAL, "Version", VERSION);
    g_autofree char *folder = g_path_get_dirname(settings->path);
    g_mkdir_with_parents(folder, 0700);
    g_autoptr(GError) error = NULL;
    if (!pmon_key_file_save(settings->file, settings->path, 0600, &error))
        add_problem(settings,
                    g_strdup_printf(_("The settings could not be saved: %s"), error->message));
}

char *pmon_settings_event(const PmonSettings *settings, guint graph)
{
    g_autofree char *spec = pmon_key_file_get(settings->file, graph_groups[graph], "Event");
    return spec && *spec ? g_steal_pointer(&spec) : NULL;
}

guint pmon_settings_interval(const PmonSettings *settings)
{
    guint64 interval_ms = PMON_DEFAULT_INTERVAL_MS;
    read_interval(settings->file, &interval_ms);
    return interval_ms;
}

int pmon_settings_sibling(const PmonSettings *settings)
{
    gint64 sibling = PMON_ALL_SIBLINGS;
    read_sibling(settings->file, &sibling);
    return sibling;
}

gboolean pmon_settings_share(const PmonSettings *settings)
{
    gboolean share;
    read_share(settings->file, &share);
    return share;
}

GStrv pmon_settings_recent(const PmonSettings *settings)
{
    GStrv specs = g_new0(char *, PMON_RECENT_EVENTS + 1);
    for (guint i = 0, count = 0; i < PMON_RECENT_EVENTS; i++) {
        specs[count] = pmon_key_file_get(settings->file, RECENT, recent_keys[i]);
        count += specs[count] != NULL;
    }
    return specs;
}

void pmon_settings_set_event(PmonSettings *settings, guint graph, const char *spec)
{
    pmon_key_file_set(settings->file, graph_groups[graph], "Event", spec);
}

void pmon_settings_set_interval(PmonSettings *settings, guint interval_ms)
{
    g_autofree char *text = g_strdup_printf("%u", interval_ms);
    pmon_key_file_set(settings->file, GENERAL, "Interval", text);
}

void pmon_settings_set_sibling(PmonSettings *settings, int sibling)
{
    g_autofree char *text = g_strdup_printf("%d", sibling);
    pmon_key_file_set(settings->file, GENERAL, "HTAffinity",
                      sibling == PMON_ALL_SIBLINGS ? "all" : text);
}

void pmon_settings_set_share(PmonSettings *settings, gboolean share)
{
    pmon_key_file_set(settings->file, GENERAL, "ShareCounters", share ? "true" : "false");
}

void pmon_settings_add_recent(PmonSettings *settings, const char *spec)
{
    g_auto(GStrv) before = pmon_settings_recent(settings);
    pmon_key_file_set(settings->file, RECENT, recent_keys[0], spec);
    char **next = before;
    for (guint i = 1; i < PMON_RECENT_EVENTS; i++) {
        while (*next && g_str_equal(*next, spec))
            next++;
        pmon_key_file_set(settings->file, RECENT, recent_keys[i], *next);
        next += *next != NULL;
    }
}
