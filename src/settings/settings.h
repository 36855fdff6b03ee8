/* PerfMonX.ini: what the user chose in the window of core X. */
#pragma once

#include "model/request.h"

#define PMON_ALL_SIBLINGS (-1)
#define PMON_ALL_CORES (-1)
#define PMON_RECENT_EVENTS 5

typedef struct PmonSettings PmonSettings;

/* Never fails. @folder is NULL for the temp directory. */
PmonSettings *pmon_settings_load(const char *folder, guint core);
/* The same for a core of @host, PerfMonX@HOST.ini, which is NULL for this machine. All cores
 * together have PerfMonAll.ini. */
PmonSettings *pmon_settings_load_for(const char *folder, const char *host, int core);
/* Settings that last as long as the object, and touch no file. */
PmonSettings *pmon_settings_new_unsaved(void);
void pmon_settings_free(PmonSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSettings, pmon_settings_free)

/* The next thing that the user should hear about loading or saving, or NULL. */
char *pmon_settings_take_problem(PmonSettings *settings);

/* NULL means automatic. */
char *pmon_settings_event(const PmonSettings *settings, guint graph);
guint pmon_settings_interval(const PmonSettings *settings);
/* The index of a logical CPU among those of its core, or PMON_ALL_SIBLINGS. */
int pmon_settings_sibling(const PmonSettings *settings);
gboolean pmon_settings_share(const PmonSettings *settings);
/* Newest first. */
GStrv pmon_settings_recent(const PmonSettings *settings);

void pmon_settings_set_event(PmonSettings *settings, guint graph, const char *spec);
void pmon_settings_set_interval(PmonSettings *settings, guint interval_ms);
void pmon_settings_set_sibling(PmonSettings *settings, int sibling);
void pmon_settings_set_share(PmonSettings *settings, gboolean share);
void pmon_settings_add_recent(PmonSettings *settings, const char *spec);
void pmon_settings_save(PmonSettings *settings);
