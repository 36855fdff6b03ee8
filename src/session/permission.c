#include "session/permission.h"

#include <glib/gi18n-lib.h>

#include "feed/questions.h"
#include "host/unlock.h"

struct PmonPermission {
    PmonSession *session;
    PmonHost *host;       /* NULL for another computer */
    const char *far_host; /* its name */
    GSourceOnceFunc on_granted;
    gpointer data;
    GPtrArray *unlocks; /* all that ever ran: another thread may still be inside one */
    GCancellable *lifetime;
    PmonUnlockKind asked_kind, helper_kind;
    gboolean is_pending;
    gboolean stacks_were_refused; /* by the last prompt */
};

PmonPermission *pmon_permission_new(PmonSession *session, PmonComputer *computer,
                                    GSourceOnceFunc on_granted, gpointer data)
{
    PmonPermission *permission = g_new(PmonPermission, 1);
    *permission = (PmonPermission){
        .session = session,
        .host = computer->context ? computer->context->host : NULL,
        .far_host = computer->host,
        .on_granted = on_granted,
        .data = data,
        .unlocks = g_ptr_array_new_with_free_func((GDestroyNotify)pmon_unlock_free),
        .lifetime = g_cancellable_new(),
    };
    return permission;
}

void pmon_permission_free(PmonPermission *permission)
{
    g_cancellable_cancel(permission->lifetime);
    g_object_unref(permission->lifetime);
    if (permission->host)
        pmon_host_set_opener(permission->host, NULL);
    g_ptr_array_unref(permission->unlocks);
    g_free(permission);
}

static gboolean has_helper_for(const PmonPermission *permission, PmonUnlockKind kind)
{
    return permission->host && permission->host->opener &&
           pmon_unlock_includes(permission->helper_kind, kind);
}

static gboolean watches_cgroup(const PmonPermission *permission)
{
    return pmon_dataset_schema(pmon_channel_dataset(pmon_session_channel(permission->session, 0)))
               ->cgroup != NULL;
}

static PmonUnlockKind kind_for_counting(const PmonPermission *permission)
{
    return watches_cgroup(permission) ? PMON_UNLOCK_CGROUPS : PMON_UNLOCK_COUNTING;
}

PmonVerdict pmon_permission_sampling_refusal(const PmonPermission *permission)
{
    PmonVerdict refusal = pmon_channel_sampling(pmon_session_shown(permission->session)).verdict;
    /* A helper that only counts refuses to sample; one that samples can be asked for. */
    if (refusal.status == PMON_STATUS_DENIED && has_helper_for(permission, PMON_UNLOCK_COUNTING) &&
        !has_helper_for(permission, PMON_UNLOCK_SAMPLING))
        return pmon_verdict(PMON_REASON_SAMPLING_LOCKED);
    return refusal;
}

gboolean pmon_permission_limits_samples(const PmonPermission *permission)
{
    return !has_helper_for(permission, PMON_UNLOCK_STACKS) &&
           pmon_channel_samples_in_part(pmon_session_shown(permission->session));
}

static gboolean lacks_permission(PmonPermission *permission)
{
    PmonChannel *channel = pmon_session_shown(permission->session);
    const PmonDataset *dataset = pmon_channel_dataset(channel);
    if (pmon_dataset_flow(dataset) == PMON_FLOW_ENDED)
        return FALSE;
    if (pmon_permission_sampling_refusal(permission).unlockable ||
        pmon_permission_limits_samples(permission))
        return TRUE;
    if (has_helper_for(permission, kind_for_counting(permission)))
        return FALSE;
    const PmonSchema *schema = pmon_dataset_schema(dataset);
    for (guint i = 0; i < schema->n_columns; i++) {
        if (schema->columns[i].verdict.unlockable || schema->columns[i].user_only)
            return TRUE;
    }
    /* A helper that died leaves its counters running: nothing is missing until one is opened. */
    return !permission->unlocks->len &&
           pmon_offer_check(pmon_channel_offer(channel), "context-switches").unlockable;
}

gboolean pmon_permission_would_help(PmonPermission *permission)
{
    return permission->host && lacks_permission(permission) && pmon_unlock_is_possible(NULL);
}

gboolean pmon_permission_is_pending(const PmonPermission *permission)
{
    return permission->is_pending;
}

