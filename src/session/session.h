/* A window's feeds in order of priority, with what is recorded and sampled. Knows no widget, and
 * no kind of feed. */
#pragma once

#include "session/channel.h"

typedef struct PmonSession PmonSession;

typedef enum {
    PMON_SESSION_ROWS,    /* new ones, in the channel that is shown */
    PMON_SESSION_STATE,   /* anything else, notices too */
    PMON_SESSION_RESTART, /* the first feed is a new one, with a new dataset */
} PmonSessionChange;

typedef void (*PmonSessionFunc)(PmonSessionChange change, gpointer data);

/* @record_dir is as for pmon_recorder_start(). */
PmonSession *pmon_session_new(const char *record_dir);
void pmon_session_free(PmonSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonSession, pmon_session_free)

void pmon_session_add_listener(PmonSession *session, PmonSessionFunc func, gpointer data);
void pmon_session_remove_listener(PmonSession *session, PmonSessionFunc func, gpointer data);
void pmon_session_announce(PmonSession *session, PmonSessionChange change);
/* Between these, listeners hear nothing, and then of the greatest change. They nest. */
void pmon_session_begin(PmonSession *session);
void pmon_session_commit(PmonSession *session);

/* Takes @text. An error also goes to standard error. */
void pmon_session_tell(PmonSession *session, char *text, gboolean is_error);
/* Takes @error, which may be NULL. */
void pmon_session_tell_error(PmonSession *session, GError *error);
/* The oldest one that nobody has taken, or NULL. */
PmonNotice *pmon_session_take_notice(PmonSession *session);
void pmon_notice_free(PmonNotice *notice);

/* Takes @feed, which replaces the one of that @rank or comes after the last; it is not started.
 * The first one always runs, and any other while it is shown or recorded. The rest is as for
 * pmon_channel_new(). */
PmonChannel *pmon_session_set_feed(PmonSession *session, guint rank, PmonFeed *feed,
                                   const char *label, const char *description);
/* Frees that of @rank and those after it, of which none may be shown. */
void pmon_session_drop_feeds_from(PmonSession *session, guint rank);
/* Frees all feeds, in silence. */
void pmon_session_close(PmonSession *session);
/* NULL where there is none. */
PmonChannel *pmon_session_channel(const PmonSession *session, guint rank);
PmonChannel *pmon_session_shown(const PmonSession *session);
void pmon_session_show(PmonSession *session, guint rank);
/* What the first feed is of: "CPU 0". */
void pmon_session_set_name(PmonSession *session, const char *name);
const char *pmon_session_name(const PmonSession *session);

/* Releases every counter, so that requests can change. */
void pmon_session_stop(PmonSession *session);
/* Starts the feeds that should run and do not. The first has the first pick, and sampling the last.
 */
void pmon_session_resume(PmonSession *session);

/* Records the channel that is shown, and goes on with it when another is. */
void pmon_session_set_recording(PmonSession *session, gboolean recording);
gboolean pmon_session_is_recording(const PmonSession *session);
gboolean pmon_session_can_record(const PmonSession *session);
/* Saves a period of the channel that is shown, and tells the user. */
void pmon_session_save(PmonSession *session, const char *path, gint64 from_ns, gint64 to_ns);

/* That of the first feed, which always runs. */
PmonTrigger *pmon_session_trigger(const PmonSession *session);
/* Whether that feed is shown, and more rows are to come. */
gboolean pmon_session_can_catch(const PmonSession *session);
/* Arms the trigger. Catches go where recordings do. */
gboolean pmon_session_catch(PmonSession *session, const PmonTriggerSettings *settings,
                            GError **error);

/* Each feed samples while it runs, for as long as the first of these asks for it, the second does
 * and the trigger is armed, or a recording that has samples goes on. */
void pmon_session_set_sampling(PmonSession *session, gboolean sampling);
void pmon_session_set_catch_sampling(PmonSession *session, gboolean sampling);
/* Whether the trigger or a recording needs it. */
gboolean pmon_session_keeps_sampling(const PmonSession *session);
gboolean pmon_session_is_sampling(const PmonSession *session);
gboolean pmon_session_can_sample(const PmonSession *session);
/* As pmon_channel_set_sampled(), for the one that is shown. */
void pmon_session_set_sampled(PmonSession *session, int sampled);
