/* What the unlock*.c files share. */
#pragma once

#include "host/unlock.h"

/* Takes over @socket, on which the helper has said hello. */
PmonUnlock *pmon_unlock_new(int socket);

/* Waits with no time limit, since somebody may be typing. FALSE if cancelled. */
gboolean pmon_unlock_wait_for_input(int fd, GCancellable *cancellable, GError **error);

/* May return NULL: pkexec then reports the lack of an agent, if it needs one. */
GSubprocess *pmon_unlock_agent_start(GCancellable *cancellable);
void pmon_unlock_agent_stop(GSubprocess *agent);
