/* The password prompt in a terminal. pkexec has one of its own, but in several releases of polkit,
 * Debian 12's among them, that one rejects the right password ("No session for cookie"). */
#pragma once

#include <gio/gio.h>

/* May return NULL: pkexec then reports the lack of an agent, if it needs one. */
GSubprocess *pmon_unlock_agent_start(void);
void pmon_unlock_agent_stop(GSubprocess *agent);

/* Waits with no time limit, since somebody may be typing. FALSE if cancelled. */
gboolean pmon_unlock_wait_for_input(int fd, GCancellable *cancellable, GError **error);
