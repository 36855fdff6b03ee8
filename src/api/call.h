/* Keeps fork() from coming while another thread is inside the library. The child would otherwise
 * inherit locks that nobody releases: ours, GLib's and those of the C library. */
#pragma once

#include <glib.h>

/* Rises in a child, where an inherited set would give the parent's counts. */
extern guint pmon_api_forks;

/* Comes first in a block that uses GLib, the engine or a translation. Blocks may nest, and threads
 * do not wait for each other. Nothing in such a block may wait for long, since a fork does too. */
#define PMON_API_CALL                                                                              \
    G_GNUC_UNUSED __attribute__((cleanup(pmon_api_leave))) int call_depth = pmon_api_enter()
int pmon_api_enter(void);
void pmon_api_leave(const int *depth);

/* Held, within a call, while the engine sets up or tears down: libpfm4 is not thread-safe. */
void pmon_api_lock(void);
void pmon_api_unlock(void);
