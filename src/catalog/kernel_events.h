/* The kernel's generic events, as far as they are the same on every machine. */
#pragma once

#include <glib.h>

/* Both translated. FALSE for any other name; the cache events have no title but that. */
gboolean pmon_kernel_event_describe(const char *name, const char **title, const char **explanation);
