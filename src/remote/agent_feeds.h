/* The agent's feeds, and the sink that sends what they give. */
#pragma once

#include "remote/agent_parts.h"

typedef struct PmonAgentFeeds PmonAgentFeeds;

/* Borrows @state. */
PmonAgentFeeds *pmon_agent_feeds_new(PmonAgentState *state);
void pmon_agent_feeds_free(PmonAgentFeeds *feeds);
void pmon_agent_feeds_handle(PmonAgentFeeds *feeds, PmonAgentMessage *message);

/* Makes a target as it was read into one for this machine. FALSE if none of its CPUs is here. */
gboolean pmon_agent_complete_target(const PmonAgentState *state, PmonTarget *target,
                                    GError **error);
