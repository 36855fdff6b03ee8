/* What the command and the window both do first in main(). */
#pragma once

#include <glib.h>

/* Sets up the locale and translations, and makes failed writes errors instead of signals. */
void pmon_startup(void);

/* Cuts @argv at "--", and returns what follows, or NULL. */
char **pmon_take_command(char **argv);
/* Reads an option's value, if it was given. A wrong one is a usage error that names the option. */
gboolean pmon_option_number(const char *option, const char *text, int min, int max, int *number,
                            GError **error);
