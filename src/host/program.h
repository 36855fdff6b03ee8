/* A program to watch: a command that we start, or processes or threads that already run. */
#pragma once

#include "model/request.h"

typedef struct PmonProgram PmonProgram;

/* As the user names it. */
typedef struct {
    char *const *command; /* to be started; else NULL, and the rest counts */
    GArray *ids;          /* of pid_t, without repeats */
    gboolean are_threads;
    gboolean with_children; /* those that already run too */
    /* 0; or to go on with what was chosen at this pmon_process_clock(). Those that have ended since
     * are then passed over. */
    guint64 chosen_at;
} PmonProgramChoice;

/* Notes the environment that commands are to get. Call it first in main(). */
void pmon_program_remember_start(void);

/* Forks a child that waits, so that counters can be opened on it before it execs. */
PmonProgram *pmon_program_prepare(char *const *argv, GError **error);
/* The same for a command; else attaches to what runs. */
PmonProgram *pmon_program_new(const PmonProgramChoice *choice, GError **error);
/* A command that was never released is not run; one that runs goes on. */
void pmon_program_free(PmonProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonProgram, pmon_program_free)

/* Lets a prepared command exec. FALSE if it could not; its status is then 126 or 127. */
gboolean pmon_program_release(PmonProgram *program, GError **error);
/* Borrows from @program. */
PmonTarget pmon_program_target(const PmonProgram *program);
/* That of the first process or thread. */
const char *pmon_program_name(const PmonProgram *program);
guint64 pmon_program_chosen_at(const PmonProgram *program);
/* Sentences on the running children that are not watched, or NULL if there are none. */
char *pmon_program_describe_left_out(const PmonProgram *program);

/* Whether all that was chosen has. */
gboolean pmon_program_has_ended(const PmonProgram *program);
/* Has the default main loop call @func then, unless @program is freed first. */
void pmon_program_on_end(PmonProgram *program, GSourceOnceFunc func, gpointer data);
/* Only a command gets it. One that is stopped is woken for it. */
void pmon_program_signal(PmonProgram *program, int number);
/* Waits for a command, and gives its status as a shell would. 0 for what was attached to. */
int pmon_program_wait(PmonProgram *program);
