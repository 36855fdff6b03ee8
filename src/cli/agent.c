#include "remote/agent.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/output.h"
#include "feed/local_computer.h"
#include "host/signals.h"
#include "model/error.h"
#include "model/flag.h"
#include "remote/greeting.h"

static PmonComputer *make_computer(const PmonHello *hello, gpointer unlock, GError **error)
{
    PmonContext *context = pmon_context_new(
        &(PmonContextOptions){.sysroot = hello->sysroot, .event_lists = hello->event_lists}, error);
    if (context && hello->may_unlock)
        *(PmonUnlock **)unlock = pmon_cli_unlock_silently(context->host, hello->most);
    return context ? pmon_local_computer_new(context) : NULL;
}

/* So that no child reads from the link, or writes into it. */
static int take_stream(int fd)
{
    int own = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1),
        nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, fd);
    close(nothing);
    return own;
}

int pmon_command_agent(char **argv, GError **error)
{
    PmonSyntax syntax = {"", N_("The far end of --host, which starts it through ssh."),
                         .only_reads_files = TRUE};
    g_autoptr(PmonCli) cli = pmon_cli_new(&syntax, argv, error);
    if (!cli)
        return PMON_EXIT_FAILURE;
    if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
        pmon_fail_usage(error, _("The agent is not for a terminal. On your own machine, run "
                                 "“perfmonitor --host HOST”, or add --host to a command."));
        return PMON_EXIT_USAGE;
    }
    g_autofree char *greeting = pmon_greeting_new();
    gboolean is_signalled = FALSE;
    guint signals = pmon_signals_add(pmon_set_flag, &is_signalled, error);
    if (!signals || pmon_cli_print(g_string_new(greeting), error) != PMON_EXIT_OK)
        return PMON_EXIT_FAILURE;
    int input = take_stream(STDIN_FILENO), output = take_stream(STDOUT_FILENO);
    g_autoptr(PmonAgent) agent = pmon_agent_new(input, output, make_computer, &cli->unlock);
    while (!is_signalled && !pmon_agent_is_done(agent, error))
        g_main_context_iteration(NULL, TRUE);
    g_source_remove(signals);
    return PMON_EXIT_OK;
}
