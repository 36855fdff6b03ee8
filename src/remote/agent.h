/* The far end of a link. It counts for its client, and lasts only as long as the link does. */
#pragma once

#include "remote/values.h"

typedef struct PmonAgent PmonAgent;

/* Gives the computer that a client's first message asks for. */
typedef PmonComputer *(*PmonAgentComputerFunc)(const PmonHello *hello, gpointer data,
                                               GError **error);

/* Takes both descriptors, after the greeting, and works in the default main loop. */
PmonAgent *pmon_agent_new(int input, int output, PmonAgentComputerFunc make_computer,
                          gpointer data);
/* Once the client is gone, silent or at fault. @error is set for the last. */
gboolean pmon_agent_is_done(const PmonAgent *agent, GError **error);
/* Releases every counter. A command that still runs gets SIGHUP, as at a logout. */
void pmon_agent_free(PmonAgent *agent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonAgent, pmon_agent_free)
