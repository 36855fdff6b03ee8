/* Numbers as text. */
#pragma once

#include <glib.h>

/* For people: three digits, an SI prefix and the unit, in the user's locale. "1.84 GHz" */
char *pmon_format_value(double value, const char *unit);
/* For an axis: as short as it can be, without the unit. "2.5 k"
 * The axis's @largest size decides how small values are written, so that all are written alike. */
char *pmon_format_tick(double value, double largest, const char *unit);
/* For files: a decimal point in every locale, no exponent in ordinary ranges, six digits or more.
 */
void pmon_append_number(GString *text, double value);
