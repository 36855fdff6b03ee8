#include "remote/ssh_failure.h"

#include <glib/gi18n-lib.h>
#include <signal.h>

#include "model/error.h"
#include "model/printable.h"
#include "model/text.h"
#include "remote/greeting.h"
#include "remote/protocol.h"

#define STATUS_OF_SSH 255
#define STATUS_NOT_FOUND 127
#define MAX_HOST_BYTES 200
#define MAX_QUOTED_BYTES 300

G_DEFINE_QUARK(pmon_ssh_error, pmon_ssh_error)

gboolean pmon_ssh_check_host(const char *host, GError **error)
{
    const char *at = strrchr(host, '@'), *name = at ? at + 1 : host;
    /* ssh puts the name into the shell commands of its configuration. */
    if (*name && *host != '-' && *name != '-' && at != host && strlen(host) <= MAX_HOST_BYTES &&
        pmon_is_printable(host) && !strpbrk(host, " '`\"$\\;&<>|(){}*?!#"))
        return TRUE;
    return pmon_fail_usage(error,
                           _("“%.80s” is not a host. Give HOST or USER@HOST as for ssh; a port or "
                             "a key belongs in ~/.ssh/config."),
                           host);
}

char *pmon_last_lines(const GString *output, guint count)
{
    g_autofree char *text = g_utf8_make_valid(output->str, (gssize)output->len);
    g_auto(GStrv) lines = pmon_text_lines(text);
    g_autoptr(GString) last = g_string_new(NULL);
    for (guint i = g_strv_length(lines); count && i-- > 0;) {
        if (!*g_strstrip(lines[i]))
            continue;
        g_string_prepend(g_string_prepend(last, last->len ? " " : ""), lines[i]);
        count--;
    }
    return last->len ? pmon_printable_field(last->str,
                                            pmon_text_length_within(last->str, MAX_QUOTED_BYTES))
                     : NULL;
}

static gboolean says(const PmonSshOutcome *outcome, const char *words)
{
    return memmem(outcome->messages->str, outcome->messages->len, words, strlen(words)) != NULL;
}

#define FAILURE(code, ...) g_error_new(PMON_SSH_ERROR, PMON_SSH_ERROR_##code, __VA_ARGS__)

/* ssh has one status for all of these, and does not translate what it prints. */
static GError *explain_ssh(const char *host, const PmonSshOutcome *outcome, const char *said)
{
    if (says(outcome, "IDENTIFICATION HAS CHANGED"))
        return FAILURE(NEEDS_USER,
                       _("The host key of %s has changed, so somebody may be intercepting the "
                         "connection. Run “ssh %s” to see what to do."),
                       host, host);
    if (says(outcome, "Host key verification failed"))
        return FAILURE(NEEDS_USER,
                       _("The host key of %s is not known, and was not accepted. Check it once "
                         "with “ssh %s”."),
                       host, host);
    if (says(outcome, "Permission denied (") || says(outcome, "Too many authentication failures"))
        return FAILURE(NEEDS_USER,
                       _("%s refused the login. Check the user and the password, or install a key "
                         "with “ssh-copy-id %s”. ssh said: %s"),
                       host, host, said);
    return FAILURE(UNREACHABLE,
                   _("Cannot reach %s. Check the name and the network, until “ssh %s” works. ssh "
                     "said: %s"),
                   host, host, said);
}

static GError *explain_exit(const char *host, const PmonSshOutcome *outcome, const char *said)
{
    if (outcome->number == STATUS_OF_SSH)
        return explain_ssh(host, outcome, said);
    if (outcome->number == STATUS_NOT_FOUND || says(outcome, "pmon: Command not found"))
        return FAILURE(NO_AGENT,
                       _("There is no pmon on %s. Install the package perfmonitor-cli there, or "
                         "put pmon in /usr/bin or /usr/local/bin."),
                       host);
    /* Release 0.1.0 names the unknown command, in any language. */
    if (outcome->number == 2 && says(outcome, "pmon: ") && says(outcome, "agent"))
        return FAILURE(NO_AGENT, _("The pmon on %s is too old. Update perfmonitor-cli there."),
                       host);
    return FAILURE(NO_AGENT,
                   _("The login to %s ended with status %d before pmon answered. Check that “ssh "
                     "%s pmon --version” works. It printed: %s"),
                   host, outcome->number, host, said);
}

GError *pmon_ssh_explain(const char *host, const PmonSshOutcome *outcome)
{
    g_autofree char *noise = pmon_last_lines(outcome->noise, 2);
    /* Two of them may only say that the way through a jump host was closed. */
    g_autofree char *messages = pmon_last_lines(outcome->messages, 3);
    const char *said = messages ? messages : noise ? noise : _("nothing");
    switch (outcome->kind) {
    case PMON_SSH_OTHER_PROTOCOL:
        return FAILURE(NO_AGENT,
                       outcome->number > PMON_PROTOCOL
                           ? _("The pmon on %s speaks protocol %d, and this one %d. Update "
                               "PerfMonitor on this machine.")
                           : _("The pmon on %s speaks protocol %d, and this one %d. Update "
                               "perfmonitor-cli there."),
                       host, outcome->number, PMON_PROTOCOL);
    case PMON_SSH_TOO_NOISY:
        return FAILURE(NO_AGENT,
                       _("The login to %s prints more than %d KiB. Make its start-up files, such "
                         "as ~/.bashrc, silent where there is no terminal. It printed: %s"),
                       host, PMON_MAX_NOISE_BYTES >> 10, noise ? noise : said);
    case PMON_SSH_SILENT:
        return FAILURE(UNREACHABLE, _("%s did not answer within %d seconds."), host,
                       outcome->number);
    case PMON_SSH_KILLED:
        return outcome->number == SIGTERM
                   ? FAILURE(NEEDS_USER, _("The login to %s was cancelled."), host)
                   : FAILURE(UNREACHABLE, _("ssh was ended by signal %d."), outcome->number);
    default:
        return explain_exit(host, outcome, said);
    }
}
