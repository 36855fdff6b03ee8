#include "session/session.h"

#include <glib/gi18n-lib.h>

#include "model/printable.h"
#include "sink/recorder.h"

struct PmonSession {
    GPtrArray *channels;
    guint shown;
    char *name, *record_dir;
    gboolean is_sampling, wants_samples, catches_samples;
    guint releasing; /* ends sampling that nothing needs any more */

    GHookList listeners;
    GQueue notices;
    guint depth; /* of pmon_session_begin() */
    gboolean has_change;
    PmonSessionChange change; /* the greatest that is yet to be announced */
};

PmonSession *pmon_session_new(const char *record_dir)
{
    PmonSession *session = g_new(PmonSession, 1);
    *session = (PmonSession){.channels = g_ptr_array_new(), .record_dir = g_strdup(record_dir)};
    g_hook_list_init(&session->listeners, sizeof(GHook));
    return session;
}

void pmon_session_drop_feeds_from(PmonSession *session, guint rank)
{
    while (session->channels->len > rank)
        pmon_channel_free(g_ptr_array_steal_index(session->channels, session->channels->len - 1));
}

void pmon_session_close(PmonSession *session)
{
    session->depth++;
    pmon_session_drop_feeds_from(session, 0);
    session->depth--;
    session->shown = 0;
    g_clear_handle_id(&session->releasing, g_source_remove);
}

void pmon_session_free(PmonSession *session)
{
    pmon_session_close(session);
    g_ptr_array_unref(session->channels);
    g_hook_list_clear(&session->listeners);
    g_queue_clear_full(&session->notices, (GDestroyNotify)pmon_notice_free);
    g_free(session->name);
    g_free(session->record_dir);
    g_free(session);
}

void pmon_session_add_listener(PmonSession *session, PmonSessionFunc func, gpointer data)
{
    GHook *hook = g_hook_alloc(&session->listeners);
    hook->func = func;
    hook->data = data;
    g_hook_append(&session->listeners, hook);
}

void pmon_session_remove_listener(PmonSession *session, PmonSessionFunc func, gpointer data)
{
    g_hook_destroy_link(&session->listeners,
                        g_hook_find_func_data(&session->listeners, TRUE, func, data));
}

static void call_listener(GHook *hook, gpointer change)
{
    ((PmonSessionFunc)hook->func)(*(PmonSessionChange *)change, hook->data);
}

void pmon_session_begin(PmonSession *session)
{
    session->depth++;
}

/* What a listener changes is announced after it has returned. */
void pmon_session_commit(PmonSession *session)
{
    while (session->depth == 1 && session->has_change) {
        PmonSessionChange change = session->change;
        session->has_change = FALSE;
        g_hook_list_marshal(&session->listeners, FALSE, call_listener, &change);
    }
    session->depth--;
}

gboolean pmon_session_keeps_sampling(const PmonSession *session)
{
    return (session->is_sampling && pmon_session_is_recording(session)) ||
           (session->catches_samples && session->channels->len &&
            pmon_trigger_settings(pmon_session_trigger(session)));
}

static gboolean needs_samples(const PmonSession *session)
{
    return session->wants_samples || pmon_session_keeps_sampling(session);
}

static void update_sampling(PmonSession *session)
{
    session->is_sampling = needs_samples(session);
    for (guint rank = 0; rank < session->channels->len; rank++) {
        PmonChannel *channel = pmon_session_channel(session, rank);
        /* The samples of a program that has ended can never be taken again, so they stay. */
        if (session->is_sampling ||
            pmon_dataset_flow(pmon_channel_dataset(channel)) != PMON_FLOW_ENDED)
            pmon_channel_sample(channel, session->is_sampling);
    }
    pmon_session_announce(session, PMON_SESSION_STATE);
}

static void release_sampling(gpointer data)
{
    PmonSession *session = data;
    session->releasing = 0;
    pmon_session_begin(session);
    update_sampling(session);
    pmon_session_commit(session);
}

