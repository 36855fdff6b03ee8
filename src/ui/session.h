/* What a window watches, and all that it has seen. Knows no widget. The window reads the fields,
 * and changes them only through the functions. */
#pragma once

#include "dataset/dataset.h"
#include "dataset/ranking.h"
#include "host/program.h"
#include "host/unlock.h"
#include "monitor/monitor.h"
#include "monitor/planner.h"
#include "monitor/probe.h"
#include "profile/profiler.h"
#include "settings/claim.h"
#include "settings/settings.h"
#include "sink/recorder.h"

#define PMON_SAMPLE_NOTHING (-2)
#define PMON_SAMPLE_CPU_TIME (-1)

typedef enum {
    PMON_SESSION_FRAMES,  /* new rows in the history */
    PMON_SESSION_STATE,   /* anything else, new notices too */
    PMON_SESSION_RESTART, /* another core or program, with a new history */
} PmonSessionChange;

typedef struct {
    char *text;
    char *recording; /* the path of one that the notice is about, or NULL */
    gboolean is_error;
} PmonNotice;

typedef struct {
    PmonColumn column;
    guint revision; /* grows whenever @column is replaced */
    guint history_column;
    PmonCell latest;
    const PmonReason *plan_reason; /* why the plan has no counter for it, as last seen */
    char *codes;                   /* what the kernel is asked for */
    char *one_run;                 /* a spec from the command line, which outranks the settings */
} PmonGraphState;

/* An open file, with a column for each of its events and entities. */
typedef struct {
    PmonDataset *dataset;
    PmonColumn *columns;
    guint n_columns;
    guint64 n_rows;
    gboolean has_wall_time;
} PmonRecording;

typedef struct {
    char *record_dir, *settings_dir, *sysroot;
    GStrv event_lists;
} PmonSessionPaths;

typedef struct {
    PmonSessionPaths paths; /* borrowed */
    PmonHost *host;
    PmonMachine *machine;
    PmonCatalog *catalog;
    PmonClaims *claims;
    PmonSettings *settings;

    /* Exactly one of these three is what is watched. */
    const PmonCore *core;
    PmonProgram *program;
    PmonRecording *file;
    char *file_name;
    PmonCpus *cpus; /* of the core, after HT affinity */
    guint program_watch;
    gboolean has_ended, is_paused, is_dozing;

    guint interval_ms;
    GStrv automatic;
    char *preset; /* the built-in one that is shown, which unlocking fits anew */
    guint n_graphs;
    PmonGraphState graphs[PMON_GRAPHS];
    PmonMonitor *monitor; /* NULL while nothing is counted */
    PmonProber *prober;
    PmonHistory *history;
    gboolean is_closing_monitor, has_new_rows;
    PmonRecorder *recorder;
    char *recorded_layout;

    int sampled; /* a graph's index, or a PMON_SAMPLE_ value */
    PmonSamples *samples;
    guint stale_samples; /* a bit for each graph that changed since sampling last began */
    PmonProfiler *profiler;
    PmonVerdict sampling_refusal;

    GPtrArray *unlocks; /* all that ever ran: another thread may still be inside one */
    GCancellable *lifetime;
    PmonUnlockKind unlock_kind;
    gboolean is_unlocking, helper_samples;

    GQueue notices;
    void (*listener)(PmonSessionChange change, gpointer data);
    gpointer listener_data;
} PmonSession;

PmonSession *pmon_session_new(const PmonSessionPaths *paths, GError **error);
void pmon_session_free(PmonSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSession, pmon_session_free)

/* Before the first watch: what the command line asks for. A wrong spec is a usage error. */
gboolean pmon_session_preset(PmonSession *session, char *const *specs, guint interval_ms,
                             GError **error);
/* With @index -1, the lowest free core. */
gboolean pmon_session_watch_core(PmonSession *session, int index, GError **error);
/* Takes @program. */
gboolean pmon_session_watch_program(PmonSession *session, PmonProgram *program, GError **error);
gboolean pmon_session_open_file(PmonSession *session, const char *path, GError **error);

/* NULL in @specs keeps a graph's event, and "" makes it automatic. */
void pmon_session_set_events(PmonSession *session, const char *const specs[PMON_GRAPHS]);
/* Shows those of a built-in preset's events that fit together. */
void pmon_session_set_preset(PmonSession *session, const char *name);
void pmon_session_show_column(PmonSession *session, guint graph, guint column);
void pmon_session_set_unit(PmonSession *session, int unit);
void pmon_session_set_interval(PmonSession *session, guint interval_ms);
void pmon_session_set_share(PmonSession *session, gboolean share);
void pmon_session_set_paused(PmonSession *session, gboolean paused);
/* While nobody looks, frames come in batches and OS counters are read once a second. */
void pmon_session_set_unseen(PmonSession *session, gboolean unseen);
/* Opens the counters anew; with @reconsider, also picks the automatic events anew. */
void pmon_session_apply(PmonSession *session, gboolean reconsider);

PmonTarget pmon_session_target(const PmonSession *session);
const PmonCoreType *pmon_session_core_type(const PmonSession *session);
/* The present HT affinity: a unit's index, or PMON_ALL_SIBLINGS. */
int pmon_session_unit(const PmonSession *session);
/* A latency at which frames arrive no more than 30 times a second. */
guint pmon_session_latency(guint interval_ms);

void pmon_session_notify(PmonSession *session, PmonSessionChange change);
/* Takes @text. */
void pmon_session_tell(PmonSession *session, char *text, gboolean is_error, const char *recording);
/* Passes on what the catalog and the settings have to say. */
void pmon_session_tell_problems(PmonSession *session);
void pmon_notice_free(PmonNotice *notice);

/* session_record.c */
void pmon_session_set_recording(PmonSession *session, gboolean recording);
/* Stops a recording whose columns are no longer the graphs', or that cannot be written. */
void pmon_session_tend_recording(PmonSession *session, gboolean layout_may_differ);
gboolean pmon_session_save_period(PmonSession *session, const char *path, gint64 from_ns,
                                  gint64 to_ns, GError **error);

/* session_sample.c */
void pmon_session_set_sampled(PmonSession *session, int sampled);
/* After the graphs have their counters. With @afresh, earlier samples are dropped. */
void pmon_session_resume_sampling(PmonSession *session, gboolean afresh);

/* session_unlock.c: whether something is denied that the helper would be allowed. */
gboolean pmon_session_can_unlock(PmonSession *session);
void pmon_session_unlock(PmonSession *session);
void pmon_session_unlock_if_silent(PmonSession *session);
