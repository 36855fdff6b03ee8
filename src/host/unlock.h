/* Opening counters through the privileged helper, with polkit's consent. */
#pragma once

#include <gio/gio.h>

#include "host/host.h"

/* Sets of permissions. All include counting. */
typedef enum {
    PMON_UNLOCK_COUNTING = 0,
    PMON_UNLOCK_CGROUPS = 1 << 0,
    PMON_UNLOCK_SAMPLING = 1 << 1,
    PMON_UNLOCK_STACKS = PMON_UNLOCK_CGROUPS | PMON_UNLOCK_SAMPLING,
} PmonUnlockKind;

static inline gboolean pmon_unlock_includes(PmonUnlockKind kind, PmonUnlockKind other)
{
    return (kind & other) == other;
}

/* The helper's argument, and the end of the polkit action's name. */
const char *pmon_unlock_kind_name(PmonUnlockKind kind);

#define PMON_UNLOCK_ERROR (pmon_unlock_error_quark())
GQuark pmon_unlock_error_quark(void);

typedef enum {
    PMON_UNLOCK_ERROR_DISMISSED, /* the user cancelled the prompt */
    PMON_UNLOCK_ERROR_NOT_AUTHORISED,
    PMON_UNLOCK_ERROR_NO_AGENT,
    PMON_UNLOCK_ERROR_NO_PKEXEC,
    PMON_UNLOCK_ERROR_NO_HELPER,
    PMON_UNLOCK_ERROR_NO_SETUID,
    PMON_UNLOCK_ERROR_HELPER_DIED,
    PMON_UNLOCK_ERROR_FAILED,
} PmonUnlockError;

/* A running helper. */
typedef struct PmonUnlock PmonUnlock;

/* Whether pkexec and the helper exist, and setuid can work. */
gboolean pmon_unlock_is_possible(GError **error);

/* Finds the greatest kind that @most includes and that polkit would allow without a password. Never
 * prompts; FALSE if there is none, and for any failure. */
void pmon_unlock_find_silent_async(PmonUnlockKind most, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer data);
gboolean pmon_unlock_find_silent_finish(GAsyncResult *result, PmonUnlockKind *kind);
/* The same, and blocks. */
gboolean pmon_unlock_find_silent(PmonUnlockKind most, PmonUnlockKind *kind);

/* Never asks in the terminal. @cancellable withdraws the prompt, and the error is then
 * G_IO_ERROR_CANCELLED. */
void pmon_unlock_start_async(PmonUnlockKind kind, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer data);
PmonUnlock *pmon_unlock_start_finish(GAsyncResult *result, GError **error);
/* Blocks, and may ask in the terminal. */
PmonUnlock *pmon_unlock_start(PmonUnlockKind kind, GError **error);
/* The same without the terminal, for a kind that needs no password. */
PmonUnlock *pmon_unlock_start_unattended(PmonUnlockKind kind, GError **error);
/* Connects to a helper that a service manager starts for the socket at @path. */
PmonUnlock *pmon_unlock_connect(const char *path, GError **error);
/* The last step of starting: takes over @socket, on which the helper has said hello. */
PmonUnlock *pmon_unlock_new(int socket);

/* Lives as long as @unlock. Besides the kernel's errors it gives -EPERM for what the helper
 * refuses, -EBADMSG for a cgroup where its kind has none, -EMFILE, and -EPIPE once the helper is
 * gone or has been silent for five seconds. */
PmonOpener *pmon_unlock_opener(PmonUnlock *unlock);

/* Calls back once, in this thread's default main context, when the helper is gone. The callback
 * replaces an earlier one, and may free @unlock. */
void pmon_unlock_on_exit(PmonUnlock *unlock, void (*callback)(gpointer), gpointer data);

/* Ends the helper, with no callback. Open counters stay open. No thread may be in the opener. */
void pmon_unlock_free(PmonUnlock *unlock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonUnlock, pmon_unlock_free)