void pmon_session_announce(PmonSession *session, PmonSessionChange change)
{
    /* Not at once: a trigger or a recording may end in the middle of a feed's delivery. */
    if (session->is_sampling && !needs_samples(session) && !session->releasing)
        session->releasing = g_idle_add_once(release_sampling, session);
    pmon_session_begin(session);
    session->change = session->has_change ? MAX(session->change, change) : change;
    session->has_change = TRUE;
    pmon_session_commit(session);
}

void pmon_notice_free(PmonNotice *notice)
{
    g_free(notice->text);
    g_free(notice->recording);
    g_free(notice);
}

static void add_notice(const PmonNotice *notice, gpointer data)
{
    PmonSession *session = data;
    PmonNotice kept = *notice;
    kept.text = pmon_printable(notice->text);
    kept.recording = g_strdup(notice->recording);
    if (notice->is_error)
        pmon_say("%s", notice->text);
    g_queue_push_tail(&session->notices, g_memdup2(&kept, sizeof kept));
    pmon_session_announce(session, PMON_SESSION_STATE);
}

void pmon_session_tell(PmonSession *session, char *text, gboolean is_error)
{
    add_notice(&(PmonNotice){.text = text, .is_error = is_error}, session);
    g_free(text);
}

void pmon_session_tell_error(PmonSession *session, GError *error)
{
    if (error) {
        add_notice(&(PmonNotice){.text = error->message, .is_error = TRUE}, session);
        g_error_free(error);
    }
}

PmonNotice *pmon_session_take_notice(PmonSession *session)
{
    return g_queue_pop_head(&session->notices);
}

PmonChannel *pmon_session_channel(const PmonSession *session, guint rank)
{
    return rank < session->channels->len ? session->channels->pdata[rank] : NULL;
}

PmonChannel *pmon_session_shown(const PmonSession *session)
{
    return pmon_session_channel(session, session->shown);
}

static gboolean is_needed(const PmonSession *session, guint rank)
{
    return rank == 0 || rank == session->shown ||
           pmon_channel_is_recording(pmon_session_channel(session, rank));
}

void pmon_session_resume(PmonSession *session)
{
    pmon_session_begin(session);
    for (guint rank = 0; rank < session->channels->len; rank++) {
        PmonChannel *channel = pmon_session_channel(session, rank);
        GError *error = NULL;
        if (is_needed(session, rank) && !pmon_channel_is_started(channel))
            pmon_channel_start(channel, &error);
        /* Starting with other columns ends its recording. */
        if (!is_needed(session, rank))
            pmon_channel_stop(channel);
        pmon_session_tell_error(session, error);
    }
    update_sampling(session);
    pmon_session_commit(session);
}

static void on_channel_changed(PmonChannel *channel, gboolean only_rows, gpointer data)
{
    PmonSession *session = data;
    guint rank;
    /* A recording that has failed may have been all that it ran for. */
    if (!only_rows && g_ptr_array_find(session->channels, channel, &rank) &&
        !is_needed(session, rank))
        pmon_channel_stop(channel);
    if (!only_rows || channel == pmon_session_shown(session))
        pmon_session_announce(session, only_rows ? PMON_SESSION_ROWS : PMON_SESSION_STATE);
}

PmonChannel *pmon_session_set_feed(PmonSession *session, guint rank, PmonFeed *feed,
                                   const char *label, const char *description)
{
    PmonChannelListener listener = {
        .changed = on_channel_changed, .told = add_notice, .data = session};
    PmonChannel *channel = pmon_channel_new(feed, label, description, &listener);
    pmon_session_begin(session);
    gboolean was_armed =
        !rank && session->channels->len && pmon_trigger_settings(pmon_session_trigger(session));
    if (rank < session->channels->len) {
        pmon_channel_set_sampled(channel,
                                 pmon_channel_sampled(pmon_session_channel(session, rank)));
        pmon_channel_free(g_ptr_array_steal_index(session->channels, rank));
    }
    g_ptr_array_insert(session->channels, rank, channel);
    if (was_armed)
        pmon_session_tell(
            session,
            g_strdup(_("Catching has stopped, since the graphs are of something else now.")),
            FALSE);
    pmon_session_announce(session, rank ? PMON_SESSION_STATE : PMON_SESSION_RESTART);
    pmon_session_commit(session);
    return channel;
}

