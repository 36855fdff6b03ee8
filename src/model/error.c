#include "model/error.h"

GQuark pmon_error_quark(void)
{
    return g_quark_from_static_string("pmon-error");
}

gboolean pmon_fail(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(PMON_ERROR, PMON_ERROR_FAILED, format, args));
    va_end(args);
    return FALSE;
}

gboolean pmon_fail_usage(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(PMON_ERROR, PMON_ERROR_USAGE, format, args));
    va_end(args);
    return FALSE;
}
