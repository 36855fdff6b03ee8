/* The options that choose what a command watches, and the end of the watching. */
#pragma once

#include "cli/cli.h"

typedef struct {
    GOptionEntry options[9];
    char *core, *cpu_list, *pids, *tids, *cgroup_name, *duration;
    gint64 duration_ns; /* 0 for none */
    gboolean is_out_of_time, has_ended;
    gboolean all, children;
    gboolean defaults_to_all; /* and not to core 0 */
    PmonCpus *cpus;           /* NULL when the program itself is watched */
    const char *cgroup;
    PmonFollowed *program; /* the PmonCli's; NULL without -p, -t or a command */
    gboolean is_far;
    guint signal_watch; /* from the start on */
} PmonCliTarget;

PmonCliTarget *pmon_cli_target_new(void);
void pmon_cli_target_free(PmonCliTarget *target);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PmonCliTarget, pmon_cli_target_free)

gboolean pmon_cli_target_is_given(const PmonCliTarget *target, const PmonCli *cli);
gboolean pmon_cli_target_require(const PmonCliTarget *target, const PmonCli *cli, GError **error);
/* Whether an option names CPUs or a cgroup, so that a command only says for how long. */
gboolean pmon_cli_target_has_cpus(const PmonCliTarget *target);
/* What @kind comes to for this target. */
PmonUnlockKind pmon_cli_target_permission(const PmonCliTarget *target, PmonUnlockKind kind);
/* Checks the options, and has the command ready to run. */
gboolean pmon_cli_target_prepare(PmonCliTarget *target, PmonCli *cli, GError **error);
/* So that it can be prepared for another run. */
void pmon_cli_target_reset(PmonCliTarget *target, PmonCli *cli);
PmonTarget pmon_cli_target_get(const PmonCliTarget *target);
/* Starts the command. Signals then go on to it; without one, they ask for the end. */
gboolean pmon_cli_target_start(PmonCliTarget *target, GError **error);
/* Runs the main loop until the program ends, a signal asks for it, the duration is over, or
 * @is_done is set. */
void pmon_cli_target_run(PmonCliTarget *target, const gboolean *is_done);
/* Whether there is a command, and it has not ended. */
gboolean pmon_cli_target_runs_on(const PmonCliTarget *target);
/* Waits for the command and gives its status; without one, 0. One that has outlasted the duration
 * gets SIGTERM first, and to end by that is no failure. */
int pmon_cli_target_status(PmonCliTarget *target);
