/* Descriptors and memory. GLib aborts when it lacks one, so ask first and keep a reserve.
 */
#pragma once

#include "model/reason.h"

typedef struct {
    guint descriptors, mebibytes;
} PmonNeeds;

/* Whether this much is to be had now. The error names what is short. */
gboolean pmon_resources_check(PmonNeeds needs, GError **error);
gboolean pmon_resources_has_memory(gsize bytes);
/* How much this process may lock. */
guint64 pmon_resources_lockable_bytes(void);
/* What ran out, if that is what @error, an errno, means. Otherwise a verdict without a reason. */
PmonVerdict pmon_resources_explain(int error);

/* Whether inotify has room to watch @folder. GLib's monitors do not tell when it has none. */
gboolean pmon_resources_can_watch(const char *folder);

/* Whether a long-lived @fd should be given back, for the sake of the files yet to be opened. */
gboolean pmon_descriptor_is_reserved(int fd);
/* Raises the soft limit to the hard one. FALSE if it is there already, or is not ours. */
gboolean pmon_raise_descriptor_limit(void);

/* For a program of ours, and not the library: lets limits be raised, and keeps a larger reserve. */
void pmon_resources_own_process(void);
