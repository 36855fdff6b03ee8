/* Why ssh brought no agent, and what to do about it. */
#pragma once

#include <glib.h>

#define PMON_SSH_ERROR (pmon_ssh_error_quark())
GQuark pmon_ssh_error_quark(void);

typedef enum {
    PMON_SSH_ERROR_UNREACHABLE, /* which may pass */
    PMON_SSH_ERROR_NEEDS_USER,  /* for a password, or a host key */
    PMON_SSH_ERROR_NO_AGENT,
} PmonSshError;

typedef struct {
    enum {
        PMON_SSH_EXITED,
        PMON_SSH_KILLED,
        PMON_SSH_SILENT,
        PMON_SSH_TOO_NOISY,
        PMON_SSH_OTHER_PROTOCOL,
    } kind;
    int number;                      /* the status, signal, seconds or protocol */
    const GString *noise, *messages; /* its two outputs, which may be any bytes */
} PmonSshOutcome;

GError *pmon_ssh_explain(const char *host, const PmonSshOutcome *outcome);
/* A name that ssh could take for an option, or that is no name, is a usage error. */
gboolean pmon_ssh_check_host(const char *host, GError **error);
/* So many of them as one short, printable line; NULL if there are none. */
char *pmon_last_lines(const GString *output, guint count);
