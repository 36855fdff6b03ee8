/* The user's choices of what to count, made into a session's feeds and their requests: the four
 * graphs first, then the heat maps and the top-down tree. A session that only plays a file has no
 * controls. */
#pragma once

#include "session/cores.h"
#include "session/permission.h"
#include "session/watched.h"

typedef struct PmonControls PmonControls;

/* In their order of priority. */
typedef enum {
    PMON_VIEW_GRAPHS,
    PMON_VIEW_CPUS,
    PMON_VIEW_BOTTLENECK,
    PMON_VIEW_THREADS
} PmonViewKind;

/* Borrows @session, and takes @computer. @settings_dir is as for pmon_settings_load(). Nothing is
 * counted until something is watched. */
PmonControls *pmon_controls_new(PmonSession *session, PmonComputer *computer,
                                const char *settings_dir);
/* Closes the session's feeds. */
void pmon_controls_free(PmonControls *controls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonControls, pmon_controls_free)

PmonComputer *pmon_controls_computer(const PmonControls *controls);
PmonCores *pmon_controls_cores(const PmonControls *controls);
PmonPermission *pmon_controls_permission(const PmonControls *controls);
const PmonWatched *pmon_controls_watched(const PmonControls *controls);

/* What the command line asks for, which holds for the first thing watched. A wrong spec is a usage
 * error. @specs may be NULL, and @interval_ms 0. */
gboolean pmon_controls_override(PmonControls *controls, char *const *specs, guint interval_ms,
                                GError **error);
/* Each shows the graphs. Unless they are of the same thing, their history and recording end. */
gboolean pmon_controls_watch_core(PmonControls *controls, int index, GError **error);
void pmon_controls_watch_machine(PmonControls *controls);
/* @name is as for pmon_cgroup_find(). */
gboolean pmon_controls_watch_cgroup(PmonControls *controls, const char *name, GError **error);
gboolean pmon_controls_watch_program(PmonControls *controls, const PmonProgramChoice *choice,
                                     GError **error);
/* That of a command that has ended; else 0. */
int pmon_controls_exit_status(const PmonControls *controls);

/* Whether the graphs are of a program, whose threads can have a heat map. */
gboolean pmon_controls_has_threads(const PmonControls *controls);
void pmon_controls_show(PmonControls *controls, PmonViewKind view);
PmonViewKind pmon_controls_view(const PmonControls *controls);

/* Whether the Bottleneck view could show anything: there is more to count, or it has rows. */
gboolean pmon_controls_has_bottleneck(const PmonControls *controls);
/* NULL unless that view is shown. */
const PmonTree *pmon_controls_tree(const PmonControls *controls);
/* As pmon_topdown_feed_pin(). */
void pmon_controls_pin(PmonControls *controls, int node);
int pmon_controls_pinned(const PmonControls *controls);
/* Has the graphs do without hardware counters for as long as the tree is counted; unless they are
 * recorded or catch, which the user is then told. */
void pmon_controls_lend_counters(PmonControls *controls);

/* For a column of the channel that is shown. */
void pmon_controls_set_event(PmonControls *controls, guint column, const char *spec);
/* For the graphs, as pmon_graph_events_choose(). */
void pmon_controls_set_events(PmonControls *controls, const char *const specs[PMON_GRAPHS]);
/* Shows those of a built-in preset's events that fit together. */
void pmon_controls_set_preset(PmonControls *controls, const char *name);
/* As pmon_watched_set_sibling(). */
void pmon_controls_set_sibling(PmonControls *controls, int sibling);
void pmon_controls_set_interval(PmonControls *controls, guint interval_ms);
guint pmon_controls_interval(const PmonControls *controls);
void pmon_controls_set_share(PmonControls *controls, gboolean share);
void pmon_controls_set_paused(PmonControls *controls, gboolean paused);
gboolean pmon_controls_is_paused(const PmonControls *controls);
/* While nobody looks, frames come in batches and OS counters are read once a second. */
void pmon_controls_set_unseen(PmonControls *controls, gboolean unseen);

/* The user's own files. The graphs' events are saved as the preset. */
gboolean pmon_controls_save_preset(PmonControls *controls, const char *name, GError **error);
void pmon_controls_remove_preset(PmonControls *controls, const char *name);
gboolean pmon_controls_import_list(PmonControls *controls, const char *path);
void pmon_controls_preload_lists(PmonControls *controls);
/* Passes on what is wrong with those that were read meanwhile. */
void pmon_controls_tell_problems(PmonControls *controls);
