#include "model/status.h"

GQuark pmon_error_quark(void)
{
    return g_quark_from_static_string("pmon-error");
}

PmonVerdict pmon_verdict(PmonStatus status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    return (PmonVerdict){.status = status, .reason = g_intern_string(valid)};
}

const char *pmon_status_name(PmonStatus status)
{
    static const char *const names[] = {"ok",     "no-counter", "unsupported",
                                        "denied", "offline",    "invalid"};
    return names[status];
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
