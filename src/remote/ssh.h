/* The user's own ssh, with `pmon agent` at its far end. */
#pragma once

#include <glib.h>

/* Set for the program that ssh starts in order to ask the user. Its value is the host. */
#define PMON_ASKPASS_VARIABLE "PERFMONITOR_ASKS_FOR"

typedef struct PmonSsh PmonSsh;

typedef enum {
    PMON_PROMPT_NEVER,
    PMON_PROMPT_AS_USUAL,  /* in the terminal, if there is one */
    PMON_PROMPT_IN_DIALOG, /* by this program, with that variable */
} PmonPrompting;

/* One of the two is called, from the default main loop, and may free the ssh. */
typedef struct {
    /* The agent has greeted. Takes the descriptors. */
    void (*greeted)(int input, int output, gpointer data);
    /* @error is of PMON_SSH_ERROR, and says what to do. */
    void (*failed)(const GError *error, gpointer data);
    gpointer data;
} PmonSshListener;

PmonSsh *pmon_ssh_start(const char *host, PmonPrompting prompting, const PmonSshListener *listener,
                        GError **error);
/* Ends it. */
void pmon_ssh_free(PmonSsh *ssh);
/* The last line that it or the far end printed since the greeting, or NULL. */
char *pmon_ssh_last_words(PmonSsh *ssh);
