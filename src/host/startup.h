/* What the command and the window both do first in main(). */
#pragma once

#include "host/host.h"

/* Sets up the locale and translations, makes failed writes errors instead of signals, and lets
 * threads move. */
void pmon_startup(void);

/* Cuts @argv at "--", and returns what follows, or NULL. */
char **pmon_take_command(char **argv);
/* Reads an option's value, if it was given. A wrong one is a usage error that names the option. */
gboolean pmon_option_number(const char *option, const char *text, int min, int max, int *number,
                            GError **error);
/* The same for the IDs of processes or threads, "12,34". Sets @ids to an array of pid_t. */
gboolean pmon_option_ids(const char *option, const char *text, GArray **ids, GError **error);
/* The same for seconds, which may have a fraction. Unless @may_be_zero, they must be more. */
gboolean pmon_option_seconds(const char *option, const char *text, gboolean may_be_zero,
                             gint64 *length_ns, GError **error);
/* A copy of @argv in which "-I100", as perf takes it, has become "-I" "100". */
GStrv pmon_split_short_options(char *const *argv);
/* Splits lists such as "cycles,instructions" among @specs, which it takes. NULL stays NULL. A
 * comma in the name of one of @host's devices stays. */
GStrv pmon_split_spec_lists(const PmonHost *host, GStrv specs);
