/* The files of data/ that are compiled in. */
#pragma once

#include <glib.h>

/* NULL if there is no such key file. */
GKeyFile *pmon_built_in_keys(const char *path);
GStrv pmon_built_in_names(const char *folder);
