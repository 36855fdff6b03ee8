/* Writes a message's fields, or reads them. One function does both for each kind of value, so the
 * two cannot disagree.
 *
 * Reading trusts nothing. Every length is bounded and all text is made printable. After a fault it
 * gives only zeros and empty values, which are as safe to free as others. */
#pragma once

#include "model/cpus.h"
#include "model/reason.h"
#include "model/wire.h"
#include "remote/protocol.h"

#define PMON_MAX_NAME_BYTES 4096
#define PMON_MAX_TEXT_BYTES (256 << 10)

/* What one end of a connection remembers: the reasons that have numbers, and how much it has
 * interned for the other, which is for good. */
typedef struct PmonLexicon PmonLexicon;
typedef struct PmonCoder PmonCoder;

struct PmonCoder {
    GString *bytes; /* NULL for reading */
    PmonWire wire;
    PmonLexicon *lexicon;
};

/* @define, which may be NULL for one that sends no reasons, must send the message at once. */
PmonLexicon *pmon_lexicon_new(void (*define)(const PmonCoder *message, gpointer data),
                              gpointer data);
void pmon_lexicon_free(PmonLexicon *lexicon);
/* For a new connection. */
void pmon_lexicon_forget_reasons(PmonLexicon *lexicon);
/* Reads the fields of PMON_SAY_REASON. */
void pmon_lexicon_read_reason(PmonCoder *coder);

PmonCoder pmon_coder_for_writing(PmonLexicon *lexicon, PmonMessageKind kind, guint subject);
/* Borrows @bytes. */
PmonCoder pmon_coder_for_reading(PmonLexicon *lexicon, const void *bytes, gsize size, guint *kind,
                                 guint *subject);
void pmon_coder_clear(PmonCoder *coder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PmonCoder, pmon_coder_clear)

static inline gboolean pmon_coder_reads(const PmonCoder *coder)
{
    return !coder->bytes;
}

static inline gboolean pmon_coder_is_sound(const PmonCoder *coder)
{
    return !coder->wire.has_fault;
}

/* In reading, a fault unless @holds. Returns whether there has been none. */
gboolean pmon_coder_require(PmonCoder *coder, gboolean holds);

/* These return the number that was written or read. */
guint64 pmon_code_number(PmonCoder *coder, guint64 number, guint64 most);
/* Of things that take a byte at least, so that a short message cannot ask for much memory. */
guint pmon_code_count(PmonCoder *coder, guint count, guint most);
gint64 pmon_code_step(PmonCoder *coder, gint64 base, gint64 number);
double pmon_code_double(PmonCoder *coder, double number);
float pmon_code_float(PmonCoder *coder, float number);

/* A value that is being written may be another thread's too, so it is not assigned to. */
#define PMON_CODE(coder, field, most)                                                              \
    G_STMT_START                                                                                   \
    {                                                                                              \
        guint64 coded_ = pmon_code_number(coder, field, most);                                     \
        if (pmon_coder_reads(coder))                                                               \
            (field) = (typeof(field))coded_;                                                       \
    }                                                                                              \
    G_STMT_END
#define PMON_CODE_FLAG(coder, field)                                                               \
    G_STMT_START                                                                                   \
    {                                                                                              \
        guint64 coded_ = pmon_code_number(coder, (field) != 0, 1);                                 \
        if (pmon_coder_reads(coder))                                                               \
            (field) = coded_ != 0;                                                                 \
    }                                                                                              \
    G_STMT_END

typedef enum {
    PMON_TEXT_NAME = 0,          /* one printable line of PMON_MAX_NAME_BYTES */
    PMON_TEXT_OPTIONAL = 1 << 0, /* it may be NULL */
    PMON_TEXT_LONG = 1 << 1,     /* up to PMON_MAX_TEXT_BYTES */
    PMON_TEXT_LINES = 1 << 2,
    PMON_TEXT_RAW = 1 << 3, /* for the kernel or a program, and never shown as it is */
} PmonTextKind;

/* Reading sets @text to a new string. Writing cuts one that is too long, unless it is raw. */
void pmon_code_text(PmonCoder *coder, char **text, PmonTextKind kind);
/* For writing alone, and for reading alone. */
void pmon_put_text(PmonCoder *coder, const char *text, PmonTextKind kind);
char *pmon_get_text(PmonCoder *coder, PmonTextKind kind);
void pmon_code_interned(PmonCoder *coder, const char **text, PmonTextKind kind);
/* @words may be NULL, and is read so if it is empty. */
void pmon_code_words(PmonCoder *coder, GStrv *words, guint most, PmonTextKind kind);
/* What is read is borrowed from the message. */
PmonWire pmon_code_bytes(PmonCoder *coder, const void *bytes, gsize size);
/* NULL, or not empty. */
void pmon_code_cpus(PmonCoder *coder, PmonCpus **cpus);
/* One that is not OK has a reason. */
void pmon_code_verdict(PmonCoder *coder, PmonVerdict *verdict);
