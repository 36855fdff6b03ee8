/* The kernel's generic events, as far as they are the same on every machine. */
#pragma once

#include <glib.h>

/* Both translated. FALSE for any other name, and for an event whose name is its only title. */
gboolean pmon_kernel_event_describe(const char *name, const char **title, const char **explanation);
