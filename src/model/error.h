/* The errors of calls that fail as a whole. */
#pragma once

#include <glib.h>

#define PMON_ERROR (pmon_error_quark())
typedef enum {
    PMON_ERROR_FAILED,
    PMON_ERROR_USAGE, /* the caller asked for something wrong */
} PmonError;

GQuark pmon_error_quark(void);

/* Both set @error to one printable line, and return FALSE. */
gboolean pmon_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean pmon_fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