char *pmon_permission_obstacle(PmonPermission *permission)
{
    PmonOffer *offer = pmon_channel_offer(pmon_session_shown(permission->session));
    PmonVerdict hardware = pmon_offer_check(offer, "cycles");
    PmonVerdict kernel = pmon_offer_check(offer, "context-switches");
    if (permission->far_host && lacks_permission(permission)) {
        g_autofree char *advice = pmon_advise_on_permission(permission->far_host);
        return g_strconcat(_("Some counters or samples need permission."), " ", advice, NULL);
    }
    /* The graphs say so already. */
    if (hardware.status == PMON_STATUS_OFFLINE)
        return NULL;
    g_autoptr(GError) obstacle = NULL;
    if (hardware.unlockable || kernel.unlockable)
        pmon_unlock_is_possible(&obstacle);
    const char *reason = hardware.status != PMON_STATUS_OK ? pmon_reason_text(hardware.reason)
                         : obstacle                        ? pmon_reason_text(kernel.reason)
                                                           : NULL;
    if (!reason || (hardware.unlockable && !obstacle))
        return NULL;
    return g_strjoin(" ", reason, obstacle ? obstacle->message : NULL, NULL);
}

static PmonUnlockKind wanted_kind(const PmonPermission *permission)
{
    return pmon_session_is_sampling(permission->session) ? PMON_UNLOCK_STACKS
                                                         : kind_for_counting(permission);
}

static void set_opener(PmonPermission *permission, PmonOpener *opener)
{
    pmon_host_set_opener(permission->host, opener);
    permission->helper_kind = permission->asked_kind;
    for (guint rank = 0; pmon_session_channel(permission->session, rank); rank++)
        pmon_channel_forget_offer(pmon_session_channel(permission->session, rank));
}

static void on_helper_exit(gpointer data)
{
    PmonPermission *permission = data;
    set_opener(permission, NULL);
    pmon_session_tell(permission->session,
                      g_strdup(_("The helper that opens counters has stopped. The graphs go on; "
                                 "changing one will need Unlock again.")),
                      TRUE);
}

static void ignore_exit(gpointer data)
{
}

/* A rule that is older than stacks may give sampling for a password that the user does have. */
static gboolean refuses_stacks(const PmonPermission *permission, const GError *error)
{
    return permission->asked_kind == PMON_UNLOCK_STACKS && !watches_cgroup(permission) &&
           !has_helper_for(permission, PMON_UNLOCK_SAMPLING) &&
           (g_error_matches(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_NOT_AUTHORISED) ||
            g_error_matches(error, PMON_UNLOCK_ERROR, PMON_UNLOCK_ERROR_DISMISSED));
}

static void on_unlocked(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autoptr(GError) error = NULL;
    PmonUnlock *unlock = pmon_unlock_start_finish(result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    PmonPermission *permission = data;
    GPtrArray *unlocks = permission->unlocks;
    permission->is_pending = FALSE;
    permission->stacks_were_refused = refuses_stacks(permission, error);
    if (!unlock) {
        const char *choice = permission->stacks_were_refused
                                 ? _("Unlock again to ask for samples without call stacks.")
                                 : NULL;
        pmon_session_tell(permission->session, g_strjoin(" ", error->message, choice, NULL), TRUE);
        return;
    }
    if (unlocks->len)
        pmon_unlock_on_exit(unlocks->pdata[unlocks->len - 1], ignore_exit, NULL);
    g_ptr_array_add(unlocks, unlock);
    pmon_unlock_on_exit(unlock, on_helper_exit, permission);
    set_opener(permission, pmon_unlock_opener(unlock));
    permission->on_granted(permission->data);
}

static void ask_for(PmonPermission *permission, PmonUnlockKind kind)
{
    if (permission->is_pending || !permission->host)
        return;
    permission->is_pending = TRUE;
    permission->asked_kind = kind;
    pmon_unlock_start_async(kind, permission->lifetime, on_unlocked, permission);
    pmon_session_announce(permission->session, PMON_SESSION_STATE);
}

void pmon_permission_ask(PmonPermission *permission)
{
    PmonUnlockKind most =
        permission->stacks_were_refused ? PMON_UNLOCK_SAMPLING : PMON_UNLOCK_STACKS;
    ask_for(permission, wanted_kind(permission) & most);
}

static void on_silence_known(GObject *source, GAsyncResult *result, gpointer permission)
{
    PmonUnlockKind kind;
    /* Also FALSE once @permission is gone. */
    if (pmon_unlock_find_silent_finish(result, &kind) && !has_helper_for(permission, kind) &&
        pmon_unlock_includes(kind, kind_for_counting(permission)))
        ask_for(permission, kind);
}

void pmon_permission_ask_if_silent(PmonPermission *permission)
{
    if (pmon_permission_would_help(permission))
        pmon_unlock_find_silent_async(wanted_kind(permission), permission->lifetime,
                                      on_silence_known, permission);
}
