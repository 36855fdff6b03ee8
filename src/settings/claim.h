/* One window for each core, for each user. A claim is a lock on one byte of a file in the user's
 * runtime directory, so the kernel drops it however the process ends. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Those on the cores of one host, which is NULL for this machine. A process has at most one of
 * these: closing any descriptor of the file drops its locks. */
typedef struct PmonClaims PmonClaims;

/* FALSE if this user has never claimed a core. Opening creates the file. */
gboolean pmon_claims_exist(const char *host);
PmonClaims *pmon_claims_open(const char *host, GError **error);
void pmon_claims_free(PmonClaims *claims);

/* On success, the core that was held before is let go. */
gboolean pmon_claims_take(PmonClaims *claims, guint core);
void pmon_claims_release(PmonClaims *claims);
/* Whether another process holds @core. Its @pid, if asked for, is 0 where we cannot see it. */
gboolean pmon_claims_is_taken(const PmonClaims *claims, guint core, pid_t *pid);
