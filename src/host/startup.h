/* What the command and the window both do first in main(). */
#pragma once

#include "host/host.h"

/* Sets up the locale and translations, makes failed writes errors instead of signals, and lets
 * threads move. */
void pmon_startup(void);

/* Reads an option's value, if it was given. A wrong one is a usage error that names the option. */
gboolean pmon_option_number(const char *option, const char *text, int min, int max, int *number,
                            GError **error);
/* The same for the IDs of processes or threads, "12,34". Sets @ids to an array of pid_t. */
gboolean pmon_option_ids(const char *option, const char *text, GArray **ids, GError **error);
/* The same for seconds, which may have a fraction. Unless @may_be_zero, they must be more. */
gboolean pmon_option_seconds(const char *option, const char *text, gboolean may_be_zero,
                             gint64 *length_ns, GError **error);

typedef enum {
    PMON_NO_COMMAND,
    PMON_COMMAND_AFTER_DASHES,  /* "--" */
    PMON_COMMAND_AFTER_OPTIONS, /* also from the first word that is no option */
} PmonCommandPlace;

/* A copy of @argv without its @command, which is NULL if there is none. In it "-aI100", as perf
 * takes it, has become "-a" "-I" "100". NULL ends @tables. */
GStrv pmon_split_options(char **argv, const GOptionEntry *const *tables, PmonCommandPlace place,
                         char ***command);
