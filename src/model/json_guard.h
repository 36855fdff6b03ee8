/* JSON-GLib recurses without a limit, so text is checked before it gets there. */
#pragma once

#include <glib.h>

/* Whether @text nests at most @max_depth deep, and keeps to standard JSON's strings. JSON-GLib
 * also takes comments, single quotes and broken escapes, behind which brackets could hide. */
gboolean pmon_json_is_shallow(const char *text, int max_depth);
