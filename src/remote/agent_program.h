/* The program that the agent follows, and a command's output on its way to the client. */
#pragma once

#include "remote/agent_parts.h"

typedef struct PmonAgentProgram PmonAgentProgram;

/* Borrows @state, and keeps its followed program. */
PmonAgentProgram *pmon_agent_program_new(PmonAgentState *state);
void pmon_agent_program_free(PmonAgentProgram *program);
void pmon_agent_program_handle(PmonAgentProgram *program, PmonAgentMessage *message);
/* When the link has room again. */
void pmon_agent_program_read_on(PmonAgentProgram *program);
