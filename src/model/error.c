#include "model/error.h"

#include "model/printable.h"

GQuark pmon_error_quark(void)
{
    return g_quark_from_static_string("pmon-error");
}

gboolean pmon_fail(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = pmon_printable_vprintf(format, args);
    va_end(args);
    g_set_error_literal(error, PMON_ERROR, PMON_ERROR_FAILED, message);
    return FALSE;
}

gboolean pmon_fail_usage(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = pmon_printable_vprintf(format, args);
    va_end(args);
    g_set_error_literal(error, PMON_ERROR, PMON_ERROR_USAGE, message);
    return FALSE;
}
