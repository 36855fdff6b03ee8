/* The agent's answers on what its computer has: the kinds from PMON_ASK_EVENTS on. */
#pragma once

#include "remote/agent_parts.h"

void pmon_agent_answer_question(PmonAgentState *state, PmonAgentMessage *message);
