/* Numbers with units, as people type them. Errors are of usage. */
#pragma once

#include <glib.h>

/* In @unit, which @text may repeat or leave out: "50k", "1e6", "0,5", "1.5 GHz", "50%". All that
 * pmon_format_value() gives is taken. A NULL @unit is not known yet, and any goes. */
gboolean pmon_parse_value(const char *text, const char *unit, double *value, GError **error);
/* "200ms", "1.5 s" or "2min", up to @max_ns. Without @needs_unit, a bare number is seconds. */
gboolean pmon_parse_duration(const char *text, gboolean needs_unit, gint64 max_ns, gint64 *ns,
                             GError **error);

/* These give what the above read back, with all digits that matter. "52.5 k/s", "200 ms" */
char *pmon_spell_value(double value, const char *unit);
char *pmon_spell_duration(gint64 ns);
