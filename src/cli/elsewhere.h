/* Commands on another machine. */
#pragma once

#include "cli/cli.h"
#include "cli/output.h"

typedef enum {
    PMON_RESULT_TEXT,   /* it is made printable */
    PMON_RESULT_FIELDS, /* so is this, but for its tabs */
    PMON_RESULT_BYTES,
} PmonResultKind;

/* For a @cli that has far_words: runs it on the host, and writes its result to @output here, or
 * with NULL to the standard output. Returns the exit status. */
int pmon_cli_run_elsewhere(PmonCli *cli, PmonOutput *output, PmonResultKind kind, GError **error);
/* Has the main loop hand the signals that would end this process to @command, which is on the host.
 * Returns the source's ID, or 0. */
guint pmon_cli_pass_on_signals(PmonFollowed *command, GError **error);
