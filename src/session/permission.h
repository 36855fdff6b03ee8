/* Asking polkit for the helper, and living without it. */
#pragma once

#include "feed/computer.h"
#include "session/session.h"

typedef struct PmonPermission PmonPermission;

/* Borrows both. @on_granted is called when @computer can open more than it could.
 * Another computer has taken all that it can get, and is never asked. */
PmonPermission *pmon_permission_new(PmonSession *session, PmonComputer *computer,
                                    GSourceOnceFunc on_granted, gpointer data);
/* Only after the session's feeds, which may be inside a helper's opener. */
void pmon_permission_free(PmonPermission *permission);

/* Whether something in the shown channel is denied that the helper would be allowed. */
gboolean pmon_permission_would_help(PmonPermission *permission);
gboolean pmon_permission_is_pending(const PmonPermission *permission);
void pmon_permission_ask(PmonPermission *permission);
/* Only if it would help, and for as much as polkit gives without a password. */
void pmon_permission_ask_if_silent(PmonPermission *permission);

/* Why the shown channel cannot be sampled, if so. */
PmonVerdict pmon_permission_sampling_refusal(const PmonPermission *permission);
/* Whether it is sampled, but unlocking would add stacks, waits or kernel mode. */
gboolean pmon_permission_limits_samples(const PmonPermission *permission);
/* Why hardware events are missing where no click can change that; else NULL. */
char *pmon_permission_obstacle(PmonPermission *permission);
