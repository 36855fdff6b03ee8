/* A program to watch: a command that we start, or a process that already runs. */
#pragma once

#include "model/request.h"

typedef struct PmonProgram PmonProgram;

/* Notes the environment that commands are to get. Call it first in main(). */
void pmon_program_remember_start(void);

/* Forks a child that waits, so that counters can be opened on it before it execs. */
PmonProgram *pmon_program_prepare(char *const *argv, GError **error);
/* @with_children takes in those that already run. */
PmonProgram *pmon_program_attach(pid_t pid, gboolean with_children, GError **error);
/* A command that was never released is not run; one that runs goes on. */
void pmon_program_free(PmonProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProgram, pmon_program_free)

/* Lets a prepared command exec. FALSE if it could not; its status is then 126 or 127. */
gboolean pmon_program_release(PmonProgram *program, GError **error);
PmonTarget pmon_program_target(const PmonProgram *program);
const char *pmon_program_name(const PmonProgram *program);
/* Sentences on the running children that are not watched, or NULL if there are none. */
char *pmon_program_describe_left_out(const PmonProgram *program);
gboolean pmon_program_has_all_children(const PmonProgram *program);
/* Readable once the program has ended. */
int pmon_program_fd(const PmonProgram *program);
/* Waits for a command, and gives its status as a shell would. 0 for an attached process. */
int pmon_program_wait(PmonProgram *program);
