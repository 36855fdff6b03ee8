#include "cli/elsewhere.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/eventfd.h>

#include "cli/ending.h"
#include "model/error.h"
#include "model/printable.h"
#include "remote/remote_computer.h"

static gboolean on_signal(int fd, GIOCondition condition, gpointer command)
{
    eventfd_read(fd, &(eventfd_t){0});
    pmon_followed_signal(command, pmon_ending_signal());
    return G_SOURCE_CONTINUE;
}

guint pmon_cli_pass_on_signals(PmonFollowed *command, GError **error)
{
    int fd = pmon_ending_start(0, error);
    return fd < 0 ? 0 : g_unix_fd_add(fd, G_IO_IN, on_signal, command);
}

static void on_told(const char *text, gboolean is_error, gpointer is_lost)
{
    *(gboolean *)is_lost = TRUE;
}

static int run(PmonComputer *computer, char *const *words, GString *result, GError **error)
{
    gboolean is_lost = FALSE;
    computer->told = on_told;
    computer->data = &is_lost;
    g_autoptr(PmonFollowed) command = pmon_remote_computer_run(computer, words, result, error);
    guint signals = command ? pmon_cli_pass_on_signals(command, error) : 0;
    int status = signals && pmon_followed_release(command, error) ? pmon_followed_wait(command)
                                                                  : PMON_EXIT_FAILURE;
    g_clear_handle_id(&signals, g_source_remove);
    computer->told = NULL;
    if (is_lost)
        pmon_fail(error,
                  _("The link to %s was lost before the command had ended, so there is no result."),
                  computer->host);
    return status;
}

static void write_fields(PmonOutput *output, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "\t", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *far = *part;
        *part = pmon_printable_lines(far);
    }
    g_autofree char *printable = g_strjoinv("\t", parts);
    pmon_output_write_bytes(output, printable, strlen(printable), error);
}

int pmon_cli_run_elsewhere(PmonCli *cli, PmonOutput *output, PmonResultKind kind, GError **error)
{
    g_autoptr(PmonOutput) standard = output ? NULL : pmon_output_open(NULL, error);
    output = output ? output : standard;
    g_autoptr(PmonComputer) computer = pmon_remote_computer_new(
        &(PmonRemoteOptions){.host = cli->host, .prompting = PMON_PROMPT_AS_USUAL}, error);
    if (!computer)
        return PMON_EXIT_FAILURE;
    g_autoptr(GString) result = g_string_new(NULL);
    GError *failure = NULL;
    int status = run(computer, cli->far_words, result, &failure);
    if (failure)
        g_propagate_error(error, failure);
    else if (kind == PMON_RESULT_BYTES)
        pmon_output_write_bytes(output, result->str, result->len, error);
    else if (kind == PMON_RESULT_FIELDS)
        write_fields(output, result->str, error);
    else
        pmon_output_write(output, result, error);
    return status;
}
