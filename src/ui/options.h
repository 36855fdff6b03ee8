/* The window's command line. */
#pragma once

#include <glib.h>

typedef struct {
    char *record_dir, *settings_dir, *sysroot, *host, *cgroup;
    char *core_text, *interval_text, *pid_text, *tid_text;
    GStrv event_lists, specs, files;
    char **command;
    gboolean children, machine, all_cpus, per_thread, topdown, profile, version;
    int core, interval_ms;
    GArray *ids; /* of pid_t; or NULL */
} PmonOptions;

gboolean pmon_options_parse(PmonOptions *options, char **argv, GError **error);
void pmon_options_clear(PmonOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonOptions, pmon_options_clear)

/* Those that further windows get, each followed by its value. */
GStrv pmon_options_inherited(const PmonOptions *options);
