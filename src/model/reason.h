/* Why a value is absent: a code with arguments, put into words only for display. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PMON_MAX_REASON_ARGUMENTS 4

typedef enum {
    PMON_STATUS_OK,
    PMON_STATUS_NO_COUNTER,
    PMON_STATUS_UNSUPPORTED,
    PMON_STATUS_DENIED,
    PMON_STATUS_OFFLINE,
    PMON_STATUS_INVALID,
} PmonStatus;

typedef enum {
#define REASON(name, ...) PMON_REASON_##name,
#include "model/reason_list.h"
#undef REASON
    PMON_REASON_UNKNOWN, /* a newer release's, of which only the code's name and a text are known */
} PmonReasonCode;

/* Interned: never freed, and two with the same code, arguments and cause are one. */
typedef struct PmonReason PmonReason;
struct PmonReason {
    PmonReasonCode code;
    const char *name;                                     /* of the code, as files have it */
    const char *arguments[PMON_MAX_REASON_ARGUMENTS + 1]; /* NULL ends them */
    const PmonReason *cause;  /* its words come after the arguments; or NULL */
    const char *foreign_text; /* for PMON_REASON_UNKNOWN */
};

/* A plain value. An OK verdict with a reason explains a passing gap. */
typedef struct {
    PmonStatus status;
    bool unlockable;   /* denied, and the privileged helper would be allowed */
    bool is_contended; /* others hold the counters, which may pass */
    bool is_exhausted; /* the process lacks descriptors, threads or memory */
    const PmonReason *reason;
} PmonVerdict;

#define PMON_VERDICT_OK ((PmonVerdict){PMON_STATUS_OK})

/* A code, and then its arguments, which are strings. Without any it takes no lock. */
#define pmon_verdict(code, ...)                                                                    \
    pmon_verdict_of(code, (const char *[]){NULL, ##__VA_ARGS__, NULL} + 1)
PmonVerdict pmon_verdict_of(PmonReasonCode code, const char *const *arguments);
#define PMON_ARGUMENT_ROOM 24
#define PMON_DECIMAL(number) pmon_format_argument((char[PMON_ARGUMENT_ROOM]){0}, number, FALSE)
#define PMON_HEX(number) pmon_format_argument((char[PMON_ARGUMENT_ROOM]){0}, number, TRUE)
const char *pmon_format_argument(char room[PMON_ARGUMENT_ROOM], gint64 number, gboolean in_hex);

/* @cause, told after @argument in the words of @code. */
PmonVerdict pmon_verdict_within(PmonReasonCode code, const char *argument, PmonVerdict cause);
/* For a spec that is wrong. */
PmonVerdict pmon_verdict_invalid(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* A reason as a file tells it. @text serves if the code is not known with these arguments. */
const PmonReason *pmon_reason_restore(const char *name, const char *const *arguments,
                                      const PmonReason *cause, const char *text);

static inline gboolean pmon_verdict_equal(PmonVerdict left, PmonVerdict right)
{
    return left.status == right.status && left.reason == right.reason;
}

/* A sentence in the user's language that is never freed; NULL without a reason. */
const char *pmon_reason_text(const PmonReason *reason);
/* "ok", "no-counter" and so on; "gap" for an OK verdict with a reason. */
const char *pmon_verdict_status_name(PmonVerdict verdict);
const char *pmon_status_name(PmonStatus status);
