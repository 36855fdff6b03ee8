/* A program on another machine. What a command prints there is printed here. */
#pragma once

#include "feed/followed.h"
#include "remote/link.h"

/* As ssh's own, for a command whose end was lost with the link. */
#define PMON_STATUS_OF_LOST_COMMAND 255
#define PMON_MAX_RESULT_BYTES (1 << 30)

typedef struct PmonRemoteProgram PmonRemoteProgram;

/* Sets @slot to it, and to NULL when it is freed. With @result, the command is one of pmon's own,
 * and what it would have written as its result is added to that. */
PmonFollowed *pmon_remote_program_new(PmonLink *link, const PmonProgramChoice *choice,
                                      GString *result, PmonRemoteProgram **slot, GError **error);

/* For the link's listener. */
void pmon_remote_program_receive(PmonRemoteProgram *program, guint kind, guint subject,
                                 PmonCoder *fields);
void pmon_remote_program_end_delivery(PmonRemoteProgram *program);
/* A command ends with its agent. */
void pmon_remote_program_lose(PmonRemoteProgram *program);
/* Has a new agent go on with it, if it is still there. */
void pmon_remote_program_resume(PmonRemoteProgram *program, gboolean was_rebooted);
