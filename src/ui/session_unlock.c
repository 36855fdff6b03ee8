/* Asking polkit for the helper, and living without it. */
#include <glib/gi18n-lib.h>

#include "ui/session.h"

static gboolean lacks_permission(PmonSession *session)
{
    if (session->file || session->has_ended)
        return FALSE;
    if (session->sampling_refusal.unlockable)
        return TRUE;
    if (session->host->opener)
        return FALSE;
    for (guint i = 0; i < PMON_GRAPHS; i++) {
        if (session->graphs[i].latest.verdict.unlockable || session->graphs[i].column.user_only)
            return TRUE;
    }
    /* A helper that died leaves its counters running: nothing is missing until one is opened. */
    return !session->unlocks->len &&
           pmon_prober_spec(session->prober, "context-switches").unlockable;
}

gboolean pmon_session_can_unlock(PmonSession *session)
{
    return lacks_permission(session) && pmon_unlock_is_possible(NULL);
}

static PmonUnlockKind wanted_kind(const PmonSession *session)
{
    return session->sampled == PMON_SAMPLE_NOTHING ? PMON_UNLOCK_COUNTING : PMON_UNLOCK_SAMPLING;
}

static void on_helper_exit(gpointer data)
{
    PmonSession *session = data;
    PmonTarget target = pmon_session_target(session);
    pmon_host_set_opener(session->host, NULL);
    session->helper_samples = FALSE;
    pmon_prober_free(session->prober);
    session->prober = pmon_prober_new(session->catalog, &target);
    pmon_session_tell(session,
                      g_strdup(_("The helper that opens counters has stopped. The graphs go on; "
                                 "changing one will need Unlock again.")),
                      TRUE, NULL);
}

static void ignore_exit(gpointer data)
{
}

static void on_unlocked(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    PmonUnlock *unlock = pmon_unlock_start_finish(result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    PmonSession *session = data;
    session->is_unlocking = FALSE;
    if (!unlock) {
        pmon_session_tell(session, g_strdup(error->message), TRUE, NULL);
        return;
    }
    if (session->unlocks->len)
        pmon_unlock_on_exit(session->unlocks->pdata[session->unlocks->len - 1], ignore_exit, NULL);
    g_ptr_array_add(session->unlocks, unlock);
    pmon_unlock_on_exit(unlock, on_helper_exit, session);
    pmon_host_set_opener(session->host, pmon_unlock_opener(unlock));
    session->helper_samples = session->unlock_kind == PMON_UNLOCK_SAMPLING;
    pmon_session_apply(session, !session->has_ended);
}

void pmon_session_unlock(PmonSession *session)
{
    if (session->is_unlocking)
        return;
    session->is_unlocking = TRUE;
    session->unlock_kind = wanted_kind(session);
    pmon_unlock_start_async(session->unlock_kind, FALSE, session->lifetime, on_unlocked, session);
    pmon_session_notify(session, PMON_SESSION_STATE);
}

static void on_silence_known(GObject *source, GAsyncResult *result, gpointer data)
{
    /* Also FALSE once the session is gone. */
    if (pmon_unlock_is_silent_finish(result))
        pmon_session_unlock(data);
}

void pmon_session_unlock_if_silent(PmonSession *session)
{
    if (pmon_session_can_unlock(session))
        pmon_unlock_is_silent_async(wanted_kind(session), session->lifetime, on_silence_known,
                                    session);
}
