/* Why a value is present or absent. */
#pragma once

#include <glib.h>

typedef enum {
    PMON_STATUS_OK,
    PMON_STATUS_NO_COUNTER,
    PMON_STATUS_UNSUPPORTED,
    PMON_STATUS_DENIED,
    PMON_STATUS_OFFLINE,
    PMON_STATUS_INVALID,
} PmonStatus;

/* A status with its sentence. An OK verdict with a reason explains a passing gap. */
typedef struct {
    PmonStatus status;
    gboolean unlockable;   /* denied, and the privileged helper would be allowed */
    const char *reason;    /* never freed, so verdicts are plain values */
    gboolean is_contended; /* others hold the counters, which may pass */
} PmonVerdict;

#define PMON_VERDICT_OK ((PmonVerdict){PMON_STATUS_OK})

PmonVerdict pmon_verdict(PmonStatus status, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *pmon_status_name(PmonStatus status);

#define PMON_ERROR (pmon_error_quark())
typedef enum {
    PMON_ERROR_FAILED,
    PMON_ERROR_USAGE, /* the caller asked for something wrong */
} PmonError;

GQuark pmon_error_quark(void);

/* Both set @error and return FALSE. */
gboolean pmon_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
gboolean pmon_fail_usage(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
