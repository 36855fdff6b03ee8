/* Commands on another machine. */
#pragma once

#include "cli/cli.h"
#include "cli/output.h"

/* For a @cli that has far_words: runs it on the host, and writes its result to @output here, or
 * with NULL to the standard output. That is made printable unless it @is_binary. Returns the exit
 * status. */
int pmon_cli_run_elsewhere(PmonCli *cli, PmonOutput *output, gboolean is_binary, GError **error);
/* Has the main loop hand the signals that would end this process to @command, which is on the host.
 * Returns the source's ID, or 0. */
guint pmon_cli_pass_on_signals(PmonFollowed *command, GError **error);