void pmon_session_show(PmonSession *session, guint rank)
{
    g_return_if_fail(rank < session->channels->len);
    session->shown = rank;
    pmon_session_resume(session);
}

void pmon_session_set_name(PmonSession *session, const char *name)
{
    g_free(session->name);
    session->name = pmon_printable(name);
}

const char *pmon_session_name(const PmonSession *session)
{
    return session->name;
}

void pmon_session_stop(PmonSession *session)
{
    for (guint rank = session->channels->len; rank-- > 0;)
        pmon_channel_stop(pmon_session_channel(session, rank));
}

void pmon_session_set_recording(PmonSession *session, gboolean recording)
{
    if (recording == pmon_session_is_recording(session) || !pmon_session_can_record(session))
        return;
    pmon_session_begin(session);
    for (guint rank = 0; rank < session->channels->len; rank++)
        pmon_channel_set_recording(pmon_session_channel(session, rank), session->record_dir,
                                   recording && rank == session->shown);
    pmon_session_resume(session);
    pmon_session_commit(session);
}

gboolean pmon_session_is_recording(const PmonSession *session)
{
    for (guint rank = 0; rank < session->channels->len; rank++) {
        if (pmon_channel_is_recording(pmon_session_channel(session, rank)))
            return TRUE;
    }
    return FALSE;
}

static PmonFlow shown_flow(const PmonSession *session)
{
    return pmon_dataset_flow(pmon_channel_dataset(pmon_session_shown(session)));
}

gboolean pmon_session_can_record(const PmonSession *session)
{
    return pmon_session_is_recording(session) || shown_flow(session) == PMON_FLOW_RUNNING ||
           shown_flow(session) == PMON_FLOW_PAUSED;
}

void pmon_session_save(PmonSession *session, const char *path, gint64 from_ns, gint64 to_ns)
{
    GError *error = NULL;
    g_autofree char *text = g_strdup_printf(_("The recording is saved as %s"), path);
    if (pmon_channel_save(pmon_session_shown(session), path, from_ns, to_ns, &error))
        add_notice(&(PmonNotice){.text = text, .recording = (char *)path}, session);
    pmon_session_tell_error(session, error);
}

PmonTrigger *pmon_session_trigger(const PmonSession *session)
{
    return pmon_channel_trigger(pmon_session_channel(session, 0));
}

gboolean pmon_session_can_catch(const PmonSession *session)
{
    return session->shown == 0 &&
           (shown_flow(session) == PMON_FLOW_RUNNING || shown_flow(session) == PMON_FLOW_PAUSED);
}

gboolean pmon_session_catch(PmonSession *session, const PmonTriggerSettings *settings,
                            GError **error)
{
    g_autofree char *folder = pmon_recorder_folder(session->record_dir);
    return pmon_trigger_arm(pmon_session_trigger(session), settings, folder, error);
}

void pmon_session_set_sampling(PmonSession *session, gboolean sampling)
{
    session->wants_samples = sampling;
    pmon_session_resume(session);
}

void pmon_session_set_catch_sampling(PmonSession *session, gboolean sampling)
{
    session->catches_samples = sampling;
    pmon_session_resume(session);
}

gboolean pmon_session_is_sampling(const PmonSession *session)
{
    return session->is_sampling;
}

gboolean pmon_session_can_sample(const PmonSession *session)
{
    return session->is_sampling ||
           (pmon_channel_can(pmon_session_shown(session), PMON_FEED_SAMPLES) &&
            shown_flow(session) != PMON_FLOW_ENDED);
}

void pmon_session_set_sampled(PmonSession *session, int sampled)
{
    pmon_channel_set_sampled(pmon_session_shown(session), sampled);
    pmon_session_resume(session);
}
