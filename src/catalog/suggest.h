/* The names nearest to a mistyped one. */
#pragma once

#include <glib.h>

/* Both give a sentence with a leading space, or an empty string when nothing is near. */
char *pmon_suggest(char *const *names, const char *typed);
char *pmon_suggest_entries(const GPtrArray *entries, const char *typed);
