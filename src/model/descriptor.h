/* Writing to a descriptor that may not block. */
#pragma once

#include <glib.h>

/* Waits for room as long as it takes. Returns 0 or an errno. */
int pmon_write_all(int fd, const char *bytes, gsize size);
