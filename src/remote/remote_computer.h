/* Another computer, reached through the user's ssh. */
#pragma once

#include "feed/computer.h"
#include "host/unlock.h"
#include "remote/ssh.h"

typedef struct {
    const char *host;
    PmonPrompting prompting;
    const char *sysroot; /* these two are paths there, and may be NULL */
    char *const *event_lists;
    gboolean may_unlock; /* for as much of the next as polkit there gives without a password */
    PmonUnlockKind most;
} PmonRemoteOptions;

/* Runs the default main loop until it is connected. From then on it connects again by itself. */
PmonComputer *pmon_remote_computer_new(const PmonRemoteOptions *options, GError **error);
/* After a login that was given up: asks the user once more. FALSE if the link is up anyway. */
gboolean pmon_remote_computer_try_again(PmonComputer *computer);
/* As following a command, for one of pmon's own. @words start with its name, and @result gets what
 * it would have written as its result. */
PmonFollowed *pmon_remote_computer_run(PmonComputer *computer, char *const *words, GString *result,
                                       GError **error);
