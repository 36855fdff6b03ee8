#include "model/reason.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "model/printable.h"

enum { PMON_UNLOCKABLE = 1, PMON_CONTENDED = 2, PMON_EXHAUSTED = 4 };

static const struct {
    PmonReason bare;
    PmonStatus status;
    guint flags;
    const char *sentence;
} known[] = {
#define REASON(name, code, status, flags, sentence)                                                \
    {{PMON_REASON_##name, code}, PMON_STATUS_##status, flags, sentence},
#include "model/reason_list.h"
#undef REASON
};

/* Every string in a reason is interned, so its bytes tell it from any other. */
static guint reason_hash(gconstpointer data)
{
    const PmonReason *reason = data;
    guint hash = g_direct_hash(reason->name) ^ g_direct_hash(reason->cause);
    for (const char *const *argument = reason->arguments; *argument; argument++)
        hash = hash * 31 + g_direct_hash(*argument);
    return hash;
}

static gboolean reason_equal(gconstpointer left, gconstpointer right)
{
    const PmonReason *a = left, *b = right;
    return a->name == b->name && a->cause == b->cause && a->foreign_text == b->foreign_text &&
           !memcmp(a->arguments, b->arguments, sizeof a->arguments);
}

static const PmonReason *intern(PmonReason reason, const char *const *arguments)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *all;
    if (reason.code != PMON_REASON_UNKNOWN && !*arguments && !reason.cause)
        return &known[reason.code].bare;
    for (guint i = 0; i < PMON_MAX_REASON_ARGUMENTS && arguments[i]; i++)
        reason.arguments[i] = pmon_printable_intern(arguments[i]);
    pthread_mutex_lock(&lock);
    all = all ? all : g_hash_table_new(reason_hash, reason_equal);
    PmonReason *kept = g_hash_table_lookup(all, &reason);
    if (!kept)
        g_hash_table_add(all, kept = g_memdup2(&reason, sizeof reason));
    pthread_mutex_unlock(&lock);
    return kept;
}

static gboolean fills_sentence(PmonReasonCode code, const char *const *arguments,
                               gboolean has_cause)
{
    guint places = 0;
    for (const char *at = known[code].sentence; (at = strstr(at, "%s")); at++)
        places++;
    return places == g_strv_length((char **)arguments) + has_cause;
}

PmonVerdict pmon_verdict_of(PmonReasonCode code, const char *const *arguments)
{
    g_assert(fills_sentence(code, arguments, FALSE));
    return (PmonVerdict){
        .status = known[code].status,
        .unlockable = known[code].flags & PMON_UNLOCKABLE,
        .is_contended = known[code].flags & PMON_CONTENDED,
        .is_exhausted = known[code].flags & PMON_EXHAUSTED,
        .reason = intern(known[code].bare, arguments),
    };
}

const char *pmon_format_argument(char room[PMON_ARGUMENT_ROOM], gint64 number, gboolean in_hex)
{
    g_snprintf(room, PMON_ARGUMENT_ROOM, in_hex ? "0x%llx" : "%lld", (long long)number);
    return room;
}

PmonVerdict pmon_verdict_within(PmonReasonCode code, const char *argument, PmonVerdict cause)
{
    PmonReason reason = known[code].bare;
    reason.cause = cause.reason;
    cause.reason = intern(reason, (const char *[]){argument, NULL});
    return cause;
}

PmonVerdict pmon_verdict_invalid(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    return pmon_verdict(PMON_REASON_INVALID_SPEC, message);
}

const PmonReason *pmon_reason_restore(const char *name, const char *const *arguments,
                                      const PmonReason *cause, const char *text)
{
    PmonReasonCode code = 0;
    while (code < PMON_REASON_UNKNOWN && !g_str_equal(known[code].bare.name, name))
        code++;
    PmonReason reason = {.code = PMON_REASON_UNKNOWN};
    if (code < PMON_REASON_UNKNOWN && fills_sentence(code, arguments, cause != NULL)) {
        reason = known[code].bare;
    } else {
        reason.name = pmon_printable_intern(name);
        reason.foreign_text = pmon_printable_intern(text ? text : name);
    }
    reason.cause = cause;
    return intern(reason, arguments);
}

const char *pmon_reason_text(const PmonReason *reason)
{
    if (!reason || reason->code == PMON_REASON_UNKNOWN)
        return reason ? reason->foreign_text : NULL;
    const char *sentence = _(known[reason->code].sentence);
    guint count = g_strv_length((char **)reason->arguments);
    if (!count && !reason->cause)
        return sentence;
    const char *words[PMON_MAX_REASON_ARGUMENTS + 1];
    memcpy(words, reason->arguments, sizeof words);
    words[count] = pmon_reason_text(reason->cause);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    g_autofree char *text = g_strdup_printf(sentence, words[0], words[1], words[2], words[3]);
#pragma GCC diagnostic pop
    return g_intern_string(text);
}

const char *pmon_status_name(PmonStatus status)
{
    static const char *const names[] = {"ok",     "no-counter", "unsupported",
                                        "denied", "offline",    "invalid"};
    return names[status];
}

const char *pmon_verdict_status_name(PmonVerdict verdict)
{
    return verdict.status == PMON_STATUS_OK && verdict.reason ? "gap"
                                                              : pmon_status_name(verdict.status);
}
